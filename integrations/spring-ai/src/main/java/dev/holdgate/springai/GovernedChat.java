package dev.holdgate.springai;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A chat model behind the gate. */
record GovernedChat(ChatModel model, Egress egress, Intents intents) implements ChatModel, Governed.Decorator {
    private static final String DISCARD_HOOK = "reactor.onDiscard.local";

    @Override
    public ChatResponse call(Prompt prompt) {
        try (Reply reply =
                new Reply(egress, intents.now(Intents.inToolContext(prompt)).intent())) {
            return reply.whole(model.call(prompt));
        }
    }

    /** The gate may wait, so all of its work is kept off the model's threads and the subscriber's. */
    @Override
    public Flux<ChatResponse> stream(Prompt prompt) {
        return intents.caller()
                .intentOfStream(Intents.inToolContext(prompt))
                .flatMapMany(carried -> stream(prompt, carried.intent()));
    }

    private Flux<ChatResponse> stream(Prompt prompt, Intent asked) {
        return Flux.usingWhen(
                Mono.fromSupplier(() -> new Reply(egress, asked)),
                reply -> model.stream(prompt)
                        .publishOn(Schedulers.boundedElastic())
                        .map(reply::next)
                        // Reactor would otherwise hand raw chunks to the error and discard hooks of the subscriber.
                        .contextWrite(hooks -> hooks.delete(DISCARD_HOOK))
                        .onErrorStop()
                        .concatWith(blocking(Mono.fromSupplier(reply::rest))),
                reply -> blocking(Mono.fromRunnable(reply::close)));
    }

    private static <T> Mono<T> blocking(Mono<T> work) {
        return work.subscribeOn(Schedulers.boundedElastic());
    }

    @Override
    public ChatOptions getOptions() {
        return model.getOptions();
    }
}
