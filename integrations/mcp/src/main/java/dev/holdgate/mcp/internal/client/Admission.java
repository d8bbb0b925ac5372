package dev.holdgate.mcp.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import dev.holdgate.data.Canonical;
import dev.holdgate.mcp.internal.rpc.Mirrors;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Who may use the listener. A web page can reach loopback too, so its origin is checked first. */
public final class Admission {
    private static final int MIN_TOKEN_CHARS = 16;
    private static final Pattern ORIGIN = Pattern.compile("https?://(.+?)(:[0-9]+)?");

    private final byte[] authorisation;
    private final Set<String> origins;

    /**
     * Takes the token that every request must bear, and the origins to allow besides those on loopback.
     *
     * @throws IllegalArgumentException if the token could be guessed
     */
    public Admission(String token, Collection<String> origins) {
        if (token.length() < MIN_TOKEN_CHARS || !token.matches("[!-~]+")) {
            throw new IllegalArgumentException(
                    "the token has fewer than " + MIN_TOKEN_CHARS + " characters, or one that is not visible ASCII");
        }
        this.authorisation = token.getBytes(UTF_8);
        this.origins = Set.copyOf(origins);
    }

    /** Checks the origin, and lets its page read the response. A preflight bears no token, so it is answered here. */
    boolean answersPreflight(HttpExchange exchange) throws Rejection, IOException {
        Headers request = exchange.getRequestHeaders();
        Headers response = exchange.getResponseHeaders();
        response.set("Vary", "Origin");
        for (String origin : request.getOrDefault("Origin", List.of())) {
            Matcher parts = ORIGIN.matcher(origin);
            if (!origins.contains(origin) && !(parts.matches() && Canonical.isLoopback(parts.group(1)))) {
                throw new Rejection(403, "this origin is not allowed");
            }
        }
        if (!request.containsKey("Origin")) {
            return false;
        }
        response.set("Access-Control-Allow-Origin", request.getFirst("Origin"));
        response.set("Access-Control-Expose-Headers", Mirrors.SESSION + ", WWW-Authenticate");
        if (!exchange.getRequestMethod().equals("OPTIONS") || !request.containsKey("Access-Control-Request-Method")) {
            return false;
        }
        response.set("Access-Control-Allow-Methods", "POST, GET, DELETE");
        // Each tool names its own Mcp-Param headers, so no list could have them all.
        request.getOrDefault("Access-Control-Request-Headers", List.of())
                .forEach(names -> response.add("Access-Control-Allow-Headers", names));
        exchange.sendResponseHeaders(204, -1);
        return true;
    }

    void requireToken(HttpExchange exchange) throws Rejection {
        Headers headers = exchange.getRequestHeaders();
        String[] credentials =
                requireNonNullElse(headers.getFirst("Authorization"), "").split(" +", 2);
        if (credentials.length < 2
                || !credentials[0].equalsIgnoreCase("Bearer")
                || !MessageDigest.isEqual(credentials[1].getBytes(UTF_8), authorisation)) {
            exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
            throw new Rejection(401, "the request needs the gateway's token");
        }
    }
}
