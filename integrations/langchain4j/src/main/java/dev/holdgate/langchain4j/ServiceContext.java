package dev.holdgate.langchain4j;

import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.observability.api.listener.AiServiceStartedListener;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.spi.ServiceHelper;
import dev.langchain4j.spi.services.CompletableFutureAdapter;
import dev.langchain4j.spi.services.PublisherAdapter;
import dev.langchain4j.spi.services.TokenStreamAdapter;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The settings of an AI service. It notes each {@link ServiceCall}, and changes nothing for a service that is not governed. */
final class ServiceContext extends AiServiceContext {
    private static final Collection<TokenStreamAdapter> STREAMS = ServiceHelper.loadFactories(TokenStreamAdapter.class);
    private static final Collection<PublisherAdapter> PUBLISHERS = ServiceHelper.loadFactories(PublisherAdapter.class);
    private static final Collection<CompletableFutureAdapter> FUTURES =
            ServiceHelper.loadFactories(CompletableFutureAdapter.class);

    private final ServiceTools tools = new ServiceTools();

    ServiceContext(Class<?> service) {
        super(service);
        toolService = tools;
        AiServiceStartedListener again = event -> ServiceCall.beginAgain(event.invocationContext());
        eventListenerRegistrar.register(again);
    }

    /** Finds the settings behind a service. LangChain4j's proxy has no accessor for them. */
    static Optional<ServiceContext> of(Object service) {
        return Optional.of(service)
                .filter(proxy -> Proxy.isProxyClass(proxy.getClass()))
                .map(Proxy::getInvocationHandler)
                .flatMap(handler -> member(handler, handler.getClass(), AiServices.class))
                .flatMap(builder -> member(builder, AiServices.class, AiServiceContext.class))
                .filter(ServiceContext.class::isInstance)
                .map(ServiceContext.class::cast)
                .filter(context -> context.tools.equals(context.toolService));
    }

    private static Optional<Object> member(Object holder, Class<?> declaring, Class<?> type) {
        try {
            for (Field field : declaring.getDeclaredFields()) {
                if (type.isAssignableFrom(field.getType()) && field.trySetAccessible()) {
                    return Optional.ofNullable(field.get(holder));
                }
            }
            return Optional.empty();
        } catch (IllegalAccessException e) {
            throw new LinkageError("an accessible field cannot be read", e);
        }
    }

    synchronized void governBy(Governed governed) {
        if (chatModel != null) {
            chatModel = governed.chat(chatModel);
        }
        if (streamingChatModel != null) {
            streamingChatModel = governed.streamingChat(streamingChatModel);
        }
        tools.governBy(governed);
    }

    /**
     * Each call asks this first. The transformer of system messages is the only callback that gets the invocation on the
     * caller's thread, whatever the method returns. It is wrapped this late because the builder may still replace it.
     */
    @Override
    public synchronized boolean hasChatMemory() {
        if (!(systemMessageTransformer instanceof Beginning)) {
            systemMessageTransformer = new Beginning(this, systemMessageTransformer);
            for (Object model : new Object[] {chatModel, streamingChatModel}) {
                Governed governed = switch (model) {
                    case Governed.ContainerProxy proxy -> proxy.holdgateGoverned();
                    case GovernedChat chat -> chat.tools();
                    case GovernedStreamingChat chat -> chat.tools();
                    case null, default -> null;
                };
                if (governed != null) {
                    tools.governBy(governed);
                }
            }
        }
        return super.hasChatMemory();
    }

    private void begin(InvocationContext call) {
        Set<Intents> used = Intents.behind(() -> {
            var _ = chatModel == null ? null : chatModel.provider();
            var _ = streamingChatModel == null ? null : streamingChatModel.provider();
        });
        used.addAll(tools.intents());
        ServiceCall.begin(call, used, blocks(returnType == null ? call.methodReturnType() : returnType));
    }

    private static boolean blocks(Type result) {
        Type raw = result instanceof ParameterizedType generic ? generic.getRawType() : result;
        return !Set.<Type>of(TokenStream.class, CompletableFuture.class, CompletionStage.class, Flow.Publisher.class)
                        .contains(raw)
                && STREAMS.stream().noneMatch(adapter -> adapter.canAdaptTokenStreamTo(result))
                && PUBLISHERS.stream().noneMatch(adapter -> adapter.canAdapt(result))
                && FUTURES.stream().noneMatch(adapter -> adapter.canAdapt(result));
    }

    private record Beginning(
            ServiceContext service, @Nullable BiFunction<String, InvocationContext, String> transformer)
            implements BiFunction<String, InvocationContext, String> {
        @Override
        public String apply(String message, InvocationContext call) {
            service.begin(call);
            return transformer == null ? message : transformer.apply(message, call);
        }
    }
}
