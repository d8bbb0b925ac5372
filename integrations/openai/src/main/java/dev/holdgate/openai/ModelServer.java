package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Intent;
import dev.holdgate.data.Internal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * A server in another process that has OpenAI's routes, such as llama.cpp's or vLLM's. Nothing that it says is trusted. Each
 * request has a connection of its own, so one answer can never be taken for another. Any thread may call.
 *
 * <p>A request fails with 502 if the server is silent for ten minutes, sends an event of more than 4 MiB, or makes more
 * than 128 tool calls or a million characters of them. One request's embeddings have at most 4 million numbers. An
 * answer that is not streamed, to a request with tools, has at most 20,000 log probabilities. If the server's usage
 * makes no sense, the client is told 0 prompt tokens, and the number of pieces as completion tokens.
 */
public final class ModelServer {
    private static final int MAX_MODELS = 1024;
    private static final int CONNECT_MILLIS = 10_000;
    private static final Duration LISTING_TIME = Duration.ofSeconds(10);

    /** How long a request waits for a confined server that is being started again. */
    private static final Duration RESTART_TIME = Duration.ofSeconds(30);

    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

    /** How long a server may work on a request with nothing to show. */
    private static final Duration MAX_SILENCE = Duration.ofMinutes(10);

    /** Opens connections to a server. */
    @Internal
    public interface Connector {
        /** Returns a new connection, in blocking mode. */
        SocketChannel connect() throws IOException;
    }

    private interface Dialler {
        ModelCall.Connection dial() throws IOException;
    }

    private final Dialler dialler;
    private final boolean confined;
    private final String basePath;
    private final String headers;

    private volatile boolean vllm;

    // Guarded by this.
    private long probedNanos = System.nanoTime();
    private boolean up = true;

    private ModelServer(Dialler dialler, boolean confined, String basePath, String headers) {
        this.dialler = dialler;
        this.confined = confined;
        this.basePath = basePath;
        this.headers = headers;
    }

    /** Returns one that has no other way out, and is started again if it dies. Its acts have the runtime {@code confined}. */
    @Internal
    public static ModelServer confined(Connector connector) {
        return new ModelServer(() -> ModelCall.Connection.of(connector.connect()), true, "", "Host: localhost\r\n");
    }

    /**
     * Returns the one at a URL, with or without {@code /v1}. Its acts have the runtime {@code unconfined}.
     *
     * @param key its API key, if it needs one
     * @throws IllegalArgumentException unless the URL is a plain one of HTTP or HTTPS, and the key is printable ASCII
     */
    public static ModelServer at(URI url, @Nullable String key) {
        boolean tls = "https".equalsIgnoreCase(url.getScheme());
        if (!(tls || "http".equalsIgnoreCase(url.getScheme()))
                || url.getHost() == null
                || url.getRawUserInfo() != null
                || url.getRawQuery() != null
                || url.getRawFragment() != null) {
            throw new IllegalArgumentException(
                    "a model server's URL is like http://127.0.0.1:8080, with no user, query or fragment");
        }
        if (key != null && !key.matches("\\p{Graph}+")) {
            throw new IllegalArgumentException("a model server's key is printable ASCII, with no spaces");
        }
        int port = url.getPort() >= 0 ? url.getPort() : tls ? 443 : 80;
        return new ModelServer(
                () -> dial(url.getHost(), port, tls),
                false,
                URI.create(url.toASCIIString()).getRawPath().replaceFirst("(/v1)?/*$", ""),
                "Host: " + url.getRawAuthority() + "\r\n"
                        + (key == null ? "" : "Authorization: Bearer " + key + "\r\n"));
    }

    private static ModelCall.Connection dial(String host, int port, boolean tls) throws IOException {
        Socket socket = new Socket(Proxy.NO_PROXY);
        try {
            socket.setTcpNoDelay(true);
            socket.connect(new InetSocketAddress(host, port), CONNECT_MILLIS);
            Socket speaking = socket;
            if (tls) {
                SSLSocket secure = (SSLSocket)
                        ((SSLSocketFactory) SSLSocketFactory.getDefault()).createSocket(socket, host, port, true);
                SSLParameters parameters = secure.getSSLParameters();
                parameters.setEndpointIdentificationAlgorithm("HTTPS");
                secure.setSSLParameters(parameters);
                speaking = secure;
            }
            return new ModelCall.Connection(speaking.getInputStream(), speaking.getOutputStream(), socket);
        } catch (IOException | RuntimeException e) {
            socket.close();
            throw e;
        }
    }

