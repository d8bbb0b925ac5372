package dev.holdgate.mcp.internal.client;

import dev.holdgate.mcp.internal.Gateway;
import dev.holdgate.mcp.internal.Session;
import dev.holdgate.mcp.internal.rpc.Envelope;
import dev.holdgate.mcp.internal.rpc.Lines;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Serves one client, a message on each line. */
public final class StdioFront implements Session.Client {
    /** How long a client that has closed its end is still given answers. */
    private static final Duration LINGER = Duration.ofSeconds(5);

    private final Consumer<String> out;

    private StdioFront(Consumer<String> out) {
        this.out = out;
    }

    /**
     * Returns once the client has closed its end, or on being told to stop.
     *
     * @param out takes whole lines, from any thread
     * @throws IOException if the server cannot be started, or goes first
     */
    public static void serve(Gateway gateway, InputStream in, Consumer<String> out, CompletableFuture<?> stop)
            throws IOException {
        StdioFront front = new StdioFront(out);
        try (Session session = gateway.open(front)) {
            CompletableFuture<Void> closed = CompletableFuture.runAsync(
                    () -> front.read(new Lines(in), session),
                    task -> Thread.ofPlatform()
                            .name("holdgate-mcp-client")
                            .daemon()
                            .start(task));
            CompletableFuture.anyOf(closed, session.end(), stop).join();
            if (closed.isDone()) {
                session.drain(LINGER);
            } else if (!stop.isDone()) {
                throw new IOException(session.end().join());
            }
        }
    }

    private void read(Lines lines, Session session) {
        while (true) {
            try {
                String line = lines.next();
                if (line == null) {
                    return;
                } else if (!line.isEmpty()) {
                    session.fromClient(this, Envelope.of(line), line);
                }
            } catch (Lines.BadLineException bad) {
                session.fromClient(this, bad.envelope(), "");
            } catch (IOException _) {
                return;
            }
        }
    }

    @Override
    public void hear(String message, @Nullable Object about) {
        out.accept(Lines.single(message));
    }

    @Override
    public void answer(@Nullable Object id, @Nullable String message) {
        if (message != null) {
            hear(message, id);
        }
    }
}
