package dev.holdgate.cli;

import dev.holdgate.cli.terminal.Terminal;
import dev.holdgate.ped.StateException;
import dev.holdgate.spi.ped.PolicyDomain;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Option;

/** Lets a short command wait its turn for a state that another process has. */
final class TurnOption {
    private static final Duration PAUSE = Duration.ofMillis(200);

    @Option(
            names = "--lock-timeout",
            paramLabel = "DURATION",
            converter = Typed.Time.class,
            description = "How long to wait for a state that another process is using. Default: 30s.")
    private Duration timeout = Duration.ofSeconds(30);

    /** Says that it waits, unless standard error may have to hold only lines of JSON. */
    PolicyDomain open(PedOptions ped, Terminal terminal, boolean json) {
        long startNanos = System.nanoTime();
        for (boolean first = true; ; first = false) {
            try {
                return ped.open();
            } catch (StateException e) {
                if (e.kind() != StateException.Kind.OWNED
                        || Duration.ofNanos(System.nanoTime() - startNanos).compareTo(timeout) >= 0) {
                    throw e;
                }
                if (first && !json) {
                    terminal.error(Failure.reason(e) + "; waiting for up to " + timeout.toSeconds() + " s");
                }
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }
}
