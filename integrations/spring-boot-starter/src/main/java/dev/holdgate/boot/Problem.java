package dev.holdgate.boot;

import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.Retry;
import dev.holdgate.StreamCutException;
import dev.holdgate.format.json.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;

/** What a web client is told of an act that was not released: a problem detail of RFC 9457, in outward words alone. */
record Problem(HttpStatus status, String detail, @Nullable Denied denied) {
    private static final int MAX_CAUSES = 32;

    /** Finds one among a failure's causes, since advisors and proxies wrap what they pass on. */
    static Optional<Problem> in(Throwable failure) {
        return Stream.iterate(failure, cause -> cause != null, Throwable::getCause)
                .limit(MAX_CAUSES)
                .flatMap(cause -> Stream.ofNullable(of(cause)))
                .findFirst();
    }

    private static @Nullable Problem of(Throwable cause) {
        String words = String.valueOf(cause.getMessage());
        return switch (cause) {
            case NotReleasedException e when e.outcome() instanceof Denied denied -> of(denied);
            case NotReleasedException e
            when e.outcome() instanceof Outcome.Pending -> new Problem(HttpStatus.FORBIDDEN, words, null);
            case StreamCutException cut when !cut.isInDoubt() -> of(cut.denial());
            case NotReleasedException _, StreamCutException _ ->
                new Problem(HttpStatus.INTERNAL_SERVER_ERROR, words, null);
            default -> null;
        };
    }

    private static Problem of(Denied denied) {
        boolean passes = !(denied.retry() instanceof Retry.Never);
        HttpStatus status = switch (denied.code()) {
            case SCOPE_MISMATCH -> passes ? HttpStatus.TOO_MANY_REQUESTS : HttpStatus.FORBIDDEN;
            case FAIL_CLOSED, NO_FINALITY_AUTHORITY -> HttpStatus.SERVICE_UNAVAILABLE;
            default -> passes ? HttpStatus.SERVICE_UNAVAILABLE : HttpStatus.FORBIDDEN;
        };
        return new Problem(status, denied.outward(), denied);
    }

    /** A request that was refused before it had an intent is no act, so its reason would otherwise be nowhere. */
    void logUnlessAnAct() {
        if (denied != null && denied.id().isEmpty()) {
            System.getLogger(Problem.class.getName())
                    .log(System.Logger.Level.WARNING, "Holdgate refused a request: " + denied);
        }
    }

    Map<String, String> headers() {
        Map<String, String> headers = new HashMap<>();
        headers.put(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        headers.put(HttpHeaders.CONTENT_LENGTH, Integer.toString(body().length));
        if (denied != null && denied.retry() instanceof Retry.After after) {
            headers.put(HttpHeaders.RETRY_AFTER, Long.toString(after.seconds()));
        }
        return headers;
    }

    byte[] body() {
        Map<String, Object> members =
                new HashMap<>(Map.of("status", status.value(), "title", status.getReasonPhrase(), "detail", detail));
        if (denied != null) {
            members.put("code", denied.code().id());
            denied.id().ifPresent(id -> members.put("act", id));
        }
        try {
            return Json.of(members).utf8();
        } catch (Refusal e) {
            throw new IllegalStateException("a denial's outward words are not well-formed text", e);
        }
    }
}
