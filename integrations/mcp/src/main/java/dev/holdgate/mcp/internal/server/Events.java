package dev.holdgate.mcp.internal.server;

import dev.holdgate.mcp.internal.rpc.Lines;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One stream of server-sent events, over the connections that carry it in turn. */
final class Events {
    private static final long MIN_RETRY_MILLIS = 50;

    private final Upstream.Inbox inbox;
    private final @Nullable Object about;
    private @Nullable String lastId;
    private Duration retry = Duration.ofSeconds(1);

    /** Takes the ID of the request whose stream it is, if any. */
    Events(Upstream.Inbox inbox, @Nullable Object about) {
        this.inbox = inbox;
        this.about = about;
    }

    void read(InputStream body) throws IOException {
        Lines lines = new Lines(body);
        StringBuilder data = new StringBuilder();
        for (String line = next(lines); line != null; line = next(lines)) {
            String[] field = line.split(": ?", 2);
            if (line.isEmpty()) {
                deliver(data.toString());
                data.setLength(0);
            } else if (field.length == 2) {
                switch (field[0]) {
                    case "data" -> data.append(field[1]).append(' ');
                    case "id" -> lastId = field[1].isEmpty() ? null : field[1];
                    case "retry" ->
                        retry = field[1].matches("[0-9]{1,7}")
                                ? Duration.ofMillis(Math.max(MIN_RETRY_MILLIS, Long.parseLong(field[1])))
                                : retry;
                    default -> {}
                }
            }
            if (data.length() > Lines.MAX_BYTES) {
                throw new IOException("an event is too long");
            }
        }
    }

    private @Nullable String next(Lines lines) throws IOException {
        while (true) {
            try {
                return lines.next();
            } catch (Lines.BadLineException bad) {
                inbox.unreadable(bad.envelope());
            }
        }
    }

    void deliver(String message) {
        if (!message.isBlank()) {
            inbox.receive(message, about);
        }
    }

    @Nullable
    String lastId() {
        return lastId;
    }

    Duration retry() {
        return retry;
    }
}
