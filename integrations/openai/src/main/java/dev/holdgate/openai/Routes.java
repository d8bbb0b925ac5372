package dev.holdgate.openai;

import dev.holdgate.StreamCutException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Finds a request's route, and answers any failure in OpenAI's error shape. */
final class Routes extends Handler.Abstract {
    /** A path that ends in a slash stands for all that start with it. */
    record Route(String method, String path, Action action) {
        boolean matches(String asked) {
            return path.endsWith("/") ? asked.startsWith(path) : asked.equals(path);
        }
    }

    interface Action {
        void answer(Exchange exchange) throws ApiException, StreamCutException;
    }

    private final Set<Exchange> open = ConcurrentHashMap.newKeySet();
    private final List<Route> routes;
    private final boolean usesVirtualThreads;

    /** @param usesVirtualThreads not for a model in this process, whose native calls would keep a carrier from other requests */
    Routes(List<Route> routes, boolean usesVirtualThreads) {
        this.routes = List.copyOf(routes);
        this.usesVirtualThreads = usesVirtualThreads;
    }

    boolean usesVirtualThreads() {
        return usesVirtualThreads;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        Exchange exchange = new Exchange(request, response, callback);
        open.add(exchange);
        exchange.onEnd(() -> open.remove(exchange));
        if (usesVirtualThreads) {
            Thread.ofVirtual().name("holdgate-request").start(() -> answer(exchange));
        } else {
            answer(exchange);
        }
        return true;
    }

    /** Cuts short the answers that are still open. */
    void shutDown() {
        open.forEach(Exchange::shutDown);
    }

    private void answer(Exchange exchange) {
        try {
            find(exchange).answer(exchange);
        } catch (Exception | Error failure) {
            exchange.send(ApiException.of(failure, exchange.id()));
        }
    }

    private Action find(Exchange exchange) throws ApiException {
        Route route = routes.stream()
                .filter(each -> each.matches(exchange.path()))
                .findFirst()
                .orElseThrow(
                        () -> new ApiException(
                                404,
                                "unknown_url",
                                "There is no such route. This server has /v1/chat/completions, /v1/completions, /v1/embeddings and /v1/models at most."));
        if (!route.method().equals(exchange.method())) {
            exchange.header("Allow", route.method());
            throw new ApiException(405, null, "This route takes " + route.method() + ".");
        }
        return route.action();
    }
}
