package dev.holdgate.boot;

import dev.holdgate.Egress;
import dev.holdgate.langchain4j.Governed;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.service.tool.ToolProvider;
import dev.langchain4j.store.embedding.EmbeddingStore;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.function.SingletonSupplier;

/** Governs LangChain4j's beans. */
final class LangChain4jBeans implements Framework {
    private static final List<Class<?>> TYPES = List.of(
            ChatModel.class, StreamingChatModel.class, EmbeddingModel.class, EmbeddingStore.class, ToolProvider.class);
    private static final Pattern OUTPUT =
            Pattern.compile("dev\\.langchain4j\\.[a-z.]+(ChatResponse|AiMessage|EmbeddingResponse|Embedding)\\b");

    private final Set<Object> leftOut = weakSet();

    /** An AI service is governed in place, so nothing on it shows that it is. */
    private final Set<Object> services = weakSet();

    private final ConfigurableListableBeanFactory beans;
    private final Supplier<Governed> governed = SingletonSupplier.of(this::make);

    LangChain4jBeans(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    private static Set<Object> weakSet() {
        return Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    }

    Governed governed() {
        return governed.get();
    }

    private Governed make() {
        RequestIntents intents = beans.getBean(RequestIntents.class);
        List<String> tools =
                beans.getBean(HoldgateProperties.class).ungoverned().tools();
        intents.requireDestination();
        beans.getBean(ContextPropagation.class).enable();
        return Governed.by(beans.getBean(Egress.class), intents::hereUnlessInReactor)
                .preferring(intents::certain)
                .asDefault()
                .except(thing -> thing instanceof String tool ? tools.contains(tool) : leftOut.contains(thing));
    }

    @Override
    public void leaveOut(Object bean) {
        leftOut.add(bean);
    }

    @Override
    public boolean needsGoverning(Object bean) {
        return Governed.isService(bean)
                ? !services.contains(bean)
                : !(bean instanceof Governed.Decorator) && TYPES.stream().anyMatch(type -> type.isInstance(bean));
    }

    @Override
    public Object govern(String name, Object bean) {
        Governed by = governed();
        if (Governed.isService(bean)) {
            services.add(bean);
            return by.service(bean);
        }
        Map<Class<?>, Object> decorators = new LinkedHashMap<>();
        decorators.put(Governed.ContainerProxy.class, (Governed.ContainerProxy) () -> by);
        if (bean instanceof ChatModel model) {
            decorators.put(ChatModel.class, by.chat(model));
        }
        if (bean instanceof StreamingChatModel model) {
            decorators.put(StreamingChatModel.class, by.streamingChat(model));
        }
        if (bean instanceof EmbeddingModel model) {
            decorators.put(EmbeddingModel.class, by.embeddings(model));
        }
        if (bean instanceof EmbeddingStore<?> store) {
            decorators.put(EmbeddingStore.class, by.embeddingStore(ofSegments(name, store), name));
        }
        if (bean instanceof ToolProvider provider) {
            decorators.put(ToolProvider.class, by.toolProvider(provider));
        }
        return new BeanProxy(
                        name,
                        bean,
                        decorators,
                        method -> OUTPUT.matcher(method.getGenericReturnType().getTypeName())
                                .find())
                .create(Governed.ContainerProxy.class);
    }

    @SuppressWarnings("unchecked") // The bean's declared type is all that there is to check.
    private EmbeddingStore<TextSegment> ofSegments(String name, EmbeddingStore<?> store) {
        Class<?> stored = beans.containsBeanDefinition(name)
                ? beans.getMergedBeanDefinition(name)
                        .getResolvableType()
                        .as(EmbeddingStore.class)
                        .resolveGeneric(0)
                : null;
        if (stored != null && !stored.isAssignableFrom(TextSegment.class)) {
            throw new IllegalStateException("Holdgate can govern only a store of TextSegment, and the bean '" + name
                    + "' stores " + stored.getName() + ". Change that, or set holdgate.ungoverned.beans=" + name + ".");
        }
        return (EmbeddingStore<TextSegment>) store;
    }
}