    /**
     * Asks for its models' names. Do so once, before it has seen any request, since a name could carry anything.
     *
     * @throws IOException if it does not answer, or not with a list of models
     */
    public List<String> models() throws IOException {
        try (ModelCall call = new ModelCall(dialler.dial(), LISTING_TIME)) {
            int status = call.send(head("GET", ModelRoutes.MODELS, null), new byte[0]);
            if (status != 200) {
                throw new IOException("it answers GET " + basePath + ModelRoutes.MODELS + " with the status " + status
                        + switch (status) {
                            case 401, 403 -> ", so it needs another key (for the command, in HOLDGATE_UPSTREAM_KEY)";
                            case 404 -> ", so its URL may have too long a path";
                            default -> "";
                        });
            }
            JsonNode listed = Json.ofModelServer(call).path("data");
            if (!listed.isArray() || listed.isEmpty() || listed.size() > MAX_MODELS) {
                throw new BadAnswerException("it does not list from 1 to " + MAX_MODELS + " models");
            }
            vllm = listed.path(0).path("owned_by").asText().equals("vllm");
            return listed.valueStream()
                    .map(model -> Intent.to("any")
                            .model(model.path("id").asText())
                            .model()
                            .orElseThrow())
                    .distinct()
                    .toList();
        } catch (IllegalArgumentException e) {
            throw new IOException("a model's name cannot be used: " + e.getMessage(), e);
        }
    }

    /** Returns whether it can give its usage in every event. vLLM can, and needs to, since it merges tokens for a slow reader. */
    boolean countsAsItGoes() {
        return vllm;
    }

    /** Returns whether it took a connection, within the last second. */
    boolean isUp() {
        synchronized (this) {
            if (System.nanoTime() - probedNanos < TimeUnit.SECONDS.toNanos(1)) {
                return up;
            }
            probedNanos = System.nanoTime();
        }
        boolean found = true;
        try {
            dialler.dial().socket().close();
        } catch (IOException _) {
            found = false;
        }
        synchronized (this) {
            up = found;
        }
        return found;
    }

    /** Says in the evidence, and to the policy, whether it is confined. */
    Intent running(Intent intent) {
        return intent.runtime(confined ? "confined" : "unconfined");
    }

    /**
     * Sends a request, and returns once the server has accepted it.
     *
     * @param over when it completes, the connection is closed, which cancels the request
     * @throws ApiException if the server refuses it, or cannot be reached
     */
    ModelCall post(String path, byte[] body, CompletableFuture<?> over) throws ApiException, IOException {
        long deadlineNanos = System.nanoTime() + (confined ? RESTART_TIME.toNanos() : 0);
        AtomicReference<@Nullable ModelCall> latest = new AtomicReference<>();
        var _ = over.whenComplete((_, _) -> Optional.ofNullable(latest.get()).ifPresent(ModelCall::close));
        do {
            ModelCall call = tryPost(path, body, opened -> {
                latest.set(opened);
                if (over.isDone()) {
                    opened.close();
                }
            });
            if (call != null) {
                return call;
            }
            LockSupport.parkNanos(confined ? RETRY_PAUSE.toNanos() : 0);
        } while (!over.isDone() && System.nanoTime() - deadlineNanos < 0);
        throw ApiException.unavailable("The model server is not available.");
    }

    /** Returns null if the server is down or starting, and so has not read the request. */
    private @Nullable ModelCall tryPost(String path, byte[] body, Consumer<ModelCall> onOpen)
            throws ApiException, IOException {
        ModelCall call;
        try {
            call = new ModelCall(dialler.dial(), MAX_SILENCE);
        } catch (IOException _) {
            return null;
        }
        onOpen.accept(call);
        try {
            int status = call.send(head("POST", path, body), body);
            if (status == 200) {
                return call;
            }
            if (status != 503) {
                throw refusal(status, call);
            }
        } catch (ModelCall.NotReadException _) {
            // It may be dying.
        }
        call.close();
        return null;
    }

    /** Its own words could carry anything, so the client learns only which of a few things went wrong. */
    private static ApiException refusal(int status, ModelCall call) throws IOException {
        if (status == 429) {
            return ApiException.unavailable("The model server is busy.");
        }
        if (status == 404 || status == 501) {
            return new ApiException(
                    400, "unsupported_route", "The model server does not offer this route for this model.");
        }
        String words = new String(call.readNBytes(4096), UTF_8);
        if (words.contains("input is not supported")) {
            return new ApiException(400, "unsupported_input", "This model does not take images or audio.");
        }
        if (words.matches("(?s).*(context[ _](size|length)|too large to process).*")) {
            return new ApiException(400, "context_length_exceeded", "The input is too long for this model.");
        }
        if (status != 400 && status != 413 && status != 422) {
            throw new BadAnswerException("it answered with a status of " + status / 100 + "xx");
        }
        return new ApiException(400, null, "The model server refused the request.");
    }

    private byte[] head(String method, String path, byte @Nullable [] body) {
        String content =
                body == null ? "" : "Content-Type: application/json\r\nContent-Length: " + body.length + "\r\n";
        return (method + " " + basePath + path + " HTTP/1.1\r\n" + headers + content + "Connection: close\r\n\r\n")
                .getBytes(UTF_8);
    }
}
