package dev.holdgate.springai;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.util.ReflectionUtils;
import reactor.core.publisher.Flux;

/**
 * A governed model that also governs the tools of a client that knows nothing of Holdgate, such as one from {@code
 * ChatClient.create}. Such a client runs tools itself, and shows them to the model only in the request's options. It builds
 * those from the model's own, on the application's thread, so that is where the tools and the intent are taken.
 *
 * @param bare gets the prompts that a governed model passes on, as a router does, since their answers are acts already
 */
record AnyClientChat(Governed governed, ChatModel model, ChatModel bare) implements ChatModel, Governed.Decorator {
    private static final String BUILDS_REQUESTS = "org.springframework.ai.chat.client.DefaultChatClientUtils";

    /** Enough to get past a few layers of proxies. */
    private static final int MAX_FRAMES = 32;

    @Override
    public ChatResponse call(Prompt prompt) {
        if (prompt instanceof ModelObservations.GovernedPrompt) {
            return bare.call(prompt);
        }
        if (Intents.inToolContext(prompt) instanceof Intents.Pending pending) {
            requireGovernedTools(prompt);
            pending.settle(pending.caller().intent(pending));
        }
        return model.call(prompt);
    }

    @Override
    public Flux<ChatResponse> stream(Prompt prompt) {
        if (prompt instanceof ModelObservations.GovernedPrompt) {
            return bare.stream(prompt);
        }
        if (!(Intents.inToolContext(prompt) instanceof Intents.Pending pending)) {
            return model.stream(prompt);
        }
        requireGovernedTools(prompt);
        return pending.caller()
                .intentOfStream(pending)
                .doOnNext(pending::settle)
                .thenMany(Flux.defer(() -> model.stream(prompt)));
    }

    private void requireGovernedTools(Prompt prompt) {
        for (ToolCallback tool : toolsOf((ToolCallingChatOptions) requireNonNull(prompt.getOptions()))) {
            if (!(tool instanceof Governed.Decorator) && governed.tool(tool) instanceof Governed.Decorator) {
                throw new IllegalStateException("An advisor has added the tool '"
                        + tool.getToolDefinition().name()
                        + "', which this ChatClient would run ungoverned. Make the client from the injected"
                        + " ChatClient.Builder, or with GovernedChatClient.");
            }
        }
    }

    /** Any other caller gets the real options, which it may cast, or keep for a later request. */
    @Override
    public ChatOptions getOptions() {
        ChatOptions options = model.getOptions();
        if (!(options instanceof ToolCallingChatOptions withTools) || !isAskedByClient()) {
            return options;
        }
        return proxy(
                ToolCallingChatOptions.class,
                withTools,
                (method, real) -> method.getName().equals("mutate") ? builder(withTools.mutate()) : real.get());
    }

    private static boolean isAskedByClient() {
        return StackWalker.getInstance()
                .walk(frames -> frames.limit(MAX_FRAMES)
                        .anyMatch(frame -> frame.getClassName().equals(BUILDS_REQUESTS)));
    }

    private ToolCallingChatOptions.Builder<?> builder(ToolCallingChatOptions.Builder<?> builder) {
        return proxy(ToolCallingChatOptions.Builder.class, builder, (method, real) -> {
            Object result = real.get();
            if (method.getName().equals("build")) {
                return governed((ToolCallingChatOptions) requireNonNull(result));
            }
            return result instanceof ToolCallingChatOptions.Builder<?> next ? builder(next) : result;
        });
    }

    private ToolCallingChatOptions governed(ToolCallingChatOptions options) {
        ToolCallingChatOptions.Builder<?> changed = options.mutate();
        if (!toolsOf(options).isEmpty()) {
            changed.toolCallbacks(toolsOf(options).stream().map(governed::tool).toList());
        }
        Object given = requireNonNullElse(options.getToolContext(), Map.<String, Object>of())
                .get(Governed.INTENT);
        changed.toolContext(Governed.INTENT, new Intents.Pending(governed.intents.caller(), given));
        return changed.build();
    }

    private static List<ToolCallback> toolsOf(ToolCallingChatOptions options) {
        return requireNonNullElse(options.getToolCallbacks(), List.of());
    }

    private static <T> T proxy(
            Class<T> type, Object target, BiFunction<Method, Supplier<@Nullable Object>, @Nullable Object> around) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (_, method, arguments) ->
                        around.apply(method, () -> ReflectionUtils.invokeMethod(method, target, arguments))));
    }
}
