package dev.holdgate.langchain4j;

import static dev.langchain4j.internal.Utils.isNullOrEmpty;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.chat.Embeddings;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.message.ContentType;
import dev.langchain4j.internal.ObservabilityListeners;
import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.listener.EmbeddingModelListener;
import dev.langchain4j.model.embedding.request.EmbeddingParameter;
import dev.langchain4j.model.embedding.request.EmbeddingRequest;
import dev.langchain4j.model.embedding.request.EmbeddingRequestParameters;
import dev.langchain4j.model.embedding.response.EmbeddingResponse;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** An embedding model behind the gate. Its listeners are moved out here, where they see only what is released. */
record GovernedEmbeddings(EmbeddingModel model, Egress egress, Intents intents)
        implements EmbeddingModel, Governed.Decorator {
    @Override
    public EmbeddingResponse doEmbed(EmbeddingRequest request) {
        Intent intent = intents.current();
        Embeddings.check(egress, intent);
        return release(hasListeners() ? model.doEmbed(request) : model.embed(request), intent);
    }

    @Override
    public CompletableFuture<EmbeddingResponse> doEmbedAsync(EmbeddingRequest request) {
        Intent intent = intents.current();
        return intents.later(intent, () -> {
            Embeddings.check(egress, intent);
            return release(
                    Later.await(hasListeners() ? model.doEmbedAsync(request) : model.embedAsync(request)), intent);
        });
    }

    private boolean hasListeners() {
        return !isNullOrEmpty(ObservabilityListeners.embedding(listeners()));
    }

    private EmbeddingResponse release(EmbeddingResponse exact, Intent asked) {
        List<float[]> vectors = Embeddings.release(
                egress,
                asked,
                exact.embeddings().stream().map(Embedding::vector).toList());
        return EmbeddingResponse.builder()
                .embeddings(vectors.stream().map(Embedding::from).toList())
                .modelName(exact.modelName())
                .tokenUsage(exact.tokenUsage())
                .build();
    }

    @Override
    public List<EmbeddingModelListener> listeners() {
        return model.listeners();
    }

    @Override
    public ModelProvider provider() {
        return model.provider();
    }

    @Override
    public EmbeddingRequestParameters defaultRequestParameters() {
        return model.defaultRequestParameters();
    }

    @Override
    public Set<EmbeddingParameter<?>> supportedParameters() {
        return model.supportedParameters();
    }

    @Override
    public Set<ContentType> supportedContentTypes() {
        return model.supportedContentTypes();
    }

    @Override
    public String modelName() {
        return model.modelName();
    }
}
