package dev.holdgate.springai;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.holdgate.Intent;
import dev.holdgate.chat.GovernedByDefault;
import dev.holdgate.chat.StoreWrites;
import dev.holdgate.springai.Intents.Carried;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.springframework.ai.content.Media;
import org.springframework.ai.document.Document;
import org.springframework.ai.vectorstore.SearchRequest;
import org.springframework.ai.vectorstore.VectorStore;
import org.springframework.ai.vectorstore.filter.Filter;

/**
 * A vector store whose changes are {@code MEMORY_WRITE} acts, with the name of the store's class as their address. A denial is
 * thrown. A search is no act, and what is done through the store's native client is not governed.
 */
public final class GovernedVectorStore implements VectorStore, Governed.Decorator {
    private final Governed governed;
    private final VectorStore store;
    private final String destination;

    private GovernedVectorStore(Governed governed, VectorStore store, String destination) {
        this.governed = requireNonNull(governed, "governed");
        this.store = store;
        this.destination = Intent.to(destination).destination();
    }

    /**
     * Decorates a store, unless it is governed already.
     *
     * @param destination takes the place of the intent's. The policy declares it with the type {@code store}.
     */
    public static VectorStore of(Governed governed, VectorStore store, String destination) {
        VectorStore own = GovernedByDefault.unwrap(requireNonNull(store, "store"));
        return own instanceof Governed.Decorator ? own : new GovernedVectorStore(governed, own, destination);
    }

    /** The store is given copies, so that what it stores is what was approved. */
    @Override
    public void add(List<Document> documents) {
        List<Document> copies =
                documents.stream().map(GovernedVectorStore::copy).toList();
        change(
                StoreWrites.WRITE,
                () -> Map.of(
                        "rows", copies.size(),
                        "ids", copies.stream().map(Document::getId).toList(),
                        "documents",
                                copies.stream()
                                        .map(GovernedVectorStore::describe)
                                        .toList()),
                () -> store.add(copies));
    }

    private static Document copy(Document document) {
        Document copy = document.mutate()
                .metadata(new HashMap<>(document.getMetadata()))
                .build();
        copy.setContentFormatter(document.getContentFormatter());
        return copy;
    }

    private static Map<String, Object> describe(Document document) {
        Map<String, Object> metadata = new HashMap<>(document.getMetadata());
        metadata.replaceAll((_, value) -> plain(value));
        Map<String, Object> described =
                new HashMap<>(Map.of("text", requireNonNullElse(document.getText(), ""), "metadata", metadata));
        Media media = document.getMedia();
        if (media != null) {
            described.put("media", media.getMimeType().toString());
        }
        return described;
    }

    private static Object plain(Object value) {
        if (value instanceof List<?> items) {
            return items.stream().map(GovernedVectorStore::plain).toList();
        }
        return value instanceof Number || value instanceof Boolean ? value : String.valueOf(value);
    }

    @Override
    public void delete(List<String> ids) {
        List<String> copy = List.copyOf(ids);
        change(StoreWrites.DELETE, () -> Map.of("ids", copy, "rows", copy.size()), () -> store.delete(copy));
    }

    @Override
    public void delete(Filter.Expression filter) {
        change(StoreWrites.DELETE, () -> Map.of("filter", filter.toString()), () -> store.delete(filter));
    }

    /** The store's embedding model may be governed too, and then has the same request's intent. */
    private void change(String verb, Callable<Map<String, ?>> arguments, Runnable change) {
        Carried carried = governed.intents.now(null);
        Intent toStore = StoreWrites.redirected(carried.intent(), destination);
        var _ = new StoreWrites(governed.egress, () -> toStore, store)
                .perform(
                        verb,
                        arguments,
                        () -> carried.around(() -> {
                            change.run();
                            return true;
                        }));
    }

    @Override
    public List<Document> similaritySearch(SearchRequest request) {
        return store.similaritySearch(request);
    }

    @Override
    public String getName() {
        return store.getName();
    }

    @Override
    public <T> Optional<T> getNativeClient() {
        return store.getNativeClient();
    }
}
