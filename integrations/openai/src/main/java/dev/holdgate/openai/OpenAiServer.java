package dev.holdgate.openai;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Egress;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Serves OpenAI's routes over HTTP, from the moment that it is started until it is closed. It reads requests and writes
 * answers; the handlers run the model and pass its output through Holdgate. Any thread may call.
 *
 * <p>A request's intent is its client's, with the model, the purpose {@code chat}, {@code completion} or
 * {@code embedding}, and a new request ID, which the client gets as {@code X-Request-Id}. A client that stops reading
 * pauses only its own answer, and one that disconnects closes it. The log gets the class and stack of what a handler
 * throws, and never its message.
 *
 * <p>A parameter that is null counts as absent. A log probability of minus infinity is sent as -9999, and
 * {@code text_offset} counts code points. A redacted token counts in {@code usage}. If {@code Retry-After} is over a
 * minute, {@code X-Should-Retry} tells the client not to sleep through it.
 *
 * <p>A request's JSON may be 32 deep and have 100,000 tokens. Bodies in flight, beyond 16 KiB each, may take a
 * sixteenth of the heap or twice the largest body, whichever is more, and one tenant may have half of that. Connections
 * beyond eight times the limit on requests wait to be accepted. An answer that is not streamed finishes with
 * {@code length} at about a million characters or 100,000 log probabilities.
 */
public final class OpenAiServer implements AutoCloseable {
    private final Listener listener;
    private final String url;

    private OpenAiServer(Listener listener, InetAddress host, boolean tls) {
        this.listener = listener;
        String name = host.getHostAddress();
        url = (tls ? "https://" : "http://") + (name.contains(":") ? "[" + name + "]" : name) + ":" + listener.port();
    }

    /** Starts building a server. It needs an authenticator, a model and a handler. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns where it listens, such as {@code http://127.0.0.1:8080}. A client's base URL is this and {@code /v1}. */
    public String url() {
        return url;
    }

    /** Answers new requests with 503, gives those in flight their {@linkplain Builder#grace time}, and cuts the rest short. It can be repeated. */
    @Override
    public void close() {
        listener.stop();
    }

    /** Gathers the parts of a server. It is for one thread. A route without a handler is a 404. */
    public static final class Builder {
        private static final String CHAT = Choices.CHAT.path;
        private static final String COMPLETIONS = Choices.COMPLETION.path;
        private static final String EMBEDDINGS = EmbeddingRelay.PATH;

        private final Set<String> models = new LinkedHashSet<>();
        private final Map<String, ModelRoutes.Reader> handlers = new HashMap<>();
        private final List<Routes.Route> pages = new ArrayList<>();
        private InetAddress host = InetAddress.getLoopbackAddress();
        private int port;
        private Limits limits = Limits.DEFAULT;
        private BooleanSupplier ready = () -> true;
        private BooleanSupplier live = () -> true;
        private @Nullable Authenticator authenticator;
        private Listener.@Nullable Tls tls;
        private @Nullable ModelServer relayed;

        private Builder() {}

        /** Sets the port. The default, 0, takes any that is free. */
        public Builder port(int port) {
            this.port = port;
            return this;
        }

        /** Sets the address to listen on, in place of loopback. Give it {@link #tls} too, or a proxy that has TLS. */
        public Builder host(InetAddress host) {
            this.host = requireNonNull(host, "host");
            return this;
        }

        /**
         * Makes it speak TLS.
         *
         * @param asksForCertificates whether a client may present one. The context's trust managers must then accept it.
         */
        public Builder tls(SSLContext context, boolean asksForCertificates) {
            tls = new Listener.Tls(requireNonNull(context, "context"), asksForCertificates);
            return this;
        }

        /** Sets what says who a client is. */
        public Builder authenticator(Authenticator authenticator) {
            this.authenticator = requireNonNull(authenticator, "authenticator");
            return this;
        }

        /** Adds a model's name. A request for any other is a 404, so no client chooses what the policy sees as the model. */
        public Builder model(String name) {
            models.add(requireNonNull(name, "name"));
            return this;
        }

        /** Sets what {@code /health} reports, such as {@code egress::isReady}. While it is false, requests get 503. */
        public Builder ready(BooleanSupplier ready) {
            this.ready = requireNonNull(ready, "ready");
            return this;
        }

        /** Sets what {@code /health/live} reports: false if only a restart can help. */
        public Builder live(BooleanSupplier live) {
            this.live = requireNonNull(live, "live");
            return this;
        }

