package dev.holdgate.springai;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome;
import dev.holdgate.chat.GovernedByDefault;
import dev.holdgate.data.Internal;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.ToolCallbackProvider;
import reactor.core.publisher.Mono;

/**
 * Decorates Spring AI's models and tools, so that what they produce reaches advisors, memory and the application only
 * as the policy allows. The policy declares the intent's destination with the type {@code caller}. Custody is {@code
 * host}. {@link GovernedChatClient} and {@link GovernedVectorStore} decorate the rest.
 *
 * <p>A model's denial is a {@link NotReleasedException}, thrown or signalled. A tool's is its result, so that the
 * model can read it. What is {@linkplain Decorator already governed} is not governed again. Any thread may call.
 */
public final class Governed {
    /**
     * The key under which a request may bring its own {@link Intent}: in the tool context, or else in Reactor's context. It
     * counts in place of what {@link #by} was given. Holdgate puts a value of its own under the key as the request goes on, so
     * do not read it.
     */
    public static final String INTENT = "holdgate.intent";

    /** Marks a model, tool, store or client that is governed. A proxy that stands for one should have the mark too. */
    @Internal
    public interface Decorator {}

    final Egress egress;
    final Intents intents;
    private final Predicate<ToolCallback> leftOut;

    private Governed(Egress egress, Intents intents, Predicate<ToolCallback> leftOut) {
        this.egress = requireNonNull(egress, "egress");
        this.intents = intents;
        this.leftOut = leftOut;
    }

    /** Gives the same intent to every request that does not {@linkplain #INTENT bring its own}. */
    public static Governed by(Egress egress, Intent intent) {
        return new Governed(egress, Intents.fixed(requireNonNull(intent, "intent")), _ -> false);
    }

    /**
     * Asks for the intent once for each request, on the thread on which the application makes it. It is never asked inside
     * one of Reactor's operators, where a thread-local may be another request's. A request that has no intent there is denied.
     *
     * <p>Under {@code stream()}, advisors such as those for retrieval call embedding models and stores on Reactor's threads.
     * The intent reaches those with {@code spring.reactor.context-propagation=auto}.
     */
    public static Governed by(Egress egress, Supplier<Intent> intent) {
        return by(egress, intent, Mono.empty());
    }

    /**
     * Is {@link #by(Egress, Supplier)}, with a way to find the intent of a stream for which the supplier cannot be asked.
     *
     * @param fromContext is subscribed to in the stream's Reactor context, which may have Spring Security's authentication. If
     *     it is empty, the request is denied.
     */
    public static Governed by(Egress egress, Supplier<Intent> intent, Mono<Intent> fromContext) {
        return new Governed(
                egress,
                Intents.asking(requireNonNull(intent, "intent"), requireNonNull(fromContext, "fromContext")),
                _ -> false);
    }

    /**
     * Returns a copy that first asks this for the intent, on any thread, even inside Reactor's operators. It is for a container
     * that knows when a thread serves a request, and gives nothing otherwise.
     */
    @Internal
    public Governed preferring(Supplier<Optional<Intent>> certain) {
        return new Governed(egress, intents.preferring(requireNonNull(certain, "certain")), leftOut);
    }

    /**
     * Returns a copy for a container, which governs what the application has not. Another {@code Governed} replaces its
     * decorators of tools and clients, and the rest take the intent of another's client that uses them.
     */
    @Internal
    public Governed asDefault() {
        return new Governed(egress, intents.asDefault(), leftOut);
    }

    /** Returns a copy that leaves these tools as they are, even when a governed client is given them. */
    public Governed exceptTools(Predicate<ToolCallback> ungoverned) {
        return new Governed(egress, intents, leftOut.or(ungoverned));
    }

    /** Returns a model whose embeddings are an {@code ACCELERATOR_EGRESS} act of {@code F32[count, width]}. */
    public EmbeddingModel embeddings(EmbeddingModel model) {
        EmbeddingModel own = GovernedByDefault.unwrap(requireNonNull(model, "model"));
        return own instanceof Decorator ? own : new GovernedEmbeddings(own, egress, intents);
    }

    /**
     * Returns a model whose every answer, called or streamed, is one {@code DATA_EXPORT} act under content rules. The policy
     * is asked before the provider is. Under a container this is {@link #chatForAnyClient}, so that tools stay governed.
     */
    public ChatModel chat(ChatModel model) {
        if (requireNonNull(model, "model") instanceof GovernedByDefault) {
            return chatForAnyClient(model);
        } else if (model instanceof Decorator) {
            return model;
        }
        return intents.isDefault ? chatForAnyClient(model) : new GovernedChat(model, egress, intents);
    }

    /**
     * Is {@link #chat} for a model that any code may build a plain {@code ChatClient} from. It also governs the tools that
     * such a client is given, and takes the intent where the application says {@code call()} or {@code stream()}.
     */
    public ChatModel chatForAnyClient(ChatModel model) {
        ChatModel own = GovernedByDefault.unwrap(requireNonNull(model, "model"));
        return new AnyClientChat(this, own instanceof Decorator ? own : new GovernedChat(own, egress, intents), own);
    }

    /** Returns a tool whose every call is a {@code TOOL_INVOKE} act. */
    public ToolCallback tool(ToolCallback tool) {
        ToolCallback own = GovernedByDefault.unwrap(requireNonNull(tool, "tool"));
        if (own instanceof GovernedTool made && intents.replace(made.intents())) {
            own = made.tool();
        }
        return own instanceof Decorator || leftOut.test(own) ? tool : new GovernedTool(own, egress, intents);
    }

    /** Returns the {@code @Tool} methods of some objects, each as {@link #tool} does. */
    public ToolCallbackProvider tools(Object... withTools) {
        return toolProvider(ToolCallbackProvider.from(ToolCallbacks.from(withTools)));
    }

    /** Returns a provider of the same tools, each as {@link #tool} does. */
    public ToolCallbackProvider toolProvider(ToolCallbackProvider provider) {
        ToolCallbackProvider own = GovernedByDefault.unwrap(requireNonNull(provider, "provider"));

        return (ToolCallbackProvider & Decorator)
                () -> Stream.of(own.getToolCallbacks()).map(this::tool).toArray(ToolCallback[]::new);
    }

    /**
     * Returns the act of the answer that a response, or any chunk of it, belongs to. It has the receipt and the digest key. It
     * is complete once the answer has ended, and fails with a {@link NotReleasedException} if that was cut short. For tools that
     * return directly, it is the act of the first one's result.
     *
     * @throws IllegalArgumentException if no governed model made the response, or it has been rebuilt without its metadata
     */
    public static CompletableFuture<Outcome.Released> outcome(ChatResponse response) {
        return AnswerOutcome.of(response);
    }
}
