package dev.holdgate.openai;

import dev.holdgate.Intent;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A server with a real policy and the real decoder. Each key is its tenant's name. */
record Demo(Site site, ScriptedModel model, OpenAiServer server) implements AutoCloseable {
    static final String MODEL = "org/demo";

    private static final String POLICY = """
            destinations: {client: {type: caller}}
            rules:
              - name: hidden-paid
                effect: allow
                class: DATA_EXPORT
                to: client
                purpose: [chat, completion]
                model: org/demo
                labels: {tier: paid}
                logprobs: {top: 20}
                durability: process
                content:
                  - {detect: email, action: redact}
                  - {name: hidden-word, pattern: XYZZY, action: deny}
              - name: hidden-free
                effect: allow
                class: DATA_EXPORT
                to: client
                labels: {tier: free}
                durability: process
                budget: {tokens: 50, per: tenant, window: 1h}
            """;

    static Demo start(Path directory, UnaryOperator<OpenAiServer.Builder> changes) throws IOException {
        Site site = Site.open(directory, POLICY);
        ScriptedModel model = new ScriptedModel(site.egress());
        Map<String, Intent> keys = new HashMap<>();
        Map.of("acme", "paid", "hooli", "free", "initech", "free", "newco", "none")
                .forEach((tenant, tier) ->
                        keys.put(tenant, Intent.to("client").tenant(tenant).label("tier", tier)));
        OpenAiServer.Builder server = OpenAiServer.builder()
                .authenticator(Authenticator.ofKeys(keys))
                .model(MODEL)
                .ready(site.egress()::isReady)
                .chat((request, receiver) -> model.answer(
                        request.messages().getLast().content(), request.intent(), request.sampling(), receiver))
                .completions((request, receiver) ->
                        model.answer(request.prompt(), request.intent(), request.sampling(), receiver))
                .embeddings(Demo::lengths);
        return new Demo(site, model, changes.apply(server).start());
    }

    /** A text's vector is its length, and a tenth of that. */
    private static Embeddings lengths(EmbeddingRequest request) {
        ByteBuffer rows =
                ByteBuffer.allocate(request.texts().size() * 2 * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        request.texts().forEach(text -> rows.putFloat(text.length()).putFloat(text.length() / 10f));
        return new Embeddings(rows.flip(), request.texts().size());
    }

    @Override
    public void close() {
        server.close();
        model.close();
        site.close();
    }
}
