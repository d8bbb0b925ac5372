package dev.holdgate.ped.internal.log;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.checkpoint.Signer;
import dev.holdgate.ped.internal.checkpoint.Statement;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.merkle.VerificationException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The note that the owner signs before retention deletes a segment. It tells that deletion from any other.
 *
 * @param firstSegment the segments before this one were gone already when retention came to them
 * @param records how many records the log has up to the end of the last segment that was deleted
 * @param root the tree over those records
 * @param retentionDays the period that was set at the latest deletion
 * @param wallMillis when that deletion was made
 */
public record Deletion(
        long firstSegment, long lastSegment, long records, Digest root, long retentionDays, long wallMillis) {
    /** Its name in the log's directory, and in each archive that a segment was deleted from. */
    public static final String FILE = "deleted";

    private static final String TITLE = "holdgate deletion, version 1";

    /** Returns the latest note, or null if retention has deleted nothing. After a restore, an archive has the latest. */
    public static @Nullable Deletion read(LogFiles files, Collection<Verifier> keys) throws IOException {
        Deletion latest = readIn(files, files.directory(), keys);
        for (ArchiveFolder folder : files.folders()) {
            long known = latest == null ? 0 : latest.lastSegment;
            try {
                Deletion note = folder.before() > known + 1 ? readIn(files, folder.path(), keys) : null;
                Deletion other = note == null ? null : note.before(folder.before(), files);
                if (other != null && other.lastSegment > known) {
                    latest = other;
                }
            } catch (DamageException _) {
                // A key from after the backup may have signed it. Passing over a note excuses no deletion.
            }
        }
        return latest;
    }

    /** Returns what it says of the segments before one. The state that was backed up may have deleted later ones too. */
    private @Nullable Deletion before(long segment, LogFiles files) throws IOException {
        if (lastSegment < segment) {
            return this;
        }
        if (firstSegment >= segment) {
            return null;
        }
        TreeRoot tree = TreeRoot.before(files, segment);
        return new Deletion(firstSegment, segment - 1, tree.records(), tree.hash(), retentionDays, wallMillis);
    }

    private static @Nullable Deletion readIn(LogFiles files, Path folder, Collection<Verifier> keys)
            throws IOException {
        Path file = folder.resolve(FILE);
        byte[] note = files.disk().readAll(file, Checkpoint.MAX_BYTES);
        if (note == null) {
            return null;
        }
        try {
            Statement in = Statement.verify(note, TITLE, keys);
            return new Deletion(in.number(), in.number(), in.number(), in.hash(), in.number(), in.number());
        } catch (VerificationException e) {
            throw new DamageException(file, "the note of what retention deleted does not verify: " + e.getMessage());
        }
    }

    byte[] sign(Signer signer) throws IOException {
        return Statement.sign(
                signer, TITLE, List.of(firstSegment, lastSegment, records, root, retentionDays, wallMillis));
    }
}
