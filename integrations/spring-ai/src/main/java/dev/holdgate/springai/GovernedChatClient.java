package dev.holdgate.springai;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClient.ChatClientRequestSpec;
import org.springframework.ai.chat.model.ChatModel;

/**
 * Makes chat clients that take the intent where the application says {@code call()} or {@code stream()}, and carry it through
 * advisors, tools and every later turn, under one request ID. They govern every tool, even one that is given for a single
 * request. Their copies from {@code mutate()} and {@code clone()} do the same.
 *
 * <p>An advisor alone could not do this, since under {@code stream()} it runs on whichever thread subscribes.
 */
public final class GovernedChatClient {
    private static final Set<Class<?>> DECORATED =
            Set.of(ChatClient.class, ChatClient.Builder.class, ChatClientRequestSpec.class);
    private static final Set<String> SENDING = Set.of("call", "stream");

    private GovernedChatClient() {}

    /** Returns a builder of such clients, for the model as {@link Governed#chat} governs it. */
    public static ChatClient.Builder builder(Governed governed, ChatModel model) {
        return requestsOf(governed, ChatClient.builder(governed.chat(model)));
    }

    /** Decorates a builder that exists. Its model cannot be replaced, so make it from a {@linkplain Governed#chat governed} one. */
    public static ChatClient.Builder requestsOf(Governed governed, ChatClient.Builder builder) {
        return decorate(requireNonNull(governed, "governed"), ChatClient.Builder.class, builder);
    }

    /** Decorates a client that exists. Its model cannot be replaced, so make it from a {@linkplain Governed#chat governed} one. */
    public static ChatClient requestsOf(Governed governed, ChatClient client) {
        return decorate(requireNonNull(governed, "governed"), ChatClient.class, client);
    }

    private static <T> T decorate(Governed governed, Class<T> type, Object target) {
        if (Proxy.isProxyClass(target.getClass())
                && Proxy.getInvocationHandler(target) instanceof Forwarder made
                && governed.intents.replace(made.governed.intents)) {
            return decorate(governed, type, made.target);
        }
        return type.cast(
                target instanceof Governed.Decorator
                        ? target
                        : Proxy.newProxyInstance(
                                GovernedChatClient.class.getClassLoader(),
                                new Class<?>[] {type, Governed.Decorator.class},
                                new Forwarder(governed, target)));
    }

    /** A proxy covers the methods that a later Spring AI adds, too. */
    private record Forwarder(Governed governed, Object target) implements InvocationHandler {
        @Override
        @SuppressWarnings(
                "ReferenceEquality") // A proxy equals only itself, and a fluent method returns its own object.
        public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
            if (method.getName().equals("equals") && arguments != null) {
                return proxy == arguments[0];
            }
            if (target instanceof ChatClientRequestSpec request && SENDING.contains(method.getName())) {
                IntentAdvisor.addTo(request, governed);
            }
            Object result;
            try {
                result = method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
                throw requireNonNull(e.getCause());
            }
            if (!DECORATED.contains(method.getReturnType())) {
                return result;
            }
            return result == target ? proxy : decorate(governed, method.getReturnType(), result);
        }
    }
}
