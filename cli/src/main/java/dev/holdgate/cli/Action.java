package dev.holdgate.cli;

import dev.holdgate.cli.terminal.Terminal;
import java.io.IOException;
import java.util.concurrent.Callable;

/** A command that does something, as opposed to a group of commands. */
abstract class Action implements Callable<Integer> {
    @SuppressWarnings("NullAway.Init") // HoldgateCommand sets it, as picocli does the options.
    Terminal terminal;

    /** Returns the exit status, or throws a {@link Failure}. An {@link IOException} is a fault. */
    abstract ExitStatus run() throws IOException;

    @Override
    public final Integer call() throws IOException {
        return run().code();
    }
}