        /**
         * Serves all three routes from a model server in another process. Each request is judged before that server is asked,
         * and each answer is built again from what the policy lets out. Give its {@link #model}s too.
         */
        public Builder relay(Egress egress, ModelServer server) {
            relayed = requireNonNull(server, "server");
            handlers.put(CHAT, AnswerRelay.reader(egress, server, Choices.CHAT));
            handlers.put(COMPLETIONS, AnswerRelay.reader(egress, server, Choices.COMPLETION));
            handlers.put(EMBEDDINGS, new EmbeddingRelay(egress, server));
            return this;
        }

        /** Serves {@code /v1/chat/completions}. */
        public Builder chat(GenerationHandler<ChatRequest> handler) {
            requireNonNull(handler, "handler");
            handlers.put(CHAT, ModelRoutes.chat(handler));
            return this;
        }

        /** Serves {@code /v1/completions}. */
        public Builder completions(GenerationHandler<CompletionRequest> handler) {
            requireNonNull(handler, "handler");
            handlers.put(COMPLETIONS, ModelRoutes.completion(handler));
            return this;
        }

        /** Serves {@code /v1/embeddings}. */
        public Builder embeddings(EmbeddingHandler handler) {
            requireNonNull(handler, "handler");
            handlers.put(EMBEDDINGS, ModelRoutes.embedding(handler));
            return this;
        }

        /** Serves a page that needs no key, such as {@code /metrics}. */
        public Builder page(String path, String contentType, Supplier<String> body) {
            pages.add(new Routes.Route("GET", path, exchange -> exchange.send(200, contentType, body.get())));
            return this;
        }

        /** Sets how many requests may be in flight before the next is a 429. The default is 256. Tenants that have few get a quarter more. */
        public Builder maxRequests(int count) {
            limits = new Limits(
                    count, limits.maxBodyBytes(), limits.requestsPerSecond(), limits.clientTimeout(), limits.grace());
            return this;
        }

        /** Sets how large a body may be before it is a 413, up to 16 MiB. The default is 1 MiB. */
        public Builder maxBodyBytes(int bytes) {
            limits = new Limits(
                    limits.maxRequests(), bytes, limits.requestsPerSecond(), limits.clientTimeout(), limits.grace());
            return this;
        }

        /**
         * Sets how long a client has to send a whole request, and how long it may take none of its answer, before it is
         * disconnected. The default is 30 seconds.
         */
        public Builder clientTimeout(Duration timeout) {
            limits = new Limits(
                    limits.maxRequests(), limits.maxBodyBytes(), limits.requestsPerSecond(), timeout, limits.grace());
            return this;
        }

        /** Sets how many requests a tenant may make in a second before the next is a 429. The default is 10,000. */
        public Builder requestsPerSecond(int count) {
            limits = new Limits(
                    limits.maxRequests(), limits.maxBodyBytes(), count, limits.clientTimeout(), limits.grace());
            return this;
        }

        /** Sets how long open answers have to finish when the server is closed. The default is ten seconds. */
        public Builder grace(Duration time) {
            limits = new Limits(
                    limits.maxRequests(),
                    limits.maxBodyBytes(),
                    limits.requestsPerSecond(),
                    limits.clientTimeout(),
                    time);
            return this;
        }

        /**
         * Opens the port.
         *
         * @throws IllegalStateException if a part is missing
         * @throws IOException if the port cannot be opened
         */
        public OpenAiServer start() throws IOException {
            if (authenticator == null) {
                throw new IllegalStateException("a server needs an authenticator: call authenticator(...)");
            }
            if (models.isEmpty()) {
                throw new IllegalStateException("a server needs a model's name: call model(...)");
            }
            if (handlers.isEmpty()) {
                throw new IllegalStateException(
                        "a server needs a handler: call chat, completions, embeddings or relay");
            }
            Routes routes = routes(new ModelRoutes(authenticator, List.copyOf(models), ready, limits));
            return new OpenAiServer(
                    new Listener(new InetSocketAddress(host, port), tls, routes, limits), host, tls != null);
        }

        private Routes routes(ModelRoutes api) {
            List<Routes.Route> routes = new ArrayList<>();
            handlers.forEach((path, handler) ->
                    routes.add(new Routes.Route("POST", path, exchange -> api.answer(exchange, handler))));
            routes.add(new Routes.Route("GET", ModelRoutes.MODELS, api::listModels));
            routes.add(new Routes.Route("GET", ModelRoutes.MODELS + "/", api::getModel));
            BooleanSupplier isUp = relayed == null ? () -> true : relayed::isUp;
            BooleanSupplier isLive = live;
            routes.add(new Routes.Route(
                    "GET", "/health", exchange -> ModelRoutes.health(exchange, api.isReady() && isUp.getAsBoolean())));
            routes.add(new Routes.Route(
                    "GET", "/health/live", exchange -> ModelRoutes.health(exchange, isLive.getAsBoolean())));
            routes.addAll(pages);
            return new Routes(routes, relayed != null);
        }
    }
}
