package dev.holdgate.shell;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.spi.Gate;
import dev.holdgate.spi.Invocation;
import dev.holdgate.spi.ResultScreen;

/**
 * Starts processes as {@code SHELL_EXEC} acts that bind the real executable, the arguments, the directory, the
 * environment and the redirections. No shell comes in between. Any thread may call.
 *
 * <p>The executable must be ELF or start with {@code #!}. Its real path is also its {@code argv[0]}. Input is held
 * until a flush, a close or 1 MiB. Under a rule with no verb, {@code once} counts a flush only if it compares
 * {@code input} or {@code input_sha256}. Under a rule for input alone it counts every flush.
 *
 * <p>If content rules deny the process's output, reading it throws an {@code IOException}. Matches in the output are
 * not counted in the log.
 */
public final class Launcher {
    private final Gate gate;

    private Launcher(Gate gate) {
        this.gate = gate;
    }

    /** Returns one that goes through this controller. */
    public static Launcher of(Egress egress) {
        return new Launcher(Gate.of(egress));
    }

    /**
     * Starts what a builder describes now; later changes to it have no effect. A bare name is looked up in the
     * {@code PATH} of the builder's own environment. It waits for any review, and not for the process.
     *
     * <p>What is written to the process's standard input is held until a flush, and is then an act of its own. If that
     * is not released, the process is killed, and the stream throws an {@code IOException} with the same cause.
     *
     * @throws NotReleasedException if the act is denied, in which case nothing has started, or is in doubt
     */
    public Process start(ProcessBuilder builder, Intent intent) {
        Launch launch = new Launch(builder);
        Process started = Invocation.perform(
                gate, intent, Launch.OUTLINE, launch::observe, launch::start, launch::neverStarted, launch::screenWith);
        ResultScreen screen = launch.screen();
        if (!launch.readsFromPipe() && screen == null) {
            return started;
        }
        return new GovernedProcess(
                started,
                launch.readsFromPipe()
                        ? new Input(gate, intent, launch.observed(), started)
                        : started.getOutputStream(),
                screen);
    }
}
