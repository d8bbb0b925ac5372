package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;

/** A connection that a test writes HTTP to by hand. */
final class Wire implements AutoCloseable {
    private final Socket socket = new Socket();

    Wire(OpenAiServer server) throws IOException {
        socket.setReceiveBufferSize(4096);
        socket.setSoTimeout(20_000);
        socket.connect(new InetSocketAddress(
                InetAddress.getLoopbackAddress(), URI.create(server.url()).getPort()));
    }

    static String post(String key, String path, String body) {
        return "POST " + path + " HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer " + key + "\r\nContent-Length: "
                + body.getBytes(UTF_8).length + "\r\n\r\n" + body;
    }

    static String completion(String key, String prompt, boolean stream, String more) {
        String body = "{\"model\":\"org/demo\",\"max_tokens\":1000000,\"prompt\":\"%s\",\"stream\":%s%s}"
                .formatted(prompt, stream, more);
        return post(key, "/v1/completions", body);
    }

    Wire send(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return this;
    }

    /** Returns what arrives up to and with a mark, or else until the server closes the connection. */
    String readThrough(String mark) throws IOException {
        StringBuilder read = new StringBuilder();
        InputStream in = socket.getInputStream();
        while (read.indexOf(mark, read.length() - mark.length()) < 0) {
            int next = in.read();
            if (next < 0) {
                break;
            }
            read.append((char) next);
        }
        return read.toString();
    }

    /** Returns a response that has a length. */
    String response() throws IOException {
        String head = readThrough("\r\n\r\n");
        int length = Integer.parseInt(head.replaceFirst("(?s).*Content-Length: (\\d+).*", "$1"));
        return head + new String(socket.getInputStream().readNBytes(length), UTF_8);
    }

    String rest() throws IOException {
        return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
