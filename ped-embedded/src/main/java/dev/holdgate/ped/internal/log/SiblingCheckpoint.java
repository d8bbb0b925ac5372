package dev.holdgate.ped.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.holdgate.data.Canonical;
import dev.holdgate.format.Utf8Text;
import dev.holdgate.format.digest.Sha256;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The checkpoint that an owner keeps beside its state directory, where a restore of that directory does not reach. It
 * is named for the log, so a new state in the same place has its own. Unlike one that the user names, it may be missing
 * or impossible to write.
 */
public final class SiblingCheckpoint {
    private static final String HEADER = "# holdgate checkpoint, version 1\n";
    private static final int MAX_BYTES = Checkpoint.MAX_BYTES + 256;

    private final LogFiles files;
    private final Path file;
    private final @Nullable Path named;
    private boolean warned;

    /** Takes the checkpoint that the user has named too, if any. */
    public SiblingCheckpoint(LogFiles files, UUID sink, @Nullable Path named) {
        Path state = Canonical.path(files.state());
        this.files = files;
        this.file = requireNonNullElse(state.getParent(), state).resolve(".holdgate-" + sink + ".checkpoint");
        this.named = named;
    }

    public Path file() {
        return file;
    }

    /** Returns null if it is missing or cannot be read. A reader beside an owner takes it before the head. */
    public byte @Nullable [] load() {
        try {
            return files.disk().readAll(file, MAX_BYTES);
        } catch (IOException _) {
            return null;
        }
    }

    /**
     * Refuses a log that does not continue what was loaded.
     *
     * @return false if there was nothing to check against, or it ends in a segment that has been archived
     */
    public boolean check(byte @Nullable [] loaded, Collection<Verifier> keys, Head head) throws IOException {
        if (loaded == null) {
            return false;
        }
        String text = Utf8Text.ofFile(loaded, file.toString());
        if (!text.startsWith(HEADER)) {
            throw new IOException(file + " is damaged or of a later version; without it, a restore would not show");
        }
        // Deleting the named checkpoint accepts a restore, and this one is then only its copy.
        if (named != null && text.startsWith(header()) && !files.disk().exists(named)) {
            return false;
        }
        try {
            Checkpoint kept = OutsideCheckpoint.parse(loaded, file, keys);
            if (!kept.root().equals(head.checkpoint().root())) {
                if (files.holding(kept.size(), head.segment()) == null) {
                    return false;
                }
                var _ = Scan.recent(files, keys, head, kept, (_, _) -> {});
            }
            return true;
        } catch (RollbackException e) {
            throw e.shownBy(file);
        }
    }

    /** Brings it up to date, or warns once that it cannot. Call it once the head has this checkpoint. */
    void write(Checkpoint latest) {
        byte[] bytes = bytesOf(latest);
        try {
            if (!Arrays.equals(bytes, load())) {
                files.disk().replace(file, bytes);
            }
        } catch (IOException _) {
            // The parent of a volume's root is seldom writable, and a named checkpoint does the same work.
            if (named == null && !warned) {
                warned = true;
                Warnings.log(file + " cannot be written, so a restore of the state would not show."
                        + " Name a checkpoint in a folder that can be.");
            }
        }
    }

    /** Returns what the file holds when it has this checkpoint. */
    public byte[] bytesOf(Checkpoint checkpoint) {
        return (header() + new String(checkpoint.toBytes(), UTF_8)).getBytes(UTF_8);
    }

    private String header() {
        if (named == null) {
            return HEADER;
        }
        byte[] path = Canonical.path(named).toString().getBytes(UTF_8);
        return HEADER + "# copy of "
                + HexFormat.of().formatHex(Sha256.newEngine().digest(path)) + "\n";
    }
}
