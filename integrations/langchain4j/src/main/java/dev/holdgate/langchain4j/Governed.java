package dev.holdgate.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome;
import dev.holdgate.chat.GovernedByDefault;
import dev.holdgate.chat.Outcomes;
import dev.holdgate.chat.StoreWrites;
import dev.holdgate.data.Internal;
import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.ChatRequestOptions;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolExecution;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.service.tool.ToolProvider;
import dev.langchain4j.service.tool.ToolService;
import dev.langchain4j.store.embedding.EmbeddingStore;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decorates LangChain4j's models, tools and stores, so that what they produce reaches the application only as the policy
 * allows. The policy declares the intent's destination with the type {@code caller}. Custody is {@code host}.
 *
 * <p>A model's denial is a {@link NotReleasedException}, thrown or given to {@code onError}. A tool's is its result,
 * so that the model can read it. What is {@linkplain Decorator already governed} is returned as it is. Any thread may call.
 */
public final class Governed {
    /**
     * The key under which a request may bring its own {@link Intent}, in place of what {@link #by} was given: in the
     * {@link InvocationParameters} of an AI service's method, or among the listener attributes of a chat model's
     * {@link ChatRequestOptions}.
     */
    public static final String INTENT = "holdgate.intent";

    /** Marks a model, tool, provider of tools or store that is governed. A proxy that stands for one should have the mark too. */
    @Internal
    public interface Decorator {}

    /** Marks a container's proxy for a model, a provider of tools or a store. A service with such a model governs its tools too. */
    @Internal
    public interface ContainerProxy extends Decorator {
        /** Returns what governs the object. */
        Governed holdgateGoverned();
    }

    final Intents intents;
    private final Egress egress;
    private final Predicate<Object> leftOut;

    private Governed(Egress egress, Intents intents, Predicate<Object> leftOut) {
        this.egress = requireNonNull(egress, "egress");
        this.intents = intents;
        this.leftOut = leftOut;
    }

    /** Gives the same intent to every request that does not {@linkplain #INTENT bring its own}. */
    public static Governed by(Egress egress, Intent intent) {
        return new Governed(egress, Intents.fixed(requireNonNull(intent, "intent")), _ -> false);
    }

    /**
     * Asks for the intent once for each call of an AI service, and for each call made outside one, on the thread on which the
     * application makes it. It is never asked on a client's threads, where a thread-local may be another request's. A call
     * that has no intent there fails with an {@link IllegalStateException}.
     */
    public static Governed by(Egress egress, Supplier<Intent> intent) {
        return new Governed(egress, Intents.asking(requireNonNull(intent, "intent")), _ -> false);
    }

    /**
     * Returns a copy that asks this for the intent before the supplier, and even where that may not be asked. It is for a
     * container that knows when an intent is right on any thread, and gives nothing otherwise.
     */
    @Internal
    public Governed preferring(Supplier<Optional<Intent>> certain) {
        return new Governed(egress, intents.preferring(requireNonNull(certain, "certain")), leftOut);
    }

    /**
     * Returns a copy for a container, which governs what the application has not. Another {@code Governed} replaces its
     * decorators of chat models and tools. A service that has one of its models has its tools governed too.
     */
    @Internal
    public Governed asDefault() {
        return new Governed(egress, intents.asDefault(), leftOut);
    }

    /**
     * Returns a copy that leaves some things as they are, even in a {@linkplain #service service}.
     *
     * @param ungoverned is asked about each model, store and provider of tools, and about the name of each tool
     */
    public Governed except(Predicate<Object> ungoverned) {
        return new Governed(egress, intents, leftOut.or(ungoverned));
    }

    /** Tells whether {@link AiServices} built an object, so that {@link #service} takes it. */
    @Internal
    public static boolean isService(Object object) {
        return ServiceContext.of(object).isPresent();
    }

    /**
     * Governs the chat models and all the tools of an AI service in place, and returns it. Call it before the service is used.
     *
     * @throws IllegalArgumentException unless it {@linkplain #isService is one}
     */
    public <T> T service(T service) {
        ServiceContext.of(service)
                .orElseThrow(
                        () -> new IllegalArgumentException(
                                service.getClass().getName()
                                        + " was not built by LangChain4j's own AiServices: govern its models and tools one by one"))
                .governBy(this);
        return service;
    }

    /** Returns a model whose embeddings are an {@code ACCELERATOR_EGRESS} act of {@code F32[count, width]}. */
    public EmbeddingModel embeddings(EmbeddingModel model) {
        return decorate(model, "model", own -> new GovernedEmbeddings(own, egress, intents));
    }

    /**
     * Returns a model whose every answer is one {@code DATA_EXPORT} act under content rules. The policy is asked before the
     * provider is. A model that calls its listeners itself, as Vertex AI's does, loses them to the model that is returned.
     */
    public ChatModel chat(ChatModel model) {
        return decorate(model, "model", own -> GovernedChat.of(own, egress, intents, forToolsOf(model)));
    }

    /** Is {@link #chat} for a model that streams. A tool call is passed on only once it is complete. */
    public StreamingChatModel streamingChat(StreamingChatModel model) {
        return decorate(model, "model", own -> GovernedStreamingChat.of(own, egress, intents, forToolsOf(model)));
    }

    /** A decorator that replaces a container's takes over its care of a service's tools. */
    private @Nullable Governed forToolsOf(Object model) {
        return intents.isDefault() || model instanceof Decorator ? this : null;
    }

    /**
     * Returns an executor whose every call is a {@code TOOL_INVOKE} act of this tool, whatever name a request has. Arguments that
     * do not fit the tool's schema are refused.
     */
    public ToolExecutor tool(ToolSpecification specification, ToolExecutor tool) {
        return govern(specification, ReturnBehavior.TO_LLM, tool, null);
    }

