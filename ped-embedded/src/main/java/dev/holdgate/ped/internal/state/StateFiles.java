package dev.holdgate.ped.internal.state;

import dev.holdgate.ped.internal.budget.LoggedBudgets;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.platform.Platform;
import java.io.Closeable;
import java.io.IOException;

/** What an owner holds of its directory, apart from the log: the lock, the keys and the files that stay open. */
record StateFiles(LogFiles log, Closeable ownership, StateSetup setup, Reserve reserve, LoggedBudgets budgets)
        implements Closeable {
    /** Takes the directory, and sets it up if it is new. */
    static StateFiles open(LogFiles log, Platform platform, StateOptions options) throws IOException {
        Disk disk = log.disk();
        disk.createDirectory(log.state());
        StateSetup.requireNothingToLose(log);
        Closeable ownership = disk.own(log.state());
        Reserve reserve = null;
        try {
            RestoreMarks.requireNoneUnfinished(log);
            if (options.fleet() == null && disk.exists(log.state().resolve(DirectoryState.FLEET_MARKER))) {
                throw new IOException(
                        "it is a member of a fleet: open it with that fleet, or go through a node that is running");
            }
            StateSetup setup = StateSetup.enter(log, platform, options);
            reserve = Reserve.open(disk, log.state());
            return new StateFiles(log, ownership, setup, reserve, new LoggedBudgets(log, options.accountsInMemory()));
        } catch (IOException | RuntimeException | Error e) {
            try (ownership;
                    Reserve _ = reserve) {
                throw e;
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (ownership;
                reserve) {
            budgets.close();
        }
    }
}
