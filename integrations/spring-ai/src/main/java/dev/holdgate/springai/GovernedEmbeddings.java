package dev.holdgate.springai;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.chat.Embeddings;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.embedding.EmbeddingResponseMetadata;

/** An embedding model behind the gate. */
record GovernedEmbeddings(EmbeddingModel model, Egress egress, Intents intents)
        implements EmbeddingModel, Governed.Decorator {
    @Override
    public EmbeddingResponse call(EmbeddingRequest request) {
        Intent asked = intents.now(null).intent();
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
        return Embeddings.release(egress, intents.now(null).intent(), List.of(model.embed(document)))
                .getFirst();
    }

    @Override
    public @Nullable String getEmbeddingContent(Document document) {
        return model.getEmbeddingContent(document);
    }
}
