package dev.holdgate.ped.internal.policy.live;

import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.StateErrors;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.source.PolicyText;
import dev.holdgate.ped.internal.policy.watch.PolicyFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Notes in the state directory that an edit in place waits for a reload, so that a crash does not put half a policy in force.
 * A clean stop removes the note, since whoever edits a policy and restarts means it. One thread at a time calls.
 *
 * <p>The note is the CBOR {@code [1, edited file's SHA-256, text of the policy before the edit]}.
 */
public final class WaitingEdit {
    private static final int VERSION = 1;
    private static final int MAX_BYTES = 32 << 20;

    private final Disk disk = Disk.system();
    private final Path note;
    private @Nullable Digest noted;

    public WaitingEdit(Path stateDir) {
        this.note = stateDir.resolve("policy-edit");
    }

    /** Returns the policy to start with: the one just read, unless that has an edit which was still waiting at a crash. */
    public Policy resume(PolicyFile file, Policy read) {
        try {
            byte[] stored = disk.readAll(note, MAX_BYTES);
            if (stored == null) {
                return read;
            }
            CborReader in = new CborReader(stored);
            if (in.array(3).integer() != VERSION) {
                throw new MalformedCborException("it needs a later release");
            }
            noted = Digest.read(in);
            return file.markEdited(noted) ? Policy.load(file.path(), PolicyText.decode(in.bytes())) : read;
        } catch (MalformedCborException e) {
            throw StateErrors.explain(
                    note.resolveSibling(""), new IOException(note + " cannot be read: " + e.getMessage(), e));
        } catch (IOException e) {
            throw StateErrors.explain(note.resolveSibling(""), e);
        }
    }

    /** @param edit the content of a file whose edit waits, or null if none does */
    void note(@Nullable Digest edit, Policy before) {
        if (Objects.equals(edit, noted)) {
            return;
        }
        try {
            if (edit == null) {
                disk.delete(note);
            } else {
                disk.replace(
                        note,
                        edit.write(new CborWriter().array(3).integer(VERSION))
                                .bytes(before.text().encode())
                                .toBytes());
            }
            noted = edit;
        } catch (IOException _) {
            // The next look tries again.
        }
    }
}
