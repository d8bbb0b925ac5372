package dev.holdgate.openai;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Retry;
import dev.holdgate.StreamCutException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/** OpenAI's routes. Each asks who the client is before it reads any of the body. */
final class ModelRoutes {
    static final String MODELS = "/v1/models";

    private static final Denied NOT_READY = new Denied(
                    Code.FAIL_CLOSED, "server:ready", "the server is not ready", "Wait until it is.")
            .withRetry(Retry.LATER);

    private final Authenticator authenticator;
    private final List<String> models;
    private final BooleanSupplier ready;
    private final Limits limits;
    private final Semaphore places;
    private final long startedSeconds = Instant.now().getEpochSecond();

    ModelRoutes(Authenticator authenticator, List<String> models, BooleanSupplier ready, Limits limits) {
        this.authenticator = authenticator;
        this.models = models;
        this.ready = ready;
        this.limits = limits;
        places = new Semaphore(limits.maxRequests());
    }

    void chat(Exchange exchange, GenerationHandler<ChatRequest> handler) throws ApiException, StreamCutException {
        Admitted admitted = admit(exchange);
        ChatRequest request = Requests.chat(admitted.body(), admitted.intent());
        AnswerFormat format = new AnswerFormat(Choices.CHAT, admitted.body(), request.sampling(), exchange.id());
        admitted.body().refuseRest();
        new AnswerReceiver(exchange, format).start(handler, request);
    }

    void completion(Exchange exchange, GenerationHandler<CompletionRequest> handler)
            throws ApiException, StreamCutException {
        Admitted admitted = admit(exchange);
        CompletionRequest request = Requests.completion(admitted.body(), admitted.intent());
        AnswerFormat format = new AnswerFormat(Choices.COMPLETION, admitted.body(), request.sampling(), exchange.id());
        admitted.body().refuseRest();
        new AnswerReceiver(exchange, format).start(handler, request);
    }

    void embedding(Exchange exchange, EmbeddingHandler handler) throws ApiException {
        Admitted admitted = admit(exchange);
        EmbeddingRequest request = Requests.embedding(admitted.body(), admitted.intent());
        EmbeddingFormat format = new EmbeddingFormat(admitted.body());
        admitted.body().refuseRest();
        exchange.send(format.answer(request, handler.embed(request)));
    }

    void listModels(Exchange exchange) throws ApiException {
        authenticate(exchange);
        ObjectNode list = Json.object().put("object", "list");
        list.putArray("data").addAll(models.stream().map(this::describe).toList());
        exchange.send(list);
    }

    void getModel(Exchange exchange) throws ApiException {
        authenticate(exchange);
        exchange.send(describe(known(exchange.path().substring(MODELS.length() + 1))));
    }

    void health(Exchange exchange) {
        boolean isReady = ready.getAsBoolean();
        exchange.send(
                isReady ? 200 : 503,
                Exchange.JSON,
                Json.object().put("status", isReady ? "ok" : "shut").toString());
    }

    private record Admitted(Parameters body, Intent intent) {}

    private Admitted admit(Exchange exchange) throws ApiException {
        Intent client = authenticate(exchange);
        if (!places.tryAcquire()) {
            String message = limits.maxRequests() + " requests are already in flight.";
            throw new ApiException(429, "rate_limit_exceeded", message, null, new Retry.After(Duration.ofSeconds(1)));
        }
        exchange.onEnd(places::release);
        Parameters body = Parameters.ofBody(exchange.body(limits.maxBodyBytes()));
        String model = known(body.string("model"));
        if (!ready.getAsBoolean()) {
            throw ApiException.of(NOT_READY);
        }
        body.ignore("user");
        return new Admitted(body, client.model(model).request(exchange.id()));
    }

    private Intent authenticate(Exchange exchange) throws ApiException {
        return authenticator
                .authenticate(exchange.credentials())
                .orElseThrow(() -> new ApiException(401, "invalid_api_key", "The API key is missing or wrong."));
    }

    private String known(String model) throws ApiException {
        if (!models.contains(model)) {
            String message = "There is no such model. This server has " + String.join(", ", models) + ".";
            throw new ApiException(404, "model_not_found", message, "model", Retry.NEVER);
        }
        return model;
    }

    private ObjectNode describe(String model) {
        return Json.object()
                .put("id", model)
                .put("object", "model")
                .put("created", startedSeconds)
                .put("owned_by", "holdgate");
    }
}
