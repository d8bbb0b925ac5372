package dev.holdgate.cli.report;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.log.Entry;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The policies that decided the acts. Nodes that stand alone count their own epochs, so a row is of one digest too. */
final class PolicyTable {
    private static final int DIGEST_BYTES = 6;

    private final Map<Key, Use> uses = new HashMap<>();

    /** Those of the log that is being read. */
    private final Map<Long, Digest> digests = new HashMap<>();

    private @Nullable UUID log;

    private record Key(long epoch, @Nullable Digest digest) {}

    private record Use(long acts, Instant first, Instant last) {
        Use and(Use more) {
            return new Use(
                    acts + more.acts,
                    more.first.isBefore(first) ? more.first : first,
                    more.last.isAfter(last) ? more.last : last);
        }
    }

    record Row(long epoch, String digest, String acts, String first, String last) {}

    void visit(Entry record) {
        if (record instanceof Entry.PolicyAdopted adopted) {
            digests.put(adopted.epoch(), adopted.policy());
        } else if (record instanceof Entry.StillInForce restated && restated.policy() != null) {
            digests.put(restated.epochs().policy(), restated.policy());
        } else if (record instanceof Entry.Segment start && !start.sink().equals(log)) {
            log = start.sink();
            digests.clear();
        }
    }

    void add(ActReport act) {
        for (long epoch : act.policyEpochs()) {
            uses.merge(new Key(epoch, digests.get(epoch)), new Use(1, act.recorded(), act.recorded()), Use::and);
        }
    }

    boolean hasRows() {
        return !uses.isEmpty();
    }

    List<Row> rows() {
        return uses.entrySet().stream()
                .sorted(Comparator.<Map.Entry<Key, Use>, Instant>comparing(each -> each.getValue().last)
                        .thenComparingLong(each -> each.getKey().epoch)
                        .reversed())
                .limit(Table.MAX_ROWS)
                .map(each -> row(each.getKey(), each.getValue()))
                .toList();
    }

    private static Row row(Key key, Use use) {
        return new Row(
                key.epoch,
                key.digest == null ? "" : HexFormat.of().formatHex(key.digest.toBytes(), 0, DIGEST_BYTES),
                Formats.number(use.acts),
                Formats.time(use.first),
                Formats.time(use.last));
    }

    @Nullable
    String omitted() {
        return uses.size() > Table.MAX_ROWS
                ? Formats.count(uses.size() - (long) Table.MAX_ROWS, "earlier epoch")
                : null;
    }
}
