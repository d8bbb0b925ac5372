package dev.holdgate.langchain4j;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.langchain4j.exception.ContentFilteredException;
import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.ChatRequestOptions;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.response.ChatResponse;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A chat model behind the gate. Its listeners are moved out here, where they see only what is released.
 *
 * @param tools governs the tools of any service that has this model, as the container's proxy for it would
 */
record GovernedChat(
        ChatModel model,
        boolean hasDoChat,
        Egress egress,
        Intents intents,
        @Nullable Governed tools) implements ChatModel, Governed.Decorator {
    static GovernedChat of(ChatModel model, Egress egress, Intents intents, @Nullable Governed tools) {
        boolean hasDoChat = Listeners.hasDoChat(model, ChatRequest.class);
        if (!hasDoChat) {
            Listeners.takeFrom(model, model.listeners());
        }
        return new GovernedChat(model, hasDoChat, egress, intents, tools);
    }

    @Override
    public ChatResponse chat(ChatRequest request, ChatRequestOptions options) {
        Intents own = intents.with(options);
        return own.equals(intents)
                ? ChatModel.super.chat(request, options)
                : new GovernedChat(model, hasDoChat, egress, own, tools).chat(request, options);
    }

    @Override
    public CompletableFuture<ChatResponse> chatAsync(ChatRequest request, ChatRequestOptions options) {
        Intents own = intents.with(options);
        return own.equals(intents)
                ? ChatModel.super.chatAsync(request, options)
                : new GovernedChat(model, hasDoChat, egress, own, tools).chatAsync(request, options);
    }

    @Override
    public ChatResponse doChat(ChatRequest request) {
        return answer(request, intents.current(), sent -> goesRound() ? model.doChat(sent) : model.chat(sent));
    }

    @Override
    public CompletableFuture<ChatResponse> doChatAsync(ChatRequest request) {
        Intent intent = intents.current();
        return intents.later(
                intent,
                () -> answer(
                        request,
                        intent,
                        sent -> Later.await(goesRound() ? model.doChatAsync(sent) : model.chatAsync(sent))));
    }

    private boolean goesRound() {
        return hasDoChat && Listeners.any(listeners());
    }

    private ChatResponse answer(ChatRequest request, Intent intent, Function<ChatRequest, ChatResponse> ask) {
        try (Reply reply = new Reply(egress, intent, request, model.provider())) {
            ChatResponse raw;
            try {
                raw = ask.apply(reply.request);
            } catch (ContentFilteredException refusal) {
                throw reply.refuse(refusal);
            } catch (RuntimeException failure) {
                if (!(failure instanceof CancellationException)) {
                    reply.fail(failure);
                }
                throw failure;
            }
            return reply.complete(raw);
        }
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
}
