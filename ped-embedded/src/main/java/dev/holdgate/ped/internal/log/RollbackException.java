package dev.holdgate.ped.internal.log;

import dev.holdgate.Code;
import java.io.IOException;
import java.nio.file.Path;

/** The log does not continue a checkpoint that was kept outside its directory. */
public final class RollbackException extends IOException {
    public RollbackException(String problem) {
        super(Code.PROTECTED_STATE_MISMATCH.id() + ": " + problem);
    }

    private RollbackException(RollbackException found, Path checkpoint) {
        super(
                found.getMessage()
                        + ". A restore causes this, and so does using a copy of the state in the same folder, or with the"
                        + " same named checkpoint. Deleting the checkpoint loses the later revocations and spending."
                        + " To accept a deliberate restore, delete " + checkpoint,
                found);
    }

    /** Adds the step that lets an owner go on from here, given the file that showed the rollback. */
    public RollbackException shownBy(Path checkpoint) {
        return new RollbackException(this, checkpoint);
    }
}
