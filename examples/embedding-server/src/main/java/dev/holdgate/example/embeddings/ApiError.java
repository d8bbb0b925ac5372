package dev.holdgate.example.embeddings;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdgate.Code;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome.Denied;
import org.jspecify.annotations.Nullable;

/** A failure, as OpenAI's clients expect to be told of it. */
final class ApiError extends Exception {
    final int status;
    private final @Nullable String param;
    private final @Nullable String code;

    ApiError(int status, String message, @Nullable String param, @Nullable String code) {
        super(message, null, false, false);
        this.status = status;
        this.param = param;
        this.code = code;
    }

    static ApiError of(NotReleasedException refused) {
        return refused.outcome() instanceof Denied denied
                ? new ApiError(
                        denied.code() == Code.FAIL_CLOSED ? 503 : 403,
                        denied.outward(),
                        null,
                        denied.code().id())
                : new ApiError(500, "The delivery failed.", null, null);
    }

    ObjectNode body() {
        ObjectNode body = JsonNodeFactory.instance.objectNode();
        body.putObject("error")
                .put("message", getMessage())
                .put(
                        "type",
                        status >= 500 ? "server_error" : status == 403 ? "permission_error" : "invalid_request_error")
                .put("param", param)
                .put("code", code);
        return body;
    }
}
