package dev.holdgate.boot;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.Egress;
import dev.holdgate.springai.Governed;
import dev.holdgate.springai.GovernedChatClient;
import dev.holdgate.springai.GovernedVectorStore;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.StreamingChatModel;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.model.tool.ToolCallingManager;
import org.springframework.ai.model.tool.ToolExecutionResult;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.resolution.ToolCallbackResolver;
import org.springframework.ai.vectorstore.VectorStore;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import reactor.core.publisher.Flux;

/** Governs Spring AI's beans. */
final class SpringAiBeans implements Framework {
    private static final boolean HAS_CLIENTS = isPresent("org.springframework.ai.chat.client.ChatClient");
    private static final boolean HAS_STORES = isPresent("org.springframework.ai.vectorstore.VectorStore");
    private static final List<Class<?>> TYPES = List.of(
            StreamingChatModel.class,
            EmbeddingModel.class,
            ToolCallback.class,
            ToolCallbackProvider.class,
            ToolCallbackResolver.class,
            ToolCallingManager.class);
    private static final Pattern OUTPUT = Pattern.compile(
            "org\\.springframework\\.ai\\.[a-z.]+(ChatResponse|Generation|AssistantMessage|EmbeddingResponse|Embedding)\\b|float\\[]");

    private final List<Object> leftOut = new CopyOnWriteArrayList<>();
    private final Supplier<Governed> governed;

    SpringAiBeans(BeanFactory beans) {
        governed = SingletonSupplier.of(() -> governed(beans));
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, SpringAiBeans.class.getClassLoader());
    }

    Governed governed() {
        return governed.get();
    }

    private Governed governed(BeanFactory beans) {
        RequestIntents intents = beans.getBean(RequestIntents.class);
        List<String> tools =
                beans.getBean(HoldgateProperties.class).ungoverned().tools();
        intents.requireDestination();
        beans.getBean(ContextPropagation.class).enable();
        return Governed.by(
                        beans.getBean(Egress.class),
                        intents::here,
                        beans.getBean(ReactiveIntents.class).ofStream())
                .preferring(intents::certain)
                .asDefault()
                .exceptTools(tool -> tools.contains(tool.getToolDefinition().name()) || isLeftOut(tool));
    }

    private boolean isLeftOut(ToolCallback tool) {
        return leftOut.stream().anyMatch(bean -> switch (bean) {
            case ToolCallbackProvider provider ->
                List.of(provider.getToolCallbacks()).contains(tool);
            case List<?> tools -> tools.contains(tool);
            default -> bean.equals(tool);
        });
    }

    @Override
    public void leaveOut(Object bean) {
        if (bean instanceof ToolCallback || bean instanceof ToolCallbackProvider || bean instanceof List) {
            leftOut.add(bean);
        }
    }

    @Override
    public boolean needsGoverning(Object bean) {
        if (bean instanceof List<?> items) {
            return items.stream().allMatch(ToolCallback.class::isInstance)
                    && items.stream().anyMatch(tool -> needsGoverning(tool) && !isLeftOutByName(tool));
        }
        return !(bean instanceof Governed.Decorator)
                && (TYPES.stream().anyMatch(type -> type.isInstance(bean))
                        || (HAS_STORES && bean instanceof VectorStore)
                        || (HAS_CLIENTS && (bean instanceof ChatClient || bean instanceof ChatClient.Builder)));
    }

    private boolean isLeftOutByName(Object tool) {
        return tool.equals(governed().tool((ToolCallback) tool));
    }

    @Override
    public Object govern(String name, Object bean) {
        if (bean instanceof List<?> tools) {
            return tools.stream()
                    .map(ToolCallback.class::cast)
                    .map(governed()::tool)
                    .toList();
        } else if (HAS_CLIENTS && bean instanceof ChatClient client) {
            return GovernedChatClient.requestsOf(governed(), client);
        } else if (HAS_CLIENTS && bean instanceof ChatClient.Builder builder) {
            return GovernedChatClient.requestsOf(governed(), builder);
        }
        return new BeanProxy(name, bean, decorators(name, bean), SpringAiBeans::getsRound)
                .create(Governed.Decorator.class);
    }

    /** Spring AI makes a resolver and a manager even where there is no tool, so those two need no destination yet. */
    private Map<Class<?>, Object> decorators(String name, Object bean) {
        Map<Class<?>, Object> decorators = new LinkedHashMap<>();
        if (bean instanceof ChatModel model) {
            decorators.put(ChatModel.class, governed().chatForAnyClient(model));
        } else if (bean instanceof StreamingChatModel model) {
            decorators.put(StreamingChatModel.class, governed().chat(new OnlyStreaming(model)));
        }
        if (bean instanceof EmbeddingModel model) {
            decorators.put(EmbeddingModel.class, governed().embeddings(model));
        }
        if (HAS_STORES && bean instanceof VectorStore store) {
            decorators.put(VectorStore.class, GovernedVectorStore.of(governed(), store, name));
        }
        if (bean instanceof ToolCallback tool) {
            decorators.put(ToolCallback.class, governed().tool(tool));
        }
        if (bean instanceof ToolCallbackProvider provider) {
            decorators.put(ToolCallbackProvider.class, governed().toolProvider(provider));
        }
        if (bean instanceof ToolCallbackResolver resolver) {
            decorators.put(ToolCallbackResolver.class, (ToolCallbackResolver)
                    tool -> Optional.ofNullable(resolver.resolve(tool))
                            .map(governed()::tool)
                            .orElse(null));
        }
        if (bean instanceof ToolCallingManager manager) {
            decorators.put(ToolCallingManager.class, new GoverningManager(manager, governed));
        }
        return decorators;
    }

    private static boolean getsRound(Method method) {
        return OUTPUT.matcher(method.getGenericReturnType().getTypeName()).find()
                || Stream.of("doAdd", "doDelete").anyMatch(method.getName()::equals);
    }

    private record OnlyStreaming(StreamingChatModel model) implements ChatModel {
        @Override
        public ChatResponse call(Prompt prompt) {
            throw new UnsupportedOperationException("the model only streams");
        }

        @Override
        public Flux<ChatResponse> stream(Prompt prompt) {
            return model.stream(prompt);
        }
    }

    /** Covers an application that runs the tool loop itself, and the tools that an advisor adds inside the loop. */
    private record GoverningManager(ToolCallingManager manager, Supplier<Governed> by) implements ToolCallingManager {
        @Override
        public List<ToolDefinition> resolveToolDefinitions(ToolCallingChatOptions options) {
            return manager.resolveToolDefinitions(options);
        }

        @Override
        public ToolExecutionResult executeToolCalls(Prompt prompt, ChatResponse response) {
            if (!(prompt.getOptions() instanceof ToolCallingChatOptions options)) {
                return manager.executeToolCalls(prompt, response);
            }
            List<ToolCallback> tools = requireNonNullElse(options.getToolCallbacks(), List.of());
            ToolCallingChatOptions governed = options.mutate()
                    .toolCallbacks(tools.stream().map(by.get()::tool).toList())
                    .build();
            return manager.executeToolCalls(new Prompt(prompt.getInstructions(), governed), response);
        }
    }
}
