package dev.holdgate.langchain4j;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.holdgate.chat.StoreWrites;
import dev.holdgate.format.digest.Sha256;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.store.embedding.EmbeddingSearchRequest;
import dev.langchain4j.store.embedding.EmbeddingSearchResult;
import dev.langchain4j.store.embedding.EmbeddingStore;
import dev.langchain4j.store.embedding.filter.Filter;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An embedding store whose changes are acts. It is given copies, so what is stored is what was approved. */
record GovernedEmbeddingStore(EmbeddingStore<TextSegment> store, StoreWrites writes)
        implements EmbeddingStore<TextSegment>, Governed.Decorator {
    @Override
    public String add(Embedding embedding) {
        Entries entries = new Entries(null, List.of(embedding), null);
        return writes.perform(StoreWrites.WRITE, entries::describe, () -> store.add(entries.vectors.getFirst()));
    }

    @Override
    public void add(String id, Embedding embedding) {
        Entries entries = new Entries(List.of(id), List.of(embedding), null);
        writes.run(StoreWrites.WRITE, entries::describe, () -> store.add(id, entries.vectors.getFirst()));
    }

    @Override
    public String add(Embedding embedding, TextSegment segment) {
        Entries entries = new Entries(null, List.of(embedding), List.of(segment));
        return writes.perform(
                StoreWrites.WRITE,
                entries::describe,
                () -> store.add(
                        entries.vectors.getFirst(),
                        requireNonNull(entries.segments).getFirst()));
    }

    @Override
    public List<String> addAll(List<Embedding> embeddings) {
        Entries entries = new Entries(null, embeddings, null);
        return writes.perform(StoreWrites.WRITE, entries::describe, () -> store.addAll(entries.vectors));
    }

    @Override
    public List<String> addAll(List<Embedding> embeddings, @Nullable List<TextSegment> segments) {
        Entries entries = new Entries(null, embeddings, segments);
        return writes.perform(
                StoreWrites.WRITE, entries::describe, () -> store.addAll(entries.vectors, entries.segments));
    }

    @Override
    public void addAll(List<String> ids, List<Embedding> embeddings, @Nullable List<TextSegment> segments) {
        Entries entries = new Entries(ids, embeddings, segments);
        writes.run(
                StoreWrites.WRITE,
                entries::describe,
                () -> store.addAll(entries.ids, entries.vectors, entries.segments));
    }

    @Override
    public void remove(String id) {
        writes.run(StoreWrites.DELETE, () -> Map.of("ids", List.of(id), "rows", 1), () -> store.remove(id));
    }

    @Override
    public void removeAll(Collection<String> ids) {
        List<String> copy = List.copyOf(ids);
        writes.run(StoreWrites.DELETE, () -> Map.of("ids", copy, "rows", copy.size()), () -> store.removeAll(copy));
    }

    @Override
    public void removeAll(Filter filter) {
        writes.run(StoreWrites.DELETE, () -> Map.of("filter", filter.toString()), () -> store.removeAll(filter));
    }

    @Override
    public void removeAll() {
        writes.run(StoreWrites.DELETE, Map::of, store::removeAll);
    }

    @Override
    public List<String> generateIds(int count) {
        return store.generateIds(count);
    }

    @Override
    public EmbeddingSearchResult<TextSegment> search(EmbeddingSearchRequest request) {
        return store.search(request);
    }

    @Override
    public CompletableFuture<EmbeddingSearchResult<TextSegment>> searchAsync(EmbeddingSearchRequest request) {
        return store.searchAsync(request);
    }

    private record Entries(
            @Nullable List<String> ids,
            List<Embedding> vectors,
            @Nullable List<TextSegment> segments) {
        Entries {
            ids = ids == null ? null : List.copyOf(ids);
            vectors = vectors.stream()
                    .map(each -> Embedding.from(each.vector().clone()))
                    .toList();
            segments = segments == null
                    ? null
                    : segments.stream()
                            .map(each -> TextSegment.from(
                                    each.text(), each.metadata().copy()))
                            .toList();
        }

        Map<String, ?> describe() {
            List<Map<String, Object>> texts = requireNonNullElse(segments, List.<TextSegment>of()).stream()
                    .map(Entries::describe)
                    .toList();
            return Map.of(
                    "ids",
                    requireNonNullElse(ids, List.of()),
                    "rows",
                    vectors.size(),
                    "segments",
                    texts,
                    "vectors",
                    vectors.stream().map(Entries::hash).toList());
        }

        private static Map<String, Object> describe(TextSegment segment) {
            Map<String, Object> metadata = new HashMap<>(segment.metadata().toMap());
            metadata.replaceAll((_, value) -> value instanceof Number ? value : value.toString());
            return Map.of("text", segment.text(), "metadata", metadata);
        }

        private static String hash(Embedding embedding) {
            ByteBuffer bytes = ByteBuffer.allocate(embedding.dimension() * Float.BYTES);
            bytes.asFloatBuffer().put(embedding.vector());
            return new Sha256().of(bytes.array(), bytes.capacity()).toString();
        }
    }
}
