package dev.holdgate.shell;

import dev.holdgate.spi.ResultScreen;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A started process, whose standard input can be reached only through the gate, and whose output passes any content rules. */
final class GovernedProcess extends Process {
    private final Process bare;
    private final OutputStream input;
    private final InputStream output;
    private final InputStream errors;

    GovernedProcess(Process bare, OutputStream input, @Nullable ResultScreen screen) {
        this.output = screen == null ? bare.getInputStream() : new ScreenedOutput(bare.getInputStream(), bare, screen);
        this.errors = screen == null ? bare.getErrorStream() : new ScreenedOutput(bare.getErrorStream(), bare, screen);
        this.bare = bare;
        this.input = input;
    }

    @Override
    public OutputStream getOutputStream() {
        return input;
    }

    @Override
    public InputStream getInputStream() {
        return output;
    }

    @Override
    public InputStream getErrorStream() {
        return errors;
    }

    @Override
    public int waitFor() throws InterruptedException {
        return bare.waitFor();
    }

    @Override
    public boolean waitFor(long timeout, TimeUnit unit) throws InterruptedException {
        return bare.waitFor(timeout, unit);
    }

    @Override
    public CompletableFuture<Process> onExit() {
        return bare.onExit().thenApply(_ -> this);
    }

    @Override
    public int exitValue() {
        return bare.exitValue();
    }

    @Override
    public boolean isAlive() {
        return bare.isAlive();
    }

    @Override
    public void destroy() {
        bare.destroy();
    }

    @Override
    public Process destroyForcibly() {
        bare.destroyForcibly();
        return this;
    }

    @Override
    public boolean supportsNormalTermination() {
        return bare.supportsNormalTermination();
    }

    @Override
    public ProcessHandle toHandle() {
        return bare.toHandle();
    }

    @Override
    public String toString() {
        return bare.toString();
    }
}