    /**
     * Is {@link #tool(ToolSpecification, ToolExecutor)} for a tool that an AI service runs, which knows its schema. Anywhere
     * else it has none.
     */
    public ToolExecutor tool(String name, ToolExecutor tool) {
        return tool(
                ToolSpecification.builder().name(requireNonNull(name, "name")).build(), tool);
    }

    /** Returns the {@code @Tool} methods of some objects, each as {@link #tool} does, for {@code AiServices.tools}. */
    public List<AiServiceTool> tools(Object... withTools) {
        return Stream.of(withTools)
                .flatMap(owner -> ToolService.findTools(owner).stream().map(tool -> govern(tool, owner)))
                .toList();
    }

    /** Returns a provider of the same tools, each as {@link #tool} does. */
    public ToolProvider toolProvider(ToolProvider provider) {
        return decorate(provider, "provider", own -> new GovernedToolProvider(own, this));
    }

    /**
     * Returns a store whose every addition and removal is a {@code MEMORY_WRITE} act. A denial is thrown. If {@link #by} was
     * given an intent, that names the destination even for a request that brings its own.
     */
    public EmbeddingStore<TextSegment> embeddingStore(EmbeddingStore<TextSegment> store) {
        return embeddingStore(store, toOwnDestination());
    }

    /** Is {@link #embeddingStore(EmbeddingStore)} with a destination that takes the place of the intent's. */
    public EmbeddingStore<TextSegment> embeddingStore(EmbeddingStore<TextSegment> store, String destination) {
        return embeddingStore(store, to(destination));
    }

    private EmbeddingStore<TextSegment> embeddingStore(
            EmbeddingStore<TextSegment> store, UnaryOperator<Intent> toStore) {
        Supplier<Intent> intent = () -> toStore.apply(intents.current());
        return decorate(store, "store", own -> new GovernedEmbeddingStore(own, new StoreWrites(egress, intent, own)));
    }

    /** Is {@link #embeddingStore(EmbeddingStore)} for the updates and deletions of a chat memory. */
    public ChatMemoryStore chatMemoryStore(ChatMemoryStore store) {
        return decorate(store, "store", own -> new GovernedMemoryStore(own, egress, intents, toOwnDestination()));
    }

    /** Is {@link #chatMemoryStore(ChatMemoryStore)} with a destination that takes the place of the intent's. */
    public ChatMemoryStore chatMemoryStore(ChatMemoryStore store, String destination) {
        return decorate(store, "store", own -> new GovernedMemoryStore(own, egress, intents, to(destination)));
    }

    /** A request's own intent names where its answer goes, which is no store. */
    private UnaryOperator<Intent> toOwnDestination() {
        return intents.readsThread()
                ? UnaryOperator.identity()
                : to(intents.ask().destination());
    }

    private static UnaryOperator<Intent> to(String destination) {
        String name = Intent.to(destination).destination();
        return intent -> StoreWrites.redirected(intent, name);
    }

    /**
     * Returns the act of an answer, which has its receipt and its digest key.
     *
     * @throws IllegalArgumentException if no governed model made the response's message, or that has been rebuilt
     */
    public static Outcome.Released outcome(ChatResponse response) {
        return Outcomes.of(response.aiMessage());
    }

    /**
     * Returns the act of a tool's result that was returned directly. The service's final response is then the one that called
     * the tool, and has an act of its own.
     *
     * @throws IllegalArgumentException if no governed tool returned it directly
     */
    public static Outcome.Released outcome(ToolExecution execution) {
        return Outcomes.of(execution.resultContents().stream()
                .flatMap(content -> content instanceof TextContent text ? Stream.of(text.text()) : Stream.empty())
                .findFirst()
                .orElse(""));
    }

    AiServiceTool govern(AiServiceTool tool, @Nullable Object owner) {
        return tool.toBuilder()
                .toolExecutor(govern(tool.toolSpecification(), tool.returnBehavior(), tool.toolExecutor(), owner))
                .build();
    }

    private ToolExecutor govern(
            ToolSpecification specification, ReturnBehavior behaviour, ToolExecutor tool, @Nullable Object owner) {
        ToolExecutor own = withoutDefault(requireNonNull(tool, "tool"));
        return own instanceof Decorator || leftOut.test(specification.name())
                ? tool
                : new GovernedTool(
                        specification,
                        behaviour,
                        own,
                        tool instanceof GovernedTool made ? made.owner() : owner,
                        egress,
                        intents);
    }

    private <T> T decorate(T thing, String name, UnaryOperator<T> decorator) {
        return skips(requireNonNull(thing, name)) ? thing : decorator.apply(withoutDefault(thing));
    }

    boolean skips(Object thing) {
        Object own = withoutDefault(thing);
        return own instanceof Decorator || leftOut.test(own);
    }

    /** The application's own decorator replaces a container's, so that its intent counts. */
    @SuppressWarnings("unchecked") // Each decorator has the interface of what it decorates, and no other.
    private <T> T withoutDefault(T thing) {
        Object own = switch (thing) {
            case ContainerProxy proxy when equals(proxy.holdgateGoverned()) -> thing;
            case GovernedChat made when intents.replace(made.intents()) -> made.model();
            case GovernedStreamingChat made when intents.replace(made.intents()) -> made.model();
            case GovernedTool made when intents.replace(made.intents()) -> made.tool();
            case GovernedToolProvider made when intents.replace(made.governed().intents) -> made.provider();
            default -> GovernedByDefault.unwrap(thing);
        };
        return (T) own;
    }
}
