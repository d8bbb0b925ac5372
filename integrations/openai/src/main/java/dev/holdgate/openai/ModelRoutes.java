package dev.holdgate.openai;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Retry;
import dev.holdgate.StreamCutException;
import java.time.Instant;
import java.util.List;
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
    private final Admission admission;
    private final long startedSeconds = Instant.now().getEpochSecond();

    ModelRoutes(Authenticator authenticator, List<String> models, BooleanSupplier ready, Limits limits) {
        this.authenticator = authenticator;
        this.models = models;
        this.ready = ready;
        this.limits = limits;
        admission = new Admission(limits);
    }

    /** Reads a request's body, and returns what answers it. */
    interface Reader {
        Routes.Action read(Parameters body, Client client, String requestId) throws ApiException;
    }

    static Reader chat(GenerationHandler<ChatRequest> handler) {
        return (body, client, id) -> {
            ChatRequest request = Requests.chat(body, client.intent());
            AnswerFormat format = new AnswerFormat(Choices.CHAT, body, request.sampling(), id);
            return exchange -> new AnswerReceiver(exchange, format).start(handler, request);
        };
    }

    static Reader completion(GenerationHandler<CompletionRequest> handler) {
        return (body, client, id) -> {
            CompletionRequest request = Requests.completion(body, client.intent());
            AnswerFormat format = new AnswerFormat(Choices.COMPLETION, body, request.sampling(), id);
            return exchange -> new AnswerReceiver(exchange, format).start(handler, request);
        };
    }

    static Reader embedding(EmbeddingHandler handler) {
        return (body, client, _) -> {
            EmbeddingRequest request = Requests.embedding(body, client.intent());
            EmbeddingFormat format = new EmbeddingFormat(body);
            return exchange -> format.send(exchange, request, handler.embed(request));
        };
    }

    /** Answers a request to a model. */
    void answer(Exchange exchange, Reader reader) throws ApiException, StreamCutException {
        Client known = authenticate(exchange);
        Admission.Place place = admission.enter(known.intent().tenant().orElse(""));
        exchange.onEnd(place::leave);
        Routes.Action action = admission.parse(exchange.body(limits.maxBodyBytes(), place), body -> {
            Intent intent = known.intent().model(known(body.string("model"))).request(exchange.id());
            if (!ready.getAsBoolean()) {
                throw ApiException.of(NOT_READY);
            }
            body.ignore("user");
            Routes.Action read =
                    reader.read(body, new Client(known.name() + " at " + exchange.peer(), intent), exchange.id());
            body.refuseRest();
            return read;
        });
        action.answer(exchange);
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

    boolean isReady() {
        return ready.getAsBoolean();
    }

    static void health(Exchange exchange, boolean isWell) {
        exchange.send(
                isWell ? 200 : 503,
                Exchange.JSON,
                Json.object().put("status", isWell ? "ok" : "shut").toString());
    }

    private Client authenticate(Exchange exchange) throws ApiException {
        return authenticator
                .authenticate(exchange.credentials())
                .orElseThrow(() -> ApiException.unauthorized("The API key is missing or wrong."));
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
