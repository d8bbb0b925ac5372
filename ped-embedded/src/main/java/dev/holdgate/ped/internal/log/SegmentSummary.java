package dev.holdgate.ped.internal.log;

import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.internal.checkpoint.Signer;
import dev.holdgate.ped.internal.checkpoint.Statement;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.merkle.VerificationException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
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
     * @param changes its revocations and lifts, which concern queries for any time; null if they do not fit
     */
    record Contents(
            Period period, long resolutions, @Nullable List<Entry.RevokedOrLifted> changes) {
        static final Contents NONE = new Contents(Period.EMPTY, 0, List.of());

        /** About 40 changes with short reasons. A summary must fit its file's header. */
        private static final int MAX_CHANGES_CHARS = 3072;

        Contents including(Entry entry) {
            return new Contents(
                    period.including(entry),
                    resolutions + (entry instanceof Entry.Resolved ? 1 : 0),
                    entry instanceof Entry.RevokedOrLifted change ? with(change) : changes);
        }

        private @Nullable List<Entry.RevokedOrLifted> with(Entry.RevokedOrLifted change) {
            if (changes == null) {
                return null;
            }
            List<Entry.RevokedOrLifted> more = new ArrayList<>(changes);
            more.add(change);
            return more.stream().mapToInt(each -> line(each).length() + 1).sum() > MAX_CHANGES_CHARS ? null : more;
        }

        boolean matterTo(Period wanted) {
            return resolutions > 0 || changes == null || period.overlaps(wanted);
        }
    }

    private static String line(Entry change) {
        return Base64.getEncoder().encodeToString(EntryCodec.encode(change));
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
                    new Contents(new Period(in.number(), in.number()), in.number(), changes(in)));
        } catch (VerificationException | MalformedCborException _) {
            return null;
        }
    }

    private static @Nullable List<Entry.RevokedOrLifted> changes(Statement in)
            throws VerificationException, MalformedCborException {
        long count = in.number();
        List<Entry.RevokedOrLifted> changes = new ArrayList<>();
        while (changes.size() < count) {
            if (!(EntryCodec.decode(in.bytes()) instanceof Entry.RevokedOrLifted change)) {
                throw new MalformedCborException("found another record where a revocation belongs");
            }
            changes.add(change);
        }
        return count < 0 ? null : changes;
    }

    byte[] sign(Signer signer) throws IOException {
        List<Entry.RevokedOrLifted> changes = contents.changes;
        List<Object> values = new ArrayList<>(List.of(
                number,
                before.records(),
                before.hash(),
                after.records(),
                after.hash(),
                contents.period.firstMillis(),
                contents.period.lastMillis(),
                contents.resolutions,
                changes == null ? -1L : (long) changes.size()));
        if (changes != null) {
            changes.forEach(change -> values.add(line(change)));
        }
        return Statement.sign(signer, TITLE, values);
    }
}
