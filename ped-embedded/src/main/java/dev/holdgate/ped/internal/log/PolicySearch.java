package dev.holdgate.ped.internal.log;

import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.log.LogReader.Leaf;
import java.io.IOException;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Finds the text of an epoch's policy. Each segment restates the texts in use, so it reads only the last that began no later than that epoch. */
public final class PolicySearch {
    private final PolicyTexts texts = new PolicyTexts();
    private long latest;

    /**
     * What a log has of an epoch.
     *
     * @param text null if the segments at hand do not have it
     * @param reached whether the log has come to that epoch
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Found(long epoch, byte @Nullable [] text, boolean reached) {}

    private PolicySearch() {}

    /** Looks for an epoch, or for the latest if it is null. */
    public static Found run(LogFiles files, Collection<Verifier> keys, Head head, @Nullable Long wanted)
            throws IOException {
        long number = head.segment();
        while (wanted != null && epochAtStart(files, number) > wanted && files.has(number - 1)) {
            number--;
        }
        PolicySearch search = new PolicySearch();
        if (number == head.segment()) {
            var _ = Scan.from(files, keys, head, number, search::visit);
        } else {
            Scan.segments(files, keys, head, number, number, search::visit);
        }
        long epoch = wanted == null ? search.latest : wanted;
        return new Found(epoch, search.texts.get(epoch), epoch <= search.latest);
    }

    /** It only chooses the segment, whose records are then verified. */
    private static long epochAtStart(LogFiles files, long number) throws IOException {
        LogPosition start =
                new LogPosition(number, 0, files.requireStart(number).index());
        try (LogReader reader = new LogReader(files, start, number, 0)) {
            var _ = reader.next();
            Leaf second = number == 1 ? null : reader.next();
            // The first segment restates nothing, and a crash can cut another's opening short.
            return second != null && reader.decode(second) instanceof Entry.StillInForce restated
                    ? restated.epochs().policy()
                    : number == 1 ? 0 : Long.MAX_VALUE;
        }
    }

    private void visit(LogPosition place, Entry entry) {
        switch (entry) {
            case Entry.PolicyPiece piece -> texts.add(piece);
            case Entry.PolicyAdopted adopted -> latest = adopted.epoch();
            case Entry.StillInForce restated -> latest = restated.epochs().policy();
            default -> {}
        }
    }
}
