package dev.holdgate.bench.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A server on loopback, as a client sees it.
 *
 * @param process null if it is in this JVM
 */
record Endpoint(int port, String key, @Nullable Process process) implements AutoCloseable {
    /** The time to an answer's first event, and to its end. */
    record Times(long firstNanos, long wholeNanos) {}

    static int freePort() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return free.getLocalPort();
        }
    }

    /** Starts a program, and waits until it answers. */
    static Endpoint start(List<String> command, int port, String key, Path log)
            throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Endpoint started = new Endpoint(port, key, process);
        while (process.isAlive()) {
            try {
                var _ = started.ask(1);
                return started;
            } catch (IOException _) {
                Thread.sleep(200);
            }
        }
        throw new IOException(command.getFirst() + " ended:\n" + Files.readString(log));
    }

    /** Reads a streamed answer of so many tokens to its end. */
    Times ask(int tokens) throws IOException {
        String body = "{\"model\":\"m\",\"stream\":true,\"temperature\":0,\"max_tokens\":" + tokens
                + ",\"messages\":[{\"role\":\"user\",\"content\":\"Tell a very long story about a lighthouse.\"}]}";
        long start = System.nanoTime();
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream()
                    .write(
                            ("POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nAuthorization: Bearer "
                                            + key + "\r\nContent-Length: " + body.length() + "\r\n\r\n" + body)
                                    .getBytes(UTF_8));
            byte[] buffer = new byte[64 << 10];
            long first = 0;
            String tail = "";
            for (int count; (count = socket.getInputStream().read(buffer)) >= 0; ) {
                if (first == 0 && new String(buffer, 0, count, UTF_8).contains("data:")) {
                    first = System.nanoTime() - start;
                }
                tail = tail.substring(Math.max(0, tail.length() - 32))
                        + new String(buffer, Math.max(0, count - 32), Math.min(32, count), UTF_8);
                if (tail.contains("[DONE]")) {
                    return new Times(first, System.nanoTime() - start);
                }
            }
            throw new IOException("the answer has no clean end");
        }
    }

    /** Returns the processor time of its own process, without any children's. */
    long cpuNanos() {
        return requireNonNull(process).info().totalCpuDuration().orElseThrow().toNanos();
    }

    @Override
    public void close() {
        if (process != null) {
            process.destroy();
            process.onExit().join();
        }
    }
}
