package dev.holdgate.springai;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome.Denied;
import io.micrometer.context.ContextRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import reactor.core.publisher.Mono;

/** Finds the intent of a request: one that travels with it, or else the application's own, where that is safe to ask for. */
final class Intents {
    /** Code in these packages runs on whichever thread is free, or on the one that subscribes. */
    private static final List<String> SHARED_THREADS = List.of("reactor.core.", "org.springframework.ai.rag.advisor.");

    private static final Denied NO_INTENT = new Denied(
            Code.MALFORMED_ACT,
            "spring-ai:intent",
            "the request has no intent with it, and this thread may have another request's",
            "Make the request through GovernedChatClient, or give it Governed.INTENT. For an embedding model or a store that"
                    + " is used during a stream, also set spring.reactor.context-propagation=auto.");

    /** What the request that this thread now serves has under {@link Governed#INTENT}. It is set only for that long. */
    private static final ThreadLocal<Object> CURRENT = new ThreadLocal<>();

    static {
        ContextRegistry.getInstance().registerThreadLocalAccessor(Governed.INTENT, CURRENT);
    }

    private final Supplier<Optional<Intent>> own;
    private final Mono<Intent> fromContext;

    /** Whether these are a container's, which yield to the application's own. */
    final boolean isDefault;

    private Intents(Supplier<Optional<Intent>> own, Mono<Intent> fromContext, boolean isDefault) {
        this.own = own;
        this.fromContext = fromContext;
        this.isDefault = isDefault;
    }

    static Intents fixed(Intent intent) {
        return new Intents(() -> Optional.of(intent), Mono.empty(), false);
    }

    static Intents asking(Supplier<Intent> supplier, Mono<Intent> fromContext) {
        return new Intents(
                () -> StackWalker.getInstance().walk(Intents::onSharedThread)
                        ? Optional.empty()
                        : Optional.of(requireNonNull(supplier.get(), "the supplier gave no intent")),
                fromContext,
                false);
    }

    Intents preferring(Supplier<Optional<Intent>> certain) {
        return new Intents(() -> certain.get().or(own), fromContext, isDefault);
    }

    Intents asDefault() {
        return new Intents(own, fromContext, true);
    }

    boolean replace(Intents other) {
        return other.isDefault && !isDefault;
    }

    private static boolean onSharedThread(Stream<StackWalker.StackFrame> frames) {
        return frames.map(StackWalker.StackFrame::getClassName)
                .anyMatch(name -> SHARED_THREADS.stream().anyMatch(name::startsWith));
    }

    /** An intent on its way with a request. It has no properties, since a tool context may be sent to an MCP server. */
    static final class Carried {
        private final Intent intent;

        /** Whose own intent it is, which no other takes for its own. It is null if the request brought it. */
        private final @Nullable Intents source;

        /** Whether a client has settled it for a whole request. A container's decorators take such a one, whoever's it is. */
        private final boolean ofClient;

        private Carried(Intent intent, @Nullable Intents source, boolean ofClient) {
            this.intent = intent;
            this.source = source;
            this.ofClient = ofClient;
        }

        Intent intent() {
            return intent;
        }

        /** Returns it as the intent of a client's whole request, which has an ID. */
        Carried forClient() {
            return new Carried(intent, source, true)
                    .orRequestId(UUID.randomUUID().toString());
        }

        private Carried orRequestId(String id) {
            return intent.request().isPresent() ? this : new Carried(intent.request(id), source, ofClient);
        }

        /** Lets whatever governed thing the work calls on this thread find the intent. */
        <T extends @Nullable Object> T around(Supplier<T> work) {
            Object outer = CURRENT.get();
            CURRENT.set(this);
            try {
                return work.get();
            } finally {
                if (outer == null) {
                    CURRENT.remove();
                } else {
                    CURRENT.set(outer);
                }
            }
        }

        @Override
        public String toString() {
            return intent.toString();
        }
    }

    /** Stands for the intent of a plain client's request until its first turn settles that, for its tools and later turns. */
    static final class Pending {
        private final Caller caller;
        private volatile @Nullable Object value;

