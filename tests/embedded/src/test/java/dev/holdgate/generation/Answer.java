package dev.holdgate.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Generation;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.StreamCutException;
import dev.holdgate.Token;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import java.util.stream.Collectors;

/** What one client has received. */
class Answer implements Flow.Subscriber<Generation.Chunk> {
    final List<Generation.Chunk> chunks = new CopyOnWriteArrayList<>();
    final CompletableFuture<Optional<Throwable>> ended = new CompletableFuture<>();
    private final long demand;
    volatile Flow.Subscription subscription;

    Answer() {
        this(Long.MAX_VALUE);
    }

    Answer(long demand) {
        this.demand = demand;
    }

    String text() {
        return chunks.stream().map(Generation.Chunk::text).collect(Collectors.joining());
    }

    List<Token> tokens() {
        return chunks.stream().flatMap(chunk -> chunk.tokens().stream()).toList();
    }

    /** Waits for a clean end, and returns the text. */
    String whole() {
        assertThat(ended.join()).isEmpty();
        return text();
    }

    /** Waits for the answer to be cut short, and returns why. */
    Denied cut() {
        return ((StreamCutException) ended.join().orElseThrow()).denial();
    }

    @Override
    public void onSubscribe(Flow.Subscription offered) {
        subscription = offered;
        if (demand > 0) {
            offered.request(demand);
        }
    }

    @Override
    public void onNext(Generation.Chunk chunk) {
        chunks.add(chunk);
    }

    @Override
    public void onError(Throwable failure) {
        ended.complete(Optional.of(failure));
    }

    @Override
    public void onComplete() {
        ended.complete(Optional.empty());
    }
}
