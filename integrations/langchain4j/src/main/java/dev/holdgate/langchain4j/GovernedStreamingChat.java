package dev.holdgate.langchain4j;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.chat.ChatRequestOptions;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.response.ChatModelStreamingEvent;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.CompleteResponse;
import dev.langchain4j.model.chat.response.CompleteToolCall;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialThinking;
import dev.langchain4j.model.chat.response.PartialToolCall;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import mutiny.zero.BackpressureStrategy;
import mutiny.zero.Tube;
import mutiny.zero.TubeConfiguration;
import mutiny.zero.ZeroPublisher;
import org.jspecify.annotations.Nullable;

/**
 * A streaming chat model behind the gate. Its listeners are moved out here, where they see only what is released.
 *
 * @param tools governs the tools of any service that has this model, as the container's proxy for it would
 */
record GovernedStreamingChat(
        StreamingChatModel model,
        boolean hasDoChat,
        Egress egress,
        Intents intents,
        @Nullable Governed tools) implements StreamingChatModel, Governed.Decorator {
    static GovernedStreamingChat of(
            StreamingChatModel model, Egress egress, Intents intents, @Nullable Governed tools) {
        boolean hasDoChat = Listeners.hasDoChat(model, ChatRequest.class, StreamingChatResponseHandler.class);
        if (!hasDoChat) {
            Listeners.takeFrom(model, model.listeners());
        }
        return new GovernedStreamingChat(model, hasDoChat, egress, intents, tools);
    }

    private GovernedStreamingChat with(Intents own) {
        return new GovernedStreamingChat(model, hasDoChat, egress, own, tools);
    }

    @Override
    public void chat(ChatRequest request, ChatRequestOptions options, StreamingChatResponseHandler handler) {
        Intents own = intents.with(options);
        if (own.equals(intents)) {
            StreamingChatModel.super.chat(request, options, handler);
        } else {
            with(own).chat(request, options, handler);
        }
    }

    /** The intent is taken now, since any thread may subscribe. */
    @Override
    public Flow.Publisher<ChatModelStreamingEvent> chat(ChatRequest request) {
        return intents.given() == null ? with(intents.pinned()).chat(request) : StreamingChatModel.super.chat(request);
    }

    @Override
    public Flow.Publisher<String> chat(String question) {
        return intents.given() == null
                ? with(intents.pinned()).chat(question)
                : StreamingChatModel.super.chat(question);
    }

    @Override
    public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
        var _ = start(request, intents.current(), new ScreeningHandler(handler));
    }

    /** A handler knows no back-pressure. The buffer is bounded by what a stream may release. */
    @Override
    public Flow.Publisher<ChatModelStreamingEvent> doChat(ChatRequest request) {
        Intent intent = intents.current();
        TubeConfiguration buffered =
                new TubeConfiguration().withBackpressureStrategy(BackpressureStrategy.UNBOUNDED_BUFFER);
        return ZeroPublisher.create(buffered, tube -> {
            ScreeningHandler screen = new ScreeningHandler(new Events(tube));
            CompletableFuture<Boolean> started = start(request, intent, screen);
            Runnable cancel = () -> {
                screen.cancel();
                started.cancel(true);
            };
            tube.whenCancelled(cancel);
            if (tube.cancelled()) {
                cancel.run();
            }
        });
    }

    /** The caller's thread may be an event loop, so it waits neither for the decision nor for the log. */
    private CompletableFuture<Boolean> start(ChatRequest request, Intent intent, ScreeningHandler screen) {
        return intents.later(intent, () -> {
            screen.start(() -> new Reply(egress, intent, request, model.provider()), sent -> {
                if (hasDoChat && Listeners.any(listeners())) {
                    model.doChat(sent, screen);
                } else {
                    model.chat(sent, screen);
                }
            });
            return true;
        });
    }

    @Override
    public ChatRequestParameters defaultRequestParameters() {
        return model.defaultRequestParameters();
    }

    @Override
    public List<ChatModelListener> listeners() {
        return Listeners.of(model.listeners());
    }

    /** An AI service asks this at the start of each call, to learn whose intent it must take along. */
    @Override
    public ModelProvider provider() {
        intents.showUp();
        return model.provider();
    }

    @Override
    public Set<Capability> supportedCapabilities() {
        return model.supportedCapabilities();
    }

    private record Events(Tube<ChatModelStreamingEvent> tube) implements StreamingChatResponseHandler {
        @Override
        public void onPartialResponse(String text) {
            tube.send(new PartialResponse(text));
        }

        @Override
        public void onPartialThinking(PartialThinking thinking) {
            tube.send(thinking);
        }

        @Override
        public void onPartialToolCall(PartialToolCall call) {
            tube.send(call);
        }

        @Override
        public void onCompleteToolCall(CompleteToolCall call) {
            tube.send(call);
        }

        @Override
        public void onCompleteResponse(ChatResponse response) {
            tube.send(new CompleteResponse(response)).complete();
        }

        @Override
        public void onError(Throwable failure) {
            tube.fail(failure);
        }
    }
}
