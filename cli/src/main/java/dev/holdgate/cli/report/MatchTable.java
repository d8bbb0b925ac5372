package dev.holdgate.cli.report;

import dev.holdgate.ped.internal.audit.ActReport;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What content rules found, by name. The names are the policies' own, so they are few. */
final class MatchTable {
    private final Map<String, Counts> byName = new TreeMap<>();

    private record Counts(long acts, long redacted, long inStopped) {
        Counts and(Counts more) {
            return new Counts(acts + more.acts, redacted + more.redacted, inStopped + more.inStopped);
        }
    }

    record Row(String name, String acts, String redacted, String inStopped) {}

    void add(ActReport act) {
        boolean redacted = act.matchesAreRedactions();
        act.matches()
                .counts()
                .forEach((name, count) ->
                        byName.merge(name, new Counts(1, redacted ? count : 0, redacted ? 0 : count), Counts::and));
    }

    String redactions() {
        return Formats.number(
                byName.values().stream().mapToLong(Counts::redacted).sum());
    }

    boolean hasRows() {
        return !byName.isEmpty();
    }

    List<Row> rows() {
        return byName.entrySet().stream()
                .sorted(Comparator.comparingLong(each -> -each.getValue().redacted - each.getValue().inStopped))
                .limit(Table.MAX_ROWS)
                .map(each -> new Row(
                        each.getKey(),
                        Formats.number(each.getValue().acts),
                        Formats.number(each.getValue().redacted),
                        Formats.number(each.getValue().inStopped)))
                .toList();
    }

    @Nullable
    String omitted() {
        return byName.size() > Table.MAX_ROWS
                ? Formats.count(byName.size() - (long) Table.MAX_ROWS, "other name")
                : null;
    }
}
