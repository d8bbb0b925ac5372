package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.io.AbstractEndPoint;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** One request and its response. Any thread may call, and once the last bytes are on their way nothing more is sent. */
final class Exchange {
    static final String JSON = "application/json";
    static final String EVENTS = "text/event-stream; charset=utf-8";

    private static final int READ_BYTES = 8192;

    private final String id = "req_" + UUID.randomUUID().toString().replace("-", "");
    private final Request request;
    private final Response response;
    private final Callback callback;
    private final ClientSocket socket;

    /** The socket, or what decrypts it. */
    private final EndPoint plain;

    private final DisconnectWatch watch;
    private final AtomicBoolean open = new AtomicBoolean(true);
    private final AtomicBoolean ending = new AtomicBoolean();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final CompletableFuture<Void> outOfTime = new CompletableFuture<>();
    private volatile Room room = _ -> {};

    Exchange(Request request, Response response, Callback callback) {
        this.request = request;
        this.response = response;
        this.callback = callback;
        plain = request.getConnectionMetaData().getConnection().getEndPoint();
        socket = (ClientSocket) (plain instanceof EndPoint.Wrapper tls ? tls.unwrap() : plain);
        watch = new DisconnectWatch((AbstractEndPoint) plain, this::abort);
        // A read or a write that waits for the client still times out. Waiting for the model does not.
        request.addIdleTimeoutListener(_ -> false);
        request.addFailureListener(_ -> abort());
        header("X-Request-Id", id);
        header("Cache-Control", "no-store");
    }

    String id() {
        return id;
    }

    String method() {
        return request.getMethod();
    }

    String path() {
        return requireNonNullElse(request.getHttpURI().getDecodedPath(), "");
    }

    Credentials credentials() {
        List<String> given = request.getHeaders().getValuesList(HttpHeader.AUTHORIZATION);
        EndPoint.SslSessionData tls = plain.getSslSessionData();
        X509Certificate[] chain = tls == null ? null : tls.peerCertificates();
        return new Credentials(
                given.size() == 1 ? given.getFirst() : null, chain == null || chain.length == 0 ? null : chain[0]);
    }

    /** Returns the other end of the connection, such as {@code 192.0.2.7:51234 over TLS}. */
    String peer() {
        return Request.getRemoteAddr(request) + ":" + Request.getRemotePort(request)
                + (plain.isSecure() ? " over TLS" : "");
    }

    void header(String name, String value) {
        response.getHeaders().put(name, value);
    }

    /** Takes the size of each part of a body or an answer before it is kept. */
    interface Room {
        void take(long bytes) throws ApiException;
    }

    @SuppressWarnings("UnusedException") // The client is the cause, and the server has nothing to log.
    byte[] body(int maxBytes, Room given) throws ApiException {
        room = given;
        ApiException tooLarge =
                new ApiException(413, "request_too_large", "The body has more than " + maxBytes + " bytes.");
        if (request.getLength() > maxBytes) {
            throw tooLarge;
        }
        try {
            InputStream in = Request.asInputStream(request);
            ByteArrayOutputStream body = new ByteArrayOutputStream();
            byte[] part =
                    new byte[request.getLength() < 0 ? READ_BYTES : Math.clamp(request.getLength(), 1, READ_BYTES)];
            for (int count; (count = in.read(part)) >= 0; body.write(part, 0, count)) {
                try {
                    if (body.size() + count > maxBytes) {
                        throw tooLarge;
                    }
                    room.take(count);
                } catch (ApiException refused) {
                    // This gives Jetty its buffer back.
                    in.skipNBytes(in.available());
                    throw refused;
                }
            }
            socket.requestArrived();
            return body.toByteArray();
        } catch (IOException | RuntimeException e) {
            throw new ApiException(400, null, "The body did not arrive whole and in time.");
        }
    }

    /** Counts memory that its answer needs, in the room that its body was given. */
    void reserve(long bytes) throws ApiException {
        room.take(bytes);
    }

    /** Runs an action when the response has been sent or the client is gone, or now if that has happened. */
    void onEnd(Runnable action) {
        var _ = ended.thenRun(action);
    }

    /** Sets how to cut its answer short if the server stops first, so that the client is told. */
    void onShutdown(Runnable action) {
        var _ = outOfTime.thenRun(action);
    }

    void shutDown() {
        outOfTime.complete(null);
    }

    /** Call it only after the whole body has been read. */
    void watchForDisconnect() {
        watch.start();
    }

    boolean isOpen() {
        return open.get();
    }

    void send(JsonNode body) {
        send(200, JSON, body.toString());
    }

    void send(ApiException error) {
        sendLast(error.body().toString(), () -> {
            error.headers().forEach(this::header);
            head(error.status(), JSON);
        });
    }

    void send(int status, String type, String body) {
        sendLast(body, () -> head(status, type));
    }

    /** Completes when the socket has taken a part of the response, or the exchange has ended for want of that. */
    CompletableFuture<Void> sendPart(String type, String part) {
        CompletableFuture<Void> taken = new CompletableFuture<>();
        streamHead(type);
        response.write(false, ByteBuffer.wrap(part.getBytes(UTF_8)), Callback.from(() -> taken.complete(null), _ -> {
            abort();
            taken.complete(null);
        }));
        return taken;
    }

    void sendLastPart(String type, String part) {
        sendLast(part, () -> streamHead(type));
    }

    private void sendLast(String body, Runnable head) {
        ByteBuffer bytes = ByteBuffer.wrap(body.getBytes(UTF_8));
        if (open.compareAndSet(true, false)) {
            watch.stop();
            head.run();
            response.write(true, bytes, Callback.from(this::sent, _ -> abort()));
        }
    }

    /**
     * Many clients read nothing until they have sent all of a body, and would see a broken pipe in place of its refusal. So
     * the rest is thrown away first, within the socket's deadline.
     */
    private void sent() {
        ended.complete(null);
        if (request.getHeaders().contains(HttpHeader.EXPECT)) {
            end(callback::succeeded);
        } else {
            Content.Source.consumeAll(request, Callback.from(() -> end(callback::succeeded), _ -> abort()));
        }
    }

    private void head(int status, String type) {
        response.setStatus(status);
        header("Content-Type", type);
    }

    private void streamHead(String type) {
        if (!response.isCommitted()) {
            head(200, type);
            header("X-Accel-Buffering", "no");
            // Otherwise, with "Connection: close", a broken connection would look like the stream's end.
            if (request.getConnectionMetaData().getHttpVersion() == HttpVersion.HTTP_1_1) {
                header("Transfer-Encoding", "chunked");
            }
        }
    }

    private void abort() {
        open.set(false);
        end(() -> {
            watch.stop();
            socket.close();
            callback.failed(new EofException("the client is gone"));
        });
    }

    private void end(Runnable tellJetty) {
        if (ending.compareAndSet(false, true)) {
            ended.complete(null);
            socket.responseSent();
            tellJetty.run();
        }
    }
}
