package dev.holdgate.mcp.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.mcp.internal.rpc.Member;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What it means when a server answers a request with a status other than success. */
final class Statuses {
    private static final int MAX_CAUSE_CHARS = 300;

    private Statuses() {}

    /** Returns an {@link AnswerFault} if the status says that the request was not carried out. */
    static IOException failure(HttpResponse<?> response, byte[] body, @Nullable String token) {
        int status = response.statusCode();
        // A conflict can mean that it is under way, and a 302 or a 303 can follow its success.
        boolean refused =
                status / 100 == 4 ? status != 409 : Set.of(301, 307, 308).contains(status);
        String fact = "the server " + (refused ? "refused the request" : "answered") + " with the status " + status;
        String message = fact
                + response.headers()
                        .firstValue("Location")
                        .flatMap(location -> moved(response.uri(), location))
                        .map(url -> ". No redirect is followed: the URL to use is " + url)
                        .orElse("");
        if (!refused) {
            return new IOException(message);
        }
        StringJoiner cause = new StringJoiner("; ", ": ", "").setEmptyValue("");
        said(response, new String(body, UTF_8)).ifPresent(cause::add);
        Stream.of("WWW-Authenticate", "Retry-After")
                .forEach(
                        name -> response.headers().firstValue(name).ifPresent(value -> cause.add(name + ": " + value)));
        return new AnswerFault(
                message,
                fact + brief(token == null ? cause.toString() : cause.toString().replace(token, "[token]")),
                status == 408 || status == 429);
    }

    /** A query may hold a key, so it is not shown. */
    private static Optional<String> moved(URI from, String location) {
        try {
            URI to = from.resolve(location);
            return Optional.ofNullable(to.getHost())
                    .map(host -> to.getScheme() + "://" + host + (to.getPort() < 0 ? "" : ":" + to.getPort())
                            + to.getRawPath() + (to.getRawQuery() == null ? "" : ", with its query"));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    private static Optional<String> said(HttpResponse<?> response, String body) {
        return Stream.of("error.message", "error_description", "message", "detail", "error")
                .flatMap(path -> Member.at(body, path.split("\\.", -1)).stream())
                .map(found -> String.valueOf(found.value()))
                .findFirst()
                .or(() -> response.headers()
                                .firstValue("Content-Type")
                                .orElse("text/plain")
                                .startsWith("text/plain")
                        ? Optional.of(body.strip())
                        : Optional.empty())
                .filter(text -> !text.isEmpty());
    }

    /** Returns the start of a server's words, as one well-formed line. */
    static String brief(String words) {
        String start = words.substring(0, Math.min(words.length(), MAX_CAUSE_CHARS));
        return new String(start.getBytes(UTF_8), UTF_8).replaceAll("\\p{Cntrl}+", " ");
    }
}
