package dev.holdgate.cli;

import dev.holdgate.cli.terminal.Text;
import dev.holdgate.ped.internal.audit.LoggedPolicy;
import dev.holdgate.ped.internal.policy.source.PolicyText;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "policy", description = "Print the policy of an epoch, as the log has it.")
final class AuditPolicyCommand extends Action {
    /** What could steer a terminal. All else is printed as it is, so that the output is the file. */
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\t\\n\\r]]");

    @Mixin
    private AuditOptions options = new AuditOptions();

    @Option(names = "--epoch", paramLabel = "N", description = "As 'audit list' shows it. The default is the latest.")
    private @Nullable Long epoch;

    @Option(names = "--file", paramLabel = "PATH", description = "Print this file instead, as the policy names it.")
    private @Nullable String file;

    @Override
    ExitStatus run() {
        if (epoch != null && epoch < 1) {
            throw new Failure(ExitStatus.BAD_INPUT, "policy epochs count from 1");
        }
        if (options.hasOutsideCheckpoint()) {
            throw new Failure(ExitStatus.BAD_INPUT, "this reads one segment, so give --checkpoint to 'audit verify'");
        }
        LoggedPolicy found = find();
        PolicyText policy = found.text();
        if (policy == null) {
            throw new Failure(
                    ExitStatus.BAD_INPUT,
                    found.epoch() > 0 && found.reached()
                            ? "the log has no text of policy epoch " + found.epoch()
                                    + ": its segments are not here, this"
                                    + " node decided nothing by it, or release 0.1.0 adopted it"
                            : "the log has not come to policy epoch " + Math.max(1, found.epoch()));
        }
        String names = String.join(", ", policy.files().keySet());
        String text = file == null ? policy.text() : policy.files().get(file);
        if (text == null) {
            throw new Failure(
                    ExitStatus.BAD_INPUT,
                    "that policy names no file '" + file + "'" + (names.isEmpty() ? "" : ", but only " + names));
        }
        terminal.out()
                .writer()
                .print(CONTROL.matcher(text)
                        .replaceAll(match -> Matcher.quoteReplacement(Text.visible(match.group()))));
        terminal.out().writer().flush();
        terminal.err()
                .line("note: policy epoch " + found.epoch()
                        + (file != null || names.isEmpty() ? "" : ", which names " + names + ": see --file"));
        return ExitStatus.OK;
    }

    /** Nodes that stand alone count their own epochs, so their texts of one epoch may differ. */
    private LoggedPolicy find() {
        List<LoggedPolicy> all = options.logs().stream()
                .map(log -> log.read(audit -> audit.policy(epoch)))
                .toList();
        LoggedPolicy best = all.stream()
                .max(Comparator.comparingLong(LoggedPolicy::epoch)
                        .thenComparing(each -> each.text() != null)
                        .thenComparing(LoggedPolicy::reached))
                .orElseThrow();
        if (all.stream()
                .anyMatch(each -> each.epoch() == best.epoch()
                        && each.text() != null
                        && !Objects.equals(each.text(), best.text()))) {
            throw new Failure(
                    ExitStatus.BAD_INPUT,
                    "these logs have different texts of policy epoch " + best.epoch() + ": give one");
        }
        return best;
    }
}
