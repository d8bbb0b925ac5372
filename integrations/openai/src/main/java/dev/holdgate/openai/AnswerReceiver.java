package dev.holdgate.openai;

import dev.holdgate.Generation;
import dev.holdgate.StreamCutException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Supplier;

/**
 * Carries a generation's chunks to its client. It asks for the next only once the socket has taken the last, and holds no
 * thread meanwhile. The status waits for the first text, so that a denial before then is a real one.
 */
final class AnswerReceiver implements Flow.Subscriber<Generation.Chunk> {
    private static final CompletableFuture<Void> NOTHING_TO_WRITE = CompletableFuture.allOf();

    private final Exchange exchange;
    private final AnswerFormat format;
    private final CompletableFuture<Answer> started = new CompletableFuture<>();
    private final CompletableFuture<Flow.Subscription> subscribed = new CompletableFuture<>();

    /** Flow's signals come one at a time, and each queues its work here. Only that work uses the format. */
    private CompletableFuture<?> queue = started;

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
        exchange.onShutdown(answer.generation()::close);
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
        var _ = enqueue(() -> write(chunk)).thenRun(() -> subscribed.join().request(1));
    }

    @Override
    public void onComplete() {
        var _ = enqueue(() -> {
            Generation generation = started.join().generation();
            String reason = generation.finishReason().orElseThrow() == Generation.FinishReason.STOP ? "stop" : "length";
            format.sendEnd(
                    exchange, new AnswerFormat.Ending(reason, started.join().promptTokens(), generation.tokenCount()));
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

    private CompletableFuture<Void> write(Generation.Chunk chunk) {
        format.add(format.choices.textField, chunk.text(), chunk.tokens());
        if (format.isFull()) {
            started.join().generation().finish();
        }
        return format.isStreamed() ? exchange.sendPart(Exchange.EVENTS, format.takeEvents()) : NOTHING_TO_WRITE;
    }

    private CompletableFuture<Void> fail(Throwable failure) {
        format.sendFailure(exchange, failure);
        return NOTHING_TO_WRITE;
    }
}
