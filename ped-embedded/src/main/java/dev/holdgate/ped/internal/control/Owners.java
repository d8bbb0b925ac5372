package dev.holdgate.ped.internal.control;

import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.control.RemoteOwner.UnreachableException;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.StateOptions;
import dev.holdgate.platform.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Finds the owner of a state directory for a command. */
public final class Owners {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(25);
    private static final String ROOT = "root";

    private Owners() {}

    /** It starts again if the owner goes away, so only its last call may change anything. */
    public interface Request<T> {
        T of(Owner owner) throws IOException;
    }

    /**
     * Asks the running owner, or else owns the directory for as long as the request takes. An owner that is starting
     * or stopping has the directory but no socket, and is waited for.
     *
     * @param options how to open the directory, if it comes to that
     */
    public static <T> T ask(Path directory, StateOptions options, Request<T> request) throws IOException {
        long deadlineNanos = System.nanoTime() + TIMEOUT.toNanos();
        while (true) {
            try {
                return request.of(new RemoteOwner(directory, TIMEOUT));
            } catch (UnreachableException unreachable) {
                try (DirectoryState state = open(directory, options)) {
                    return request.of(new StateOwner(state));
                } catch (StateException e) {
                    if (e.kind() != StateException.Kind.OWNED) {
                        throw e;
                    }
                    if (System.nanoTime() - deadlineNanos > 0) {
                        throw new IOException(
                                e.getMessage() + ", whose socket cannot be reached: " + unreachable.getMessage(), e);
                    }
                }
            }
            LockSupport.parkNanos(RETRY_PAUSE.toNanos());
        }
    }

    /**
     * Opens a directory that is already there, for a command.
     *
     * @throws IOException if this process is root and the state is another user's, who could not read root's new files
     */
    public static DirectoryState open(Path directory, StateOptions options) throws IOException {
        requireNotAnothersAsRoot(directory);
        return DirectoryState.open(directory, Platform.system(), Disk.system(), options.withCheckpointBeside());
    }

    /** Fails if this process is root and the state, or the empty directory for it, is another user's. */
    public static void requireNotAnothersAsRoot(Path directory) throws IOException {
        Path head = new LogFiles(Disk.system(), directory).head();
        if (ROOT.equals(System.getProperty("user.name")) && Files.exists(directory)) {
            String user = Files.getOwner(Files.exists(head) ? head : directory).getName();
            if (!user.equals(ROOT)) {
                throw new IOException(
                        directory + " belongs to the user " + user + ", who could not start it again if root"
                                + " wrote to it. Nothing was changed: run the command with 'sudo -u "
                                + (user.matches("[0-9]+") ? "\\#" : "") + user + "'");
            }
        }
    }

    /** Asks the running owner, if one can be reached. It never opens the directory. */
    public static <T> Optional<T> askIfRunning(Path directory, Request<T> request) throws IOException {
        try {
            return Optional.of(request.of(new RemoteOwner(directory, TIMEOUT)));
        } catch (UnreachableException _) {
            return Optional.empty();
        }
    }
}
