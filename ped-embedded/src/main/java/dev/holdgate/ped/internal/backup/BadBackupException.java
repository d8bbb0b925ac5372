package dev.holdgate.ped.internal.backup;

import java.io.IOException;

/** A file is not a whole backup that this release can read. The message does not name the file. */
public final class BadBackupException extends IOException {
    BadBackupException(String problem) {
        super(problem);
    }
}
