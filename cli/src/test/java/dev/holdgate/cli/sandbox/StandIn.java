package dev.holdgate.cli.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Talks to {@code stand_in.py}. As a program it takes Holdgate's place, with nothing but the sandbox on its class path. */
final class StandIn {
    static final String PYTHON = "/usr/bin/python3";
    static final String SECRET = "the-secret-weights";

    private StandIn() {}

    /** Confines the stand-in, as a user would in a {@link Surroundings}, and then passes on each line as a request. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        ConfinedServer.Settings settings = new ConfinedServer.Settings(
                List.of("python3", "-IS", "read/stand_in.py", "{socket}"),
                List.of(Path.of("read")),
                List.of(Path.of("read/state"), Path.of("read/checkpoint")),
                Map.of(),
                false,
                false);
        try (ConfinedServer server = ConfinedServer.start(settings, line -> IO.println("log " + line))) {
            server.awaitReady(() -> answers(server));
            IO.println("answer ready");
            for (String path = IO.readln(); path != null; path = IO.readln()) {
                IO.println("answer " + get(server.connect(), path));
            }
        }
    }

    static boolean answers(ConfinedServer server) {
        try {
            return get(server.connect(), "/v1/models").contains("stand-in");
        } catch (IOException e) {
            return false;
        }
    }

    static void send(SocketChannel channel, String path) throws IOException {
        channel.write(ByteBuffer.wrap(("GET " + path + " HTTP/1.0\r\n\r\n").getBytes(UTF_8)));
    }

    static String get(SocketChannel channel, String path) throws IOException {
        try (channel) {
            send(channel, path);
            String answer = new String(Channels.newInputStream(channel).readAllBytes(), UTF_8);
            if (!answer.startsWith("HTTP/1.0 200 OK\r\n\r\n")) {
                throw new IOException("no answer to " + path);
            }
            return answer.split("\r\n\r\n", 2)[1];
        }
    }
}
