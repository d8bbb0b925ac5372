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
record GovernedEmbeddings(EmbeddingModel model, Egress egress, Intents intents, AtomicInteger width)
        implements EmbeddingModel, Governed.Decorator {
    GovernedEmbeddings(EmbeddingModel model, Egress egress, Intents intents) {
        this(model, egress, intents, new AtomicInteger());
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

    /** A store asks this for each of its operations, and finding it out costs a call to the provider. */
    @Override
    public int dimensions() {
        if (width.get() == 0) {
            width.set(measureWidth());
        }
        return width.get();
    }

    /** The policy may shorten the vectors. But a store asks as it starts, when there may be no tenant to allow. */
    private int measureWidth() {
        try {
            return EmbeddingModel.super.dimensions();
        } catch (NotReleasedException _) {
            return model.dimensions();
        }
    }

    @Override
    public @Nullable String getEmbeddingContent(Document document) {
        return model.getEmbeddingContent(document);
    }
}
