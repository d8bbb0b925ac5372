package dev.holdgate.springai;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** A chat model behind the gate. */
record GovernedChat(ChatModel model, Egress egress, Intents intents) implements ChatModel, Governed.Decorator {
    private static final String DISCARD_HOOK = "reactor.onDiscard.local";

    /** The gate may wait as long as a review takes. On one of Reactor's few threads, that would hold up other requests. */
    private static final Scheduler WAITING = Schedulers.fromExecutor(task -> Thread.ofVirtual()
            .name("holdgate-spring-ai")
            .inheritInheritableThreadLocals(false)
            .start(task));

    GovernedChat {
        ModelObservations.hideOutputOf(model);
    }

    @Override
    public ChatResponse call(Prompt prompt) {
        Intents.Carried carried = intents.now(Intents.inToolContext(prompt));
        try (Reply reply = open(prompt, carried.intent())) {
            Prompt restored = forProvider(prompt, carried.intent());
            ChatResponse raw;
            try {
                raw = carried.around(() -> model.call(restored));
            } catch (RuntimeException failure) {
                reply.fail(failure);
                throw failure;
            }
            return reply.whole(raw);
        }
    }

    @Override
    public Flux<ChatResponse> stream(Prompt prompt) {
        return intents.caller()
                .intentOfStream(Intents.inToolContext(prompt))
                .flatMapMany(carried -> Flux.using(
                                () -> open(prompt, carried.intent()),
                                reply -> screened(reply, prompt, carried.intent()),
                                reply -> WAITING.schedule(reply::close))
                        .subscribeOn(WAITING, false));
    }

    /** An answer that is cut while the provider is silent stops listening to it, and then fails as it is ended. */
    private Flux<ChatResponse> screened(Reply reply, Prompt prompt, Intent intent) {
        Mono<Boolean> cut = Mono.create(sink -> reply.whenCut(() -> sink.success(true)));
        return Flux.defer(() -> model.stream(forProvider(prompt, intent)))
                // Gemini's client reads its whole stream on the thread that subscribes.
                .subscribeOn(WAITING)
                .takeUntilOther(cut.publishOn(WAITING))
                .publishOn(WAITING)
                .doOnError(reply::fail)
                .concatMap(chunk -> Flux.fromIterable(reply.next(chunk)))
                .concatWith(Flux.defer(() -> Flux.fromIterable(reply.rest())).subscribeOn(WAITING))
                // Reactor would otherwise hand raw chunks to the error and discard hooks of the subscriber.
                .contextWrite(hooks -> hooks.delete(DISCARD_HOOK))
                .onErrorStop();
    }

    private Reply open(Prompt prompt, Intent intent) {
        return new Reply(egress, intent, optionsOf(prompt));
    }

    private Prompt forProvider(Prompt prompt, Intent intent) {
        return new ModelObservations.GovernedPrompt(
                History.forProvider(prompt.getInstructions(), new Seals(egress, intent)), optionsOf(prompt));
    }

    private ChatOptions optionsOf(Prompt prompt) {
        return prompt.getOptions() == null ? model.getOptions() : prompt.getOptions();
    }

    @Override
    public ChatOptions getOptions() {
        return model.getOptions();
    }
}
