package dev.holdgate.boot;

import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Puts a WebFlux request's intent into its Reactor context, and answers for the denials that the application lets through. */
record HoldgateWebFilter(ReactiveIntents intents) implements WebFilter {
    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return Mono.deferContextual(intents::settle)
                .flatMap(scope -> Mono.defer(() -> chain.filter(exchange))
                        .contextWrite(context -> context.put(RequestScope.KEY, scope)))
                .onErrorResume(failure -> answer(failure, exchange.getResponse()));
    }

    /** Once some has been sent, only a broken connection tells the client that it is not all. */
    private static Mono<Void> answer(Throwable failure, ServerHttpResponse response) {
        Problem problem = Problem.in(failure).orElse(null);
        if (problem == null || response.isCommitted()) {
            return Mono.error(failure);
        }
        problem.logUnlessAnAct();
        response.setStatusCode(problem.status());
        response.getHeaders().clearContentHeaders();
        response.getHeaders().setAll(problem.headers());
        return response.writeWith(Mono.just(response.bufferFactory().wrap(problem.body())));
    }
}
