package dev.holdgate.example.chat;

import dev.holdgate.Decoder;
import dev.holdgate.Egress;
import dev.holdgate.Generation;
import dev.holdgate.Intent;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.Vocabulary;
import dev.holdgate.example.chat.transformer.KvCache;
import dev.holdgate.example.chat.transformer.Model;
import dev.holdgate.openai.Answer;
import dev.holdgate.openai.ApiException;
import dev.holdgate.openai.Authenticator;
import dev.holdgate.openai.OpenAiServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Flow;

/** Joins OpenAI's routes, the model and Holdgate's decoder. */
final class ChatServer implements AutoCloseable {
    /** Requests that have a row or wait for one. */
    static final int MAX_REQUESTS = 128;

    /** The key alone decides the tenant and its tier: nothing in a request's body can. */
    private static final Map<String, Intent> KEYS = Map.of(
            "demo-free", Intent.to("client").tenant("free").label("tier", "free"),
            "demo-paid", Intent.to("client").tenant("paid").label("tier", "paid"));

    private final int context;
    private final Decoder decoder;
    private final Batcher batcher;
    private final OpenAiServer server;

    ChatServer(OpenAiServer.Builder http, Egress egress, Model model, Path folder, int rows, int maxContext)
            throws IOException {
        Vocabulary vocabulary = Vocabulary.load(folder);
        Prompts prompts = new Prompts(folder);
        context = Math.min(maxContext, model.config().maxPositions());
        checkMemory(model, rows);
        warmUp(model);
        decoder = egress.decoder(vocabulary);
        batcher = new Batcher(model, decoder, rows, context);
        try {
            server = http.authenticator(Authenticator.ofKeys(KEYS))
                    .model("demo")
                    .maxRequests(MAX_REQUESTS)
                    .ready(egress::isReady)
                    .chat((request, receiver) ->
                            answer(prompts.chat(request.messages()), request.intent(), request.sampling(), receiver))
                    .completions((request, receiver) -> answer(
                            prompts.completion(request.prompt()), request.intent(), request.sampling(), receiver))
                    .page(
                            "/metrics",
                            "text/plain; version=0.0.4",
                            () -> "chat_rows_in_use %d\nchat_requests_waiting %d\n"
                                    .formatted(batcher.rowsInUse(), batcher.waiting()))
                    .start();
        } catch (IOException | RuntimeException e) {
            batcher.close();
            decoder.close();
            throw e;
        }
    }

    private Answer answer(int[] prompt, Intent intent, Sampling sampling, Flow.Subscriber<Generation.Chunk> receiver)
            throws ApiException, StreamCutException {
        if (prompt.length == 0) {
            throw ApiException.invalid("prompt", "must not be empty");
        }
        if (prompt.length >= context) {
            throw ApiException.contextLengthExceeded(prompt.length, context);
        }
        Generation generation = decoder.open(intent, sampling, receiver);
        batcher.add(generation, prompt);
        return new Answer(generation, prompt.length);
    }

    /** Refuses now what would otherwise run out of memory under load. */
    private void checkMemory(Model model, int rows) {
        System.gc();
        Runtime heap = Runtime.getRuntime();
        double free = 0.8 * (heap.maxMemory() - heap.totalMemory() + heap.freeMemory());
        double needed = (double) rows * context * model.config().cacheBytesPerToken();
        if (needed > free) {
            throw new IllegalArgumentException(
                    "%d rows of %d tokens need %.0f MiB of KV cache, and %.0f MiB are free: lower --rows or --context"
                            .formatted(rows, context, needed / (1 << 20), free / (1 << 20)));
        }
    }

    /** Vector code is very slow until the JIT has compiled it, and the first client should not wait for that. */
    private static void warmUp(Model model) {
        KvCache cache = new KvCache(model.config(), 8);
        for (int position = 0; position < 8; position++) {
            model.logits(model.forward(List.of(new Model.Input(cache, position, 0))));
        }
    }

    String url() {
        return server.url();
    }

    @Override
    public void close() {
        server.close();
        batcher.close();
        decoder.close();
    }
}
