package dev.holdgate.cli;

import dev.holdgate.cli.policy.SampleText;
import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.cli.terminal.Printer;
import dev.holdgate.format.pattern.ContentRule;
import dev.holdgate.format.pattern.Match;
import dev.holdgate.format.pattern.Range;
import java.util.Locale;

/** Prints what content rules make of a text: each match, the longest holds, and what leaves. */
record SampleReport(SampleText sample, Printer out, boolean json) {
    private static final int MAX_QUOTED_CHARS = 60;

    void print() {
        if (!json) {
            out.line("content in " + sample.place().key()
                    + (sample.rules().rules().isEmpty() ? ": no rule applies" : ":"));
        }
        for (Match match : sample.screening().matches()) {
            String action = match.rule().action().name().toLowerCase(Locale.ROOT);
            print(action, match.rule(), match.detail(), match.range(), "matches");
        }
        sample.longestHold()
                .ifPresent(hold -> print("hold", hold.rule(), "", hold.range(), "waits longest, in case it becomes"));
        if (sample.screening().denial() != null) {
            return;
        }
        if (json) {
            out.line(new JsonLine().put("text", sample.screening().text()));
        } else {
            sample.screening().text().lines().forEach(line -> out.line("  leaves  " + line));
        }
    }

    private void print(String action, ContentRule rule, String detail, Range range, String why) {
        String text = sample.text();
        int lineStart = text.lastIndexOf('\n', range.from() - 1) + 1;
        long line = text.chars().limit(lineStart).filter(unit -> unit == '\n').count() + 1;
        int column = text.codePointCount(lineStart, range.from()) + 1;
        String found = text.substring(range.from(), range.to());
        if (json) {
            out.line(new JsonLine()
                    .put("action", action)
                    .put("rule", rule.rule())
                    .put("name", rule.name())
                    .put("detail", detail)
                    .put("line", line)
                    .put("column", column)
                    .put("found", found));
            return;
        }
        out.line("  %-6s  %d:%d '%s' %s '%s'%s of rule '%s'"
                .formatted(
                        action,
                        line,
                        column,
                        found.length() > MAX_QUOTED_CHARS ? found.substring(0, MAX_QUOTED_CHARS) + "..." : found,
                        why,
                        rule.name(),
                        detail.isEmpty() || detail.equals(rule.name()) ? "" : " (" + detail + ")",
                        rule.rule()));
    }
}
