package dev.holdgate.openai;

import dev.holdgate.Generation;
import dev.holdgate.StreamCutException;
import dev.holdgate.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Supplier;

/**
 * Carries a generation's chunks to its client. It asks for the next only once the socket has taken the last, and holds no
 * thread meanwhile. The status waits for the first text, so that a denial before then is a real one.
 */
final class AnswerReceiver implements Flow.Subscriber<Generation.Chunk> {
    /** An answer that is not streamed is finished at either of these, since it is all kept in memory. */
    static final int MAX_WHOLE_CHARS = 1 << 20;

    static final int MAX_WHOLE_LOGPROBS = 100_000;

    private static final CompletableFuture<Void> NOTHING_TO_WRITE = CompletableFuture.allOf();

    private final Exchange exchange;
    private final AnswerFormat format;
    private final CompletableFuture<Answer> started = new CompletableFuture<>();
    private final CompletableFuture<Flow.Subscription> subscribed = new CompletableFuture<>();

    /** Flow's signals come one at a time, and each queues its work here. The fields below belong to that work. */
    private CompletableFuture<?> queue = started;

    private final StringBuilder text = new StringBuilder();
    private final List<Token> tokens = new ArrayList<>();
    private int logprobCount;
    private boolean streaming;

    AnswerReceiver(Exchange exchange, AnswerFormat format) {
        this.exchange = exchange;
        this.format = format;
    }

    /** Calls the handler. However the exchange then ends, the generation ends with it. */
    <R> void start(GenerationHandler<R> handler, R request) throws ApiException, StreamCutException {
        exchange.onEnd(() -> {
            var _ = subscribed.thenAccept(Flow.Subscription::cancel);
        });
        Answer answer = handler.answer(request, this);
        exchange.onEnd(answer.generation()::close);
        exchange.watchForDisconnect();
        started.complete(answer);
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        if (subscribed.complete(subscription)) {
            var _ = started.thenRun(() -> subscription.request(1));
        } else {
            subscription.cancel();
        }
    }

    @Override
    public void onNext(Generation.Chunk chunk) {
        var _ = enqueue(() -> format.isStreamed() ? stream(chunk) : keep(chunk))
                .thenRun(() -> subscribed.join().request(1));
    }

    @Override
    public void onComplete() {
        var _ = enqueue(() -> {
            if (format.isStreamed()) {
                exchange.sendLastEvents(opening() + format.ending(started.join()));
            } else {
                exchange.send(format.whole(text.toString(), tokens, started.join()));
            }
            return NOTHING_TO_WRITE;
        });
    }

    @Override
    public void onError(Throwable failure) {
        var _ = enqueue(() -> fail(failure));
    }

    private CompletableFuture<?> enqueue(Supplier<CompletableFuture<Void>> work) {
        queue = queue.thenCompose(_ -> {
            try {
                return exchange.isOpen() ? work.get() : NOTHING_TO_WRITE;
            } catch (RuntimeException | Error failure) {
                // Jetty throws if the client leaves just as a write begins.
                return exchange.isOpen() ? fail(failure) : NOTHING_TO_WRITE;
            }
        });
        return queue;
    }

    private CompletableFuture<Void> stream(Generation.Chunk chunk) {
        List<Token> shown = format.shown(chunk);
        if (chunk.text().isEmpty() && shown.isEmpty()) {
            return NOTHING_TO_WRITE;
        }
        String events = opening() + format.piece(chunk.text(), shown);
        streaming = true;
        return exchange.sendEvents(events);
    }

    private String opening() {
        return streaming ? "" : format.opening();
    }

    private CompletableFuture<Void> keep(Generation.Chunk chunk) {
        text.append(chunk.text());
        for (Token token : format.shown(chunk)) {
            tokens.add(token);
            logprobCount += 1 + token.alternatives().size();
        }
        if (text.length() >= MAX_WHOLE_CHARS || logprobCount >= MAX_WHOLE_LOGPROBS) {
            started.join().generation().finish();
        }
        return NOTHING_TO_WRITE;
    }

    /** A stream that is cut has no finish reason and no {@code [DONE]}, and OpenAI's clients raise its last event. */
    private CompletableFuture<Void> fail(Throwable failure) {
        ApiException error = ApiException.of(failure, exchange.id());
        if (streaming) {
            exchange.sendLastEvents(AnswerFormat.event(error.body()));
        } else {
            exchange.send(error);
        }
        return NOTHING_TO_WRITE;
    }
}
