package dev.holdgate.testkit;

import static dev.holdgate.testkit.Dialect.object;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/**
 * A model provider on loopback that answers by {@link Script}, streamed or whole as it is asked. The path chooses the
 * dialect, so one server serves every client, with or without a prefix such as {@code /v1}:
 *
 * <ul>
 *   <li>OpenAI: {@code /chat/completions}, {@code /responses} and {@code /embeddings}
 *   <li>Anthropic: {@code /messages}
 *   <li>Gemini: {@code :generateContent} and {@code :streamGenerateContent}
 *   <li>Ollama: {@code /api/chat}
 * </ul>
 *
 * Every embedding is {@code [0.1, 0.2, 0.3]}. A request for which no script is left gets status 400.
 */
public final class ScriptedProvider implements AutoCloseable {
    private static final float[] EMBEDDING = {0.1f, 0.2f, 0.3f};

    static {
        // The JDK's server otherwise waits 40 ms for an acknowledgement between the headers and the body.
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    private final Queue<Script> scripts = new ConcurrentLinkedQueue<>();
    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private final Semaphore hangUps = new Semaphore(0);
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final HttpServer server;
    private volatile Function<Request, Script> otherwise = _ -> new Script().fail(400, "no script is left");

    /** What a client sent. */
    public record Request(String path, String body) {
        public JsonNode json() {
            return Dialect.parse(body);
        }
    }

    public ScriptedProvider() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 256);
        server.setExecutor(threads);
        server.createContext("/", this::serve);
        server.start();
    }

    /** Returns the server's address, with no path. */
    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** Queues the answers to the next requests. */
    public void willSay(Script... next) {
        scripts.addAll(List.of(next));
    }

    /** Says how to answer when the queue is empty. Concurrent requests call it concurrently. */
    public void answerWith(Function<Request, Script> answers) {
        otherwise = answers;
    }

    /** Returns all requests so far. */
    public List<Request> requests() {
        return List.copyOf(requests);
    }

    /** Forgets the requests so far, and the scripts that are left. */
    public void reset() {
        scripts.clear();
        requests.clear();
        hangUps.drainPermits();
    }

    /** Waits until a client has hung up on a stream that was {@linkplain Script#holdOpen held open}. */
    public void awaitHangUp() throws InterruptedException {
        if (!hangUps.tryAcquire(20, SECONDS)) {
            throw new AssertionError("no client hung up");
        }
    }

    private void serve(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        Request request = new Request(path, new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        requests.add(request);
        JsonNode body = request.json();
        if (path.endsWith("/embeddings")) {
            send(exchange, 200, embeddings(body));
            return;
        }
        Script queued = scripts.poll();
        Script script = queued == null ? otherwise.apply(request) : queued;
        int turn = (int) body.findValuesAsText("role").stream()
                        .filter(Set.of("assistant", "model")::contains)
                        .count()
                + body.path("input").findValues("output").size();
        Dialect dialect = switch (path.replaceAll(".*[/:]", "")) {
            case "completions" -> new OpenAiChatDialect(script, turn);
            case "responses" -> new OpenAiResponsesDialect(script, turn);
            case "messages" -> new AnthropicDialect(script, turn);
            case "generateContent", "streamGenerateContent" -> new GeminiDialect(script, turn);
            case "chat" -> new OllamaDialect(script, turn);
            default -> null;
        };
        if (dialect == null) {
            send(exchange, 404, object("error", object("message", "no dialect has the path " + path)));
        } else if (script.status != 200) {
            send(exchange, script.status, object("error", object("code", script.status, "message", script.error)));
        } else if (path.endsWith(":streamGenerateContent")
                || body.path("stream").asBoolean(dialect instanceof OllamaDialect)) {
            stream(exchange, dialect);
        } else {
            send(exchange, 200, dialect.whole());
        }
    }

    private static void send(HttpExchange exchange, int status, JsonNode body) throws IOException {
        try (exchange) {
            byte[] bytes = body.toString().getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
        }
    }

    /** An exception leaves the exchange unfinished, and the server then drops the connection. */
    private void stream(HttpExchange exchange, Dialect dialect) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", dialect.contentType());
        exchange.sendResponseHeaders(200, 0);
        OutputStream out = exchange.getResponseBody();
        try {
            for (Object event : dialect.events()) {
                switch (event) {
                    case Script.Break _ -> throw new IOException("the script breaks off");
                    case Script.Pause(var until) when until != null -> until.await();
                    case Script.Pause _ -> holdOpen(out, dialect);
                    default -> write(out, dialect.frame(event));
                }
            }
        } catch (InterruptedException closing) {
            throw new IOException(closing);
        }
        exchange.close();
    }

    private void holdOpen(OutputStream out, Dialect dialect) throws IOException, InterruptedException {
        try {
            while (true) {
                write(out, dialect.keepAlive());
                Thread.sleep(20);
            }
        } catch (IOException hungUp) {
            hangUps.release();
            throw hungUp;
        }
    }

    private static void write(OutputStream out, String text) throws IOException {
        out.write(text.getBytes(UTF_8));
        out.flush();
    }

    private static JsonNode embeddings(JsonNode request) {
        ByteBuffer bytes = ByteBuffer.allocate(Float.BYTES * EMBEDDING.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asFloatBuffer().put(EMBEDDING);
        Object embedding = request.path("encoding_format").asText().equals("base64")
                ? Base64.getEncoder().encodeToString(bytes.array())
                : EMBEDDING;
        List<JsonNode> data = new ArrayList<>();
        while (data.size() < Math.max(1, request.path("input").size())) {
            data.add(object("object", "embedding", "index", data.size(), "embedding", embedding));
        }
        JsonNode usage = object("prompt_tokens", 3, "total_tokens", 3);
        return object("object", "list", "data", data, "model", Dialect.MODEL, "usage", usage);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
