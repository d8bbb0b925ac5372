package dev.holdgate.example.chat.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;

/** A hub on loopback. As the real one does for large files, it describes each file in a redirect to its bytes. */
public final class LocalHub implements AutoCloseable {
    static final String COMMIT = "c".repeat(40);

    public final List<String> requests = new CopyOnWriteArrayList<>();
    volatile int cutAtBytes = Integer.MAX_VALUE;
    volatile String proxyAuthorization;

    private final Map<String, String> files;
    private final HttpServer server;

    /** Serves texts by paths such as {@code owner/model/config.json}. */
    public LocalHub(Map<String, String> files) throws IOException {
        this.files = files;
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", exchange -> {
            try (exchange) {
                answer(exchange);
            } catch (NoSuchAlgorithmException e) {
                throw new AssertionError(e);
            }
        });
        server.start();
    }

    private void answer(HttpExchange exchange) throws IOException, NoSuchAlgorithmException {
        String path = exchange.getRequestURI().getPath();
        String range = exchange.getRequestHeaders().getFirst("Range");
        requests.add(path + " " + range);
        if (!Objects.equals(proxyAuthorization, exchange.getRequestHeaders().getFirst("Proxy-Authorization"))) {
            exchange.getResponseHeaders().set("Proxy-Authenticate", "Basic realm=\"test\"");
            exchange.sendResponseHeaders(407, -1);
            return;
        }
        String name = path.replaceFirst("/(resolve/\\w+|stored)/", "/").substring(1);
        if (!files.containsKey(name)) {
            exchange.sendResponseHeaders(404, -1);
            return;
        }
        byte[] bytes = files.get(name).getBytes(UTF_8);
        if (path.contains("/resolve/")) {
            String digest = HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
            exchange.getResponseHeaders().set("X-Repo-Commit", COMMIT);
            exchange.getResponseHeaders().set("X-Linked-Etag", '"' + digest + '"');
            exchange.getResponseHeaders().set("Location", "/stored/" + name);
            exchange.sendResponseHeaders(302, -1);
        } else if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.getResponseHeaders().set("Content-Length", Integer.toString(bytes.length));
            exchange.sendResponseHeaders(200, -1);
        } else {
            int from = range == null ? 0 : Integer.parseInt(range.replaceAll("\\D", ""));
            exchange.sendResponseHeaders(range == null ? 200 : 206, bytes.length - from);
            exchange.getResponseBody().write(bytes, from, Math.min(bytes.length - from, cutAtBytes));
            exchange.getResponseBody().flush();
        }
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
