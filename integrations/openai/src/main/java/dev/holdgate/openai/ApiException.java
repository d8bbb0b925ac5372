package dev.holdgate.openai;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Retry;
import dev.holdgate.StreamCutException;
import java.io.Serial;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A failure that the client is told of, in OpenAI's error shape. Put no payload in its message. */
public final class ApiException extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    /** OpenAI's clients would sleep through a longer wait, or try again too soon, so they are told not to try. */
    private static final long MAX_RETRY_SECONDS = 60;

    private final int status;
    private final @Nullable String param;
    private final @Nullable String code;
    private final Retry retry;

    ApiException(int status, @Nullable String code, String message) {
        this(status, code, message, null, Retry.NEVER);
    }

    ApiException(int status, @Nullable String code, String message, @Nullable String param, Retry retry) {
        super(message, null, false, false);
        this.status = status;
        this.param = param;
        this.code = code;
        this.retry = retry;
    }

    /** Returns a 400 whose message is the parameter's name and then a rule, such as {@code "must not be empty"}. */
    public static ApiException invalid(String param, String rule) {
        return new ApiException(400, "invalid_value", "'" + param + "' " + rule + ".", param, Retry.NEVER);
    }

    /** Returns the 400 for a prompt that leaves no room for an answer. */
    public static ApiException contextLengthExceeded(int promptTokens, int contextTokens) {
        return new ApiException(
                400,
                "context_length_exceeded",
                "This model's maximum context length is " + contextTokens + " tokens, and the prompt has "
                        + promptTokens + ". Shorten it to leave room for the answer.");
    }

    /** Returns a 401 that says what is wrong with a credential. */
    public static ApiException unauthorized(String message) {
        return new ApiException(401, "invalid_api_key", message);
    }

    /** Returns a 503, which OpenAI's clients try again by themselves. */
    public static ApiException unavailable(String message) {
        return new ApiException(503, null, message, null, Retry.LATER);
    }

    static ApiException of(Denied denied) {
        boolean passes = !(denied.retry() instanceof Retry.Never);
        int status = switch (denied.code()) {
            case SCOPE_MISMATCH -> passes ? 429 : 403;
            // A generation that its engine has closed is the server's failure, and nothing that the client may not do.
            case FAIL_CLOSED, NO_FINALITY_AUTHORITY -> 503;
            default -> passes ? 503 : 403;
        };
        return new ApiException(status, denied.code().id(), denied.outward(), null, denied.retry());
    }

    /** Returns what a client is told of any failure. One that nobody expected is logged, without its message. */
    static ApiException of(Throwable failure, String requestId) {
        if (failure instanceof ApiException told) {
            return told;
        }
        if (failure instanceof StreamCutException cut) {
            return of(cut.denial());
        }
        if (failure instanceof NotReleasedException refused && refused.outcome() instanceof Denied denied) {
            return of(denied);
        }
        Exception withoutMessage = new Exception(failure.getClass().getName());
        withoutMessage.setStackTrace(failure.getStackTrace());
        System.getLogger("dev.holdgate.openai")
                .log(System.Logger.Level.ERROR, "Request " + requestId + " failed", withoutMessage);
        return new ApiException(500, null, "The server failed. (request " + requestId + ")");
    }

    /** Returns the HTTP status. */
    public int status() {
        return status;
    }

    Map<String, String> headers() {
        if (retry instanceof Retry.After after) {
            return Map.of(
                    "Retry-After", Long.toString(after.seconds()),
                    "X-Should-Retry", Boolean.toString(after.seconds() <= MAX_RETRY_SECONDS));
        }
        return status == 401 ? Map.of("WWW-Authenticate", "Bearer") : Map.of();
    }

    ObjectNode body() {
        String type = switch (status) {
            case 403 -> "permission_error";
            case 429 -> "rate_limit_error";
            default -> status >= 500 ? "server_error" : "invalid_request_error";
        };
        ObjectNode body = Json.object();
        body.putObject("error")
                .put("message", getMessage())
                .put("type", type)
                .put("param", param)
                .put("code", code);
        return body;
    }
}
