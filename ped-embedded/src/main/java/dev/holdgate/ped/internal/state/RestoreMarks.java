package dev.holdgate.ped.internal.state;

import dev.holdgate.ped.internal.log.LogFiles;
import java.io.IOException;

/** The empty files by which a restore speaks to the directory's next owner. */
public final class RestoreMarks {
    /** It is there from before the first file is restored until all have been checked. */
    public static final String UNFINISHED = "restoring";

    /** It is there from then until an owner has logged that the log's tail is unknown. */
    public static final String FINISHED = "restored";

    private RestoreMarks() {}

    /** Refuses a directory that has only part of a backup. */
    public static void requireNoneUnfinished(LogFiles files) throws IOException {
        if (files.disk().exists(files.state().resolve(UNFINISHED))) {
            throw new IOException("a restore into it was interrupted: empty it, and restore again");
        }
    }

    static boolean isRestored(LogFiles files) throws IOException {
        return files.disk().exists(files.state().resolve(FINISHED));
    }

    static void clear(LogFiles files) {
        try {
            files.disk().delete(files.state().resolve(FINISHED));
            files.disk().syncDirectory(files.state());
        } catch (IOException _) {
            // The next owner then takes the tail for unknown too, which errs on the safe side.
        }
    }
}
