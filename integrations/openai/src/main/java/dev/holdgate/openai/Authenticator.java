package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Intent;
import java.security.MessageDigest;
import java.util.Map;
import java.util.Optional;

/** Says who is asking. It alone decides the destination, the tenant and the labels: nothing in a request's body can. */
@FunctionalInterface
public interface Authenticator {
    /**
     * Returns the client, or nothing for a 401. Many threads call it at once, and it may block.
     *
     * @throws ApiException to say why the credential is refused, or that it cannot be checked for now
     */
    Optional<Client> authenticate(Credentials credentials) throws ApiException;

    /** Returns one that knows these API keys. The time that it takes does not show how much of a key was right. */
    static Authenticator ofKeys(Map<String, Intent> keys) {
        Map<String, Intent> known = Map.copyOf(keys);
        return credentials -> credentials
                .bearerToken()
                .flatMap(given -> known.entrySet().stream()
                        .filter(key -> MessageDigest.isEqual(
                                given.getBytes(UTF_8), key.getKey().getBytes(UTF_8)))
                        .map(key -> new Client("API key", key.getValue()))
                        .findAny());
    }
}
