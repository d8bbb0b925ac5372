package dev.holdgate.ped.internal.log;

import dev.holdgate.ped.internal.checkpoint.Signer;
import dev.holdgate.ped.internal.checkpoint.Statement;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.merkle.VerificationException;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the owner signs about a segment as it compresses it, so that a query can pass over it. The two trees tie it to
 * its neighbours, and through them to the latest checkpoint.
 */
record SegmentSummary(long number, TreeRoot before, TreeRoot after, Contents contents) {
    private static final String TITLE = "holdgate segment summary, version 1";

    /**
     * What a query needs to know of a segment's records.
     *
     * @param resolutions how many settle an act in doubt, which may be of any earlier time
     */
    record Contents(Period period, long resolutions) {
        static final Contents NONE = new Contents(Period.EMPTY, 0);

        Contents including(Entry entry) {
            return new Contents(period.including(entry), resolutions + (entry instanceof Entry.Resolved ? 1 : 0));
        }

        boolean matterTo(Period wanted) {
            return resolutions > 0 || period.overlaps(wanted);
        }
    }

    /** Returns null unless the segment has a summary that one of the keys has signed. Without one, it must be read. */
    static @Nullable SegmentSummary read(LogFiles files, long number, Collection<Verifier> keys) throws IOException {
        LogFiles.Stored stored = files.openStored(number);
        if (stored == null) {
            return null;
        }
        try (Disk.Source file = stored.source()) {
            SegmentSummary summary = stored.isCompressed() ? read(file, keys) : null;
            return summary != null && summary.number == number ? summary : null;
        }
    }

    static @Nullable SegmentSummary read(Disk.Source compressed, Collection<Verifier> keys) throws IOException {
        try {
            Statement in = Statement.verify(GzipWriter.note(compressed), TITLE, keys);
            return new SegmentSummary(
                    in.number(),
                    new TreeRoot(in.number(), in.hash()),
                    new TreeRoot(in.number(), in.hash()),
                    new Contents(new Period(in.number(), in.number()), in.number()));
        } catch (VerificationException _) {
            return null;
        }
    }

    byte[] sign(Signer signer) throws IOException {
        return Statement.sign(
                signer,
                TITLE,
                List.of(
                        number,
                        before.records(),
                        before.hash(),
                        after.records(),
                        after.hash(),
                        contents.period.firstMillis(),
                        contents.period.lastMillis(),
                        contents.resolutions));
    }
}
