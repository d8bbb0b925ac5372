package dev.holdgate.cli;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * The output of the command that {@code holdgate stream} runs. The first read starts the command, and the output ends
 * only if that succeeds: otherwise the last read fails. One thread reads, and any may close.
 */
final class CommandOutput extends InputStream {
    private static final long GRACE_SECONDS = 2;

    private final List<String> command;
    private List<Process> pipeline = List.of();
    private boolean closed;

    CommandOutput(List<String> command) {
        this.command = List.copyOf(command);
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        List<Process> running = start();
        int count = running.getLast().getInputStream().read(buffer, offset, length);
        if (count < 0) {
            if (running.getLast().onExit().join().exitValue() != 0) {
                throw new IOException("it was interrupted");
            }
            int status = running.getFirst().onExit().join().exitValue();
            if (status != 0) {
                throw new IOException("'" + command.getFirst() + "' exited with " + status);
            }
        }
        return count;
    }

    /**
     * Java ends a pipe when its process exits, even while that one's children still write to it. So {@code cat} stands
     * between, and reads to the true end. Ctrl-C kills it too, even if the command answers that with success.
     */
    private synchronized List<Process> start() throws IOException {
        if (closed) {
            throw new IOException("the command has been stopped");
        }
        if (pipeline.isEmpty()) {
            ProcessBuilder model =
                    new ProcessBuilder(command).redirectInput(Redirect.INHERIT).redirectError(Redirect.INHERIT);
            model.environment().remove("HOLDGATE_PKCS11_PIN");
            pipeline = ProcessBuilder.startPipeline(List.of(model, new ProcessBuilder("cat")));
        }
        return pipeline;
    }

    /** Asks the command and its descendants to stop, and kills those that do not. */
    @Override
    public synchronized void close() {
        closed = true;
        List<ProcessHandle> running = pipeline.stream()
                .filter(Process::isAlive)
                .flatMap(process -> Stream.concat(Stream.of(process.toHandle()), process.descendants()))
                .toList();
        running.forEach(ProcessHandle::destroy);
        awaitExit(running);
        running.forEach(ProcessHandle::destroyForcibly);
        awaitExit(pipeline.stream().map(Process::toHandle).toList());
    }

    private static void awaitExit(List<ProcessHandle> processes) {
        CompletableFuture.allOf(processes.stream().map(ProcessHandle::onExit).toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, GRACE_SECONDS, SECONDS)
                .join();
    }
}
