package dev.holdgate.bench.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A model server that says {@code max_tokens} words of prose at once, with a write for each, as a real one flushes each token. */
final class ScriptedModel implements AutoCloseable {
    private static final Pattern MAX_TOKENS = Pattern.compile("\"max_tokens\":(\\d+)");
    private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");
    private static final List<byte[]> WORDS = Stream.of(
                    "The quarter's report, due on 14 March, shows that sales rose by 12 percent. Most of that came from the north."
                            .split("(?=[ ,.'])", -1))
            .map(word -> event("{\"content\":\"" + word + "\"}", "null"))
            .toList();

    private final ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());

    ScriptedModel() throws IOException {
        Thread.ofPlatform().daemon().start(() -> {
            try (ExecutorService threads = Executors.newCachedThreadPool()) {
                while (true) {
                    Socket socket = listener.accept();
                    threads.execute(() -> answer(socket));
                }
            } catch (IOException _) {
                // It has been closed.
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    private static byte[] event(String delta, String finishReason) {
        return chunk("data: {\"choices\":[{\"finish_reason\":" + finishReason + ",\"index\":0,\"delta\":" + delta
                + "}],\"created\":1798711712,\"id\":\"chatcmpl-fwZs3CTYLgwuobQrVXEILWNnZ8r89mug\",\"model\":\"m\","
                + "\"object\":\"chat.completion.chunk\"}\n\n");
    }

    private static byte[] chunk(String text) {
        return (Integer.toHexString(text.length()) + "\r\n" + text + "\r\n").getBytes(UTF_8);
    }

    private static void answer(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            InputStream in = new BufferedInputStream(socket.getInputStream());
            StringBuilder head = new StringBuilder();
            for (int next; head.indexOf("\r\n\r\n", head.length() - 4) < 0 && (next = in.read()) >= 0; ) {
                head.append((char) next);
            }
            Matcher length = LENGTH.matcher(head);
            Matcher tokens = MAX_TOKENS.matcher(
                    new String(in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0), UTF_8));
            OutputStream out = socket.getOutputStream();
            out.write(
                    "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
                            .getBytes(UTF_8));
            if (tokens.find()) {
                for (int i = 0, count = Integer.parseInt(tokens.group(1)); i < count; i++) {
                    out.write(WORDS.get(i % WORDS.size()));
                }
                out.write(event("{}", "\"stop\""));
                out.write(chunk("data: [DONE]\n\n"));
            } else {
                out.write(chunk("{\"data\":[{\"id\":\"m\"}]}"));
            }
            out.write(chunk(""));
        } catch (IOException _) {
            // Its client reports that.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
