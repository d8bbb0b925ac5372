package dev.holdgate.langchain4j;

import static dev.holdgate.testkit.ChatPolicy.SECRET;
import static java.util.stream.Collectors.joining;

import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.service.AiServiceStreamingEvent;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.service.tool.ToolService;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An application that talks to an AI service with memory and tools, and notes all that reaches it. */
final class Chat {
    final ChatMemory memory = MessageWindowChatMemory.withMaxMessages(100);
    final Shop shop = new Shop();

    /** What came before the end, each with its kind in front, such as {@code text It is}. */
    final List<String> events = new CopyOnWriteArrayList<>();

    /** The parts of tool calls, which a governed model does not give as a bare one does. */
    final List<String> partialCalls = new CopyOnWriteArrayList<>();

    final Assistant assistant;

    /** The kinds of method that an AI service can have. */
    enum Way {
        BLOCKING,
        TOKEN_STREAM,
        FUTURE,
        PUBLISHER
    }

    enum Role {
        USER,
        ADMIN
    }

    record Order(String item, int count) {}

    interface Assistant {
        Result<String> ask(@dev.langchain4j.service.UserMessage String question, InvocationParameters parameters);

        TokenStream stream(@dev.langchain4j.service.UserMessage String question, InvocationParameters parameters);

        CompletableFuture<Result<String>> askLater(
                @dev.langchain4j.service.UserMessage String question, InvocationParameters parameters);

        Flow.Publisher<AiServiceStreamingEvent> publish(
                @dev.langchain4j.service.UserMessage String question, InvocationParameters parameters);

        Order order(String question);
    }

    static class Shop {
        final List<String> done = new CopyOnWriteArrayList<>();

        @Tool
        String refund(@P(name = "amount") int amount, @P(name = "note") String note) {
            done.add("refund " + amount + " " + note);
            if (note.equals("fail")) {
                throw new IllegalStateException("no account " + SECRET);
            }
            return note.equals("quote") ? "refunded to " + SECRET : note;
        }

        @Tool
        String now() {
            done.add("now");
            return "noon";
        }

        @Tool
        void grant(@P(name = "role") Role role) {
            done.add("grant " + role);
        }
    }

    /** @param governed null for a bare service */
    Chat(Client.Models bare, @Nullable Governed governed) {
        Client.Models models = governed == null ? bare : bare.behind(governed);
        assistant = AiServices.builder(Assistant.class)
                .chatModel(models.whole())
                .streamingChatModel(models.streaming())
                .tools(governed == null ? ToolService.findTools(shop) : governed.tools(shop))
                .chatMemory(memory)
                .build();
    }

    ChatResponse ask(Way way) {
        return start(assistant, way, "Well?", new InvocationParameters()).join();
    }

    CompletableFuture<ChatResponse> start(Assistant service, Way way, String question, InvocationParameters given) {
        return switch (way) {
            case BLOCKING -> CompletableFuture.completedFuture(last(service.ask(question, given)));
            case FUTURE -> service.askLater(question, given).thenApply(this::last);
            case TOKEN_STREAM -> follow(service.stream(question, given));
            case PUBLISHER -> follow(service.publish(question, given));
        };
    }

    private ChatResponse last(Result<String> result) {
        result.intermediateResponses().forEach(each -> events.add("turn " + shown(each)));
        return result.finalResponse();
    }

    CompletableFuture<ChatResponse> follow(TokenStream stream) {
        CompletableFuture<ChatResponse> done = new CompletableFuture<>();
        stream.onPartialResponse(text -> events.add("text " + text))
                .onPartialThinking(thinking -> events.add("thinking " + thinking.text()))
                .onPartialToolCall(call -> partialCalls.add(call.partialArguments()))
                .onUnmappedRawEvent(event -> partialCalls.add(event.toString()))
                .onIntermediateResponse(response -> events.add("turn " + shown(response)))
                .onToolExecuted(execution -> events.add("result " + execution.result()))
                .onCompleteResponse(done::complete)
                .onError(done::completeExceptionally)
                .start();
        return done;
    }

    CompletableFuture<ChatResponse> follow(Flow.Publisher<AiServiceStreamingEvent> publisher) {
        AtomicReference<ChatResponse> last = new AtomicReference<>();
        return each(publisher, event -> {
                    switch (event) {
                        case AiServiceStreamingEvent.PartialResponseEvent text ->
                            events.add("text " + text.partialResponse().text());
                        case AiServiceStreamingEvent.PartialThinkingEvent thinking ->
                            events.add("thinking " + thinking.partialThinking().text());
                        case AiServiceStreamingEvent.CompleteToolCallEvent call ->
                            events.add("call " + call.completeToolCall());
                        case AiServiceStreamingEvent.FinalResponseEvent end -> last.set(end.chatResponse());
                        default -> partialCalls.add(event.toString());
                    }
                })
                .thenApply(_ -> last.get());
    }

    static <T> CompletableFuture<Boolean> each(Flow.Publisher<T> publisher, Consumer<T> action) {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        publisher.subscribe(new Flow.Subscriber<T>() {
            @Override
            public void onSubscribe(Flow.Subscription subscription) {
                var _ = done.whenComplete((_, _) -> subscription.cancel());
                subscription.request(Long.MAX_VALUE);
            }

            @Override
            public void onNext(T item) {
                action.accept(item);
            }

            @Override
            public void onError(Throwable failure) {
                done.completeExceptionally(failure);
            }

            @Override
            public void onComplete() {
                done.complete(true);
            }
        });
        return done;
    }

    /** Returns a handler that keeps only the end. */
    static StreamingChatResponseHandler into(CompletableFuture<ChatResponse> done) {
        return new StreamingChatResponseHandler() {
            @Override
            public void onCompleteResponse(ChatResponse response) {
                done.complete(response);
            }

            @Override
            public void onError(Throwable failure) {
                done.completeExceptionally(failure);
            }
        };
    }

    /** Returns all the pieces of one kind as one text. */
    String streamed(String kind) {
        return events.stream()
                .filter(event -> event.startsWith(kind + " "))
                .map(event -> event.substring(kind.length() + 1))
                .collect(joining());
    }

    /** Returns what of a response is the same whether or not it is governed. */
    static List<?> shown(ChatResponse response) {
        return Arrays.asList(
                response.aiMessage().toBuilder().attributes(Map.of()).build(),
                response.metadata().getClass(),
                response.id(),
                response.modelName(),
                response.tokenUsage(),
                response.finishReason());
    }
}
