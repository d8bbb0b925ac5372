package dev.holdgate.pack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A process whose output is appended to a log, and read from there. Unlike a pipe, a file cannot be kept open by a process
 * that is stuck in the driver, so nothing here waits without a deadline.
 */
final class Child implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration TIME_TO_DIE = Duration.ofSeconds(5);

    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final Process process;
    private final InputStream output;
    private boolean ended;

    /** All that a process printed, and its exit status unless it ran out of time. */
    record Output(List<String> lines, OptionalInt status) {
        boolean succeeded() {
            return status.equals(OptionalInt.of(0));
        }

        /** Returns the last line, which is where a short program says what went wrong. */
        String conclusion() {
            return status.isEmpty() ? "no answer in time" : lines.isEmpty() ? "no output" : lines.getLast();
        }
    }

    Child(ProcessBuilder command, Path log) throws IOException {
        Files.write(log, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        long startBytes = Files.size(log);
        process = command.redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
        process.getOutputStream().close();
        output = new BufferedInputStream(new FileInputStream(log.toFile()));
        output.skipNBytes(startBytes);
    }

    static Output run(ProcessBuilder command, Path log, Deadline deadline) throws IOException, InterruptedException {
        try (Child child = new Child(command, log)) {
            List<String> lines = new ArrayList<>();
            for (String line = child.nextLine(deadline); line != null; line = child.nextLine(deadline)) {
                lines.add(line);
            }
            return new Output(lines, child.status());
        }
    }

    /** Returns null once the process has ended and all is read, or the deadline has passed. */
    @Nullable
    String nextLine(Deadline deadline) throws IOException, InterruptedException {
        while (!deadline.hasPassed()) {
            boolean alive = process.isAlive();
            int next = output.read();
            for (; next >= 0 && next != '\n'; next = output.read()) {
                line.write(next);
            }
            if (next == '\n' || (!alive && line.size() > 0)) {
                String text = line.toString(UTF_8);
                line.reset();
                return text;
            }
            if (!alive) {
                ended = true;
                break;
            }
            Thread.sleep(POLL);
        }
        return null;
    }

    /** Returns the exit status, if {@link #nextLine} has read to the end. */
    OptionalInt status() {
        return ended ? OptionalInt.of(process.exitValue()) : OptionalInt.empty();
    }

    /** Kills it and all that it started. One that the kernel cannot kill is left behind. */
    @Override
    public void close() throws IOException {
        try (output) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
            process.waitFor(TIME_TO_DIE);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
