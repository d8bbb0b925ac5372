package dev.holdgate.format.act;

import org.jspecify.annotations.Nullable;

/**
 * The thing that a destination's name stands for.
 *
 * @param type as the policy declares it, such as {@code directory}
 * @param identity who the destination itself says it is
 * @param jurisdiction absent unless the policy declares one
 */
public record Endpoint(
        String type, String identity, @Nullable String jurisdiction) {
    /** What an identity starts with when the host has said who gets the bytes. */
    public static final String RECIPIENT = "recipient:";

    public boolean namesRecipient() {
        return identity.startsWith(RECIPIENT);
    }

    /** Returns the identity of a target together with the key, if any, that what it receives is sealed for. */
    public static String identity(String target, @Nullable String recipient) {
        return recipient == null ? target : target + " sealed for " + recipient;
    }
}
