package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Judges a request for embeddings, asks a model server, and builds its answer again. Any thread may call. */
final class EmbeddingRelay implements ModelRoutes.Reader {
    static final String PATH = "/v1/embeddings";

    private static final int LIKELY_WIDTH = 1024;

    private final Egress egress;
    private final ModelServer server;

    /** How wide each model's vectors were last time, so that a budget without room for them need not wait for them. */
    private final Map<String, Integer> widths = new ConcurrentHashMap<>();

    /** The models that have ignored {@code dimensions}, as llama.cpp does. */
    private final Set<String> ofOneWidth = ConcurrentHashMap.newKeySet();

    EmbeddingRelay(Egress egress, ModelServer server) {
        this.egress = egress;
        this.server = server;
    }

    @Override
    public Routes.Action read(Parameters body, Client client, String requestId) throws ApiException {
        EmbeddingRequest request = Requests.embedding(body, server.running(client.intent()));
        EmbeddingFormat format = new EmbeddingFormat(body);
        return exchange -> {
            CompletableFuture<Void> over = new CompletableFuture<>();
            exchange.onEnd(() -> over.complete(null));
            exchange.onShutdown(() -> exchange.send(ApiException.unavailable("The server is stopping.")));
            exchange.watchForDisconnect();
            check(request, exchange);
            // The policy may shorten vectors that have the width which was asked for.
            EmbeddingRequest anyWidth = new EmbeddingRequest(request.texts(), OptionalInt.empty(), request.intent());
            format.send(exchange, anyWidth, embed(request, client.name(), over));
        };
    }

    private void check(EmbeddingRequest request, Exchange exchange) throws ApiException {
        String model = request.intent().model().orElseThrow();
        int count = request.texts().size();
        int width = request.dimensions().orElse(widths.getOrDefault(model, 0));
        if (width == 0 || width > ModelVectors.MAX_WIDTH) {
            dev.holdgate.chat.Embeddings.check(egress, request.intent());
        } else {
            dev.holdgate.chat.Embeddings.check(egress, request.intent(), count, width);
        }
        if (ofOneWidth.contains(model)) {
            EmbeddingFormat.requireWidth(request, widths.getOrDefault(model, width));
        }
        if ((long) count * width > ModelVectors.MAX_VALUES) {
            throw ApiException.invalid("input", "must come to at most " + ModelVectors.MAX_VALUES + " numbers in all");
        }
        exchange.reserve(2L * Float.BYTES * count * (width == 0 ? LIKELY_WIDTH : width));
    }

    @SuppressWarnings("UnusedException") // The client is told nothing of what the model server did.
    private Embeddings embed(EmbeddingRequest request, String recipient, CompletableFuture<Void> over)
            throws ApiException {
        String model = request.intent().model().orElseThrow();
        int count = request.texts().size();
        ObjectNode asked = Json.object().put("model", model).put("encoding_format", "float");
        request.texts().forEach(asked.putArray("input")::add);
        request.dimensions().ifPresent(wanted -> asked.put("dimensions", wanted));
        byte[] body = asked.toString().getBytes(UTF_8);
        ModelVectors made;
        try (ModelCall call = server.post(PATH, body, over)) {
            made = ModelVectors.read(call, count);
        } catch (IOException failure) {
            if (!over.isDone()) {
                System.getLogger("dev.holdgate.openai")
                        .log(
                                System.Logger.Level.WARNING,
                                "the model server failed: " + BadAnswerException.reason(failure));
            }
            throw BadAnswerException.outward();
        }
        int width = made.vectors().getFirst().length;
        if (request.dimensions().orElse(0) != width) {
            widths.put(model, width);
            request.dimensions().ifPresent(_ -> ofOneWidth.add(model));
        }
        EmbeddingFormat.requireWidth(request, width);
        List<float[]> released = release(request.intent(), made.vectors(), recipient, over);
        ByteBuffer rows = ByteBuffer.allocate(count * released.getFirst().length * Float.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
        released.forEach(rows.asFloatBuffer()::put);
        // No text has more tokens than bytes, apart from a few marks.
        return new Embeddings(rows, made.promptTokens() <= body.length + 16L * count ? made.promptTokens() : 0);
    }

    /** A client that leaves withdraws its vectors from any review. */
    private List<float[]> release(Intent intent, List<float[]> exact, String recipient, CompletableFuture<Void> over) {
        Thread waiter = Thread.currentThread();
        CompletableFuture<Void> withdrawal = over.thenRun(waiter::interrupt);
        try {
            return dev.holdgate.chat.Embeddings.release(egress, intent, exact, recipient);
        } finally {
            withdrawal.cancel(false);
        }
    }
}
