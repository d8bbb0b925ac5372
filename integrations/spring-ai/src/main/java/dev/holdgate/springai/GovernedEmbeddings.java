package dev.holdgate.springai;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.chat.Embeddings;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.embedding.EmbeddingResponseMetadata;

/** An embedding model behind the gate. */
record GovernedEmbeddings(
        EmbeddingModel model, Egress egress, Intents intents, AtomicInteger width, AtomicInteger exactWidth)
        implements EmbeddingModel, Governed.Decorator {
    GovernedEmbeddings(EmbeddingModel model, Egress egress, Intents intents) {
        this(model, egress, intents, new AtomicInteger(), new AtomicInteger());
    }

    @Override
    public EmbeddingResponse call(EmbeddingRequest request) {
        Intent asked = intents.now(null).intent();
        Embeddings.check(egress, asked);
        EmbeddingResponse exact = model.call(request);
        List<Embedding> results = exact.getResults();
        List<float[]> vectors = Embeddings.release(
                egress, asked, results.stream().map(Embedding::getOutput).toList());
        return new EmbeddingResponse(
                IntStream.range(0, vectors.size())
                        .mapToObj(i ->
                                new Embedding(vectors.get(i), results.get(i).getIndex()))
                        .toList(),
                new EmbeddingResponseMetadata(
                        exact.getMetadata().getModel(), exact.getMetadata().getUsage()));
    }

    @Override
    public float[] embed(Document document) {
        Intent asked = intents.now(null).intent();
        Embeddings.check(egress, asked);
        return Embeddings.release(egress, asked, List.of(model.embed(document))).getFirst();
    }

    /** The policy may shorten the vectors, so this measures released ones. It does so once, since a store asks for each operation. */
    @Override
    public int dimensions() {
        if (width.get() == 0) {
            boolean hasTenant = intents.now(null).intent().tenant().isPresent();
            try {
                width.set(EmbeddingModel.super.dimensions());
            } catch (NotReleasedException denied) {
                if (hasTenant) {
                    throw denied;
                }
                return widthForNoTenant();
            }
        }
        return width.get();
    }

    /** A store asks as it starts, to make its table, when there is no tenant to allow. */
    private int widthForNoTenant() {
        if (exactWidth.get() == 0) {
            exactWidth.set(model.dimensions());
        }
        return exactWidth.get();
    }

    @Override
    public @Nullable String getEmbeddingContent(Document document) {
        return model.getEmbeddingContent(document);
    }
}