        /** @param given what the request has brought, if anything */
        Pending(Caller caller, @Nullable Object given) {
            this.caller = caller;
            this.value = given;
        }

        Caller caller() {
            return caller;
        }

        void settle(Carried found) {
            value = found.forClient();
        }
    }

    /** What the application's thread had when it made a request. */
    final class Caller {
        private final @Nullable Object enclosing = CURRENT.get();
        private Optional<Intent> answer = Optional.empty();

        /** A supplier's failure counts only if the request turns out to bring no intent. */
        private @Nullable RuntimeException failure;

        private Caller() {
            try {
                answer = usable(enclosing) == null ? own.get() : answer;
            } catch (RuntimeException e) {
                failure = e;
            }
        }

        /** @param given what the request has under {@link Governed#INTENT}, in order of precedence */
        Carried intent(@Nullable Object... given) {
            List<@Nullable Object> all = listOf(given);
            all.add(enclosing);
            return find(all, this::answer).orElseThrow(Intents::noIntent);
        }

        /** Is {@link #intent} for a stream, whose Reactor context counts too. */
        Mono<Carried> intentOfStream(@Nullable Object... given) {
            return Mono.deferContextual(context -> {
                List<@Nullable Object> all = listOf(given);
                all.add(context.getOrDefault(Governed.INTENT, null));
                all.add(enclosing);
                // A thread that knows of no tenant yields to a context that knows whose the stream is.
                return Mono.justOrEmpty(find(
                                all, () -> answer().filter(own -> own.tenant().isPresent())))
                        .switchIfEmpty(fromContext.mapNotNull(
                                found -> find(all, () -> Optional.of(found)).orElse(null)))
                        .switchIfEmpty(Mono.defer(() -> Mono.justOrEmpty(find(all, this::answer))))
                        .switchIfEmpty(Mono.error(Intents::noIntent));
            });
        }

        private Optional<Intent> answer() {
            if (failure != null) {
                throw failure;
            }
            return answer;
        }
    }

    /** Reads this thread now, for a request that may go on elsewhere. */
    Caller caller() {
        return new Caller();
    }

    /** Returns the intent of a call that is made on this thread, now. */
    Carried now(@Nullable Object given) {
        return find(listOf(given, CURRENT.get()), own).orElseThrow(Intents::noIntent);
    }

    private static List<@Nullable Object> listOf(@Nullable Object... values) {
        List<@Nullable Object> all = new ArrayList<>();
        for (Object value : values) {
            all.add(value);
        }
        return all;
    }

    static @Nullable Object inToolContext(Prompt prompt) {
        return prompt.getOptions() instanceof ToolCallingChatOptions options && options.getToolContext() != null
                ? options.getToolContext().get(Governed.INTENT)
                : null;
    }

    /** Whichever intent is chosen, it takes the ID of the request that is under way. */
    private Optional<Carried> find(List<@Nullable Object> given, Supplier<Optional<Intent>> otherwise) {
        Carried chosen = null;
        Optional<String> id = Optional.empty();
        for (Object each : given) {
            chosen = chosen == null ? usable(each) : chosen;
            if (each instanceof Carried carried) {
                id = id.or(carried.intent::request);
            }
        }
        Optional<Carried> found =
                Optional.ofNullable(chosen).or(() -> otherwise.get().map(intent -> new Carried(intent, this, false)));
        String shared = id.orElse(null);
        return shared == null ? found : found.map(carried -> carried.orRequestId(shared));
    }

    private @Nullable Carried usable(@Nullable Object given) {
        return switch (given) {
            case null -> null;
            case Intent intent -> new Carried(intent, null, false);
            case Pending pending -> usable(pending.value);
            case Carried carried ->
                carried.source == null || equals(carried.source) || (isDefault && carried.ofClient) ? carried : null;
            default ->
                throw new IllegalArgumentException(Governed.INTENT + " must be an Intent, not a "
                        + given.getClass().getName());
        };
    }

    /** The cause puts the remedy into a stack trace, since the message is the one for clients. */
    private static NotReleasedException noIntent() {
        return new NotReleasedException(NO_INTENT, new IllegalStateException(NO_INTENT.toString()));
    }
}
