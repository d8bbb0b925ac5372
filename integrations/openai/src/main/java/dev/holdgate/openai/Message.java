package dev.holdgate.openai;

import java.util.Locale;

/**
 * One turn of a chat. Its {@code toString} shows none of the text.
 *
 * @param content its text; several parts are joined by line feeds
 */
public record Message(Role role, String content) {
    /** Who speaks. OpenAI's {@code developer} is {@link #SYSTEM}. */
    public enum Role {
        /** The application's instructions. */
        SYSTEM,
        /** The person. */
        USER,
        /** The model, in an earlier turn. */
        ASSISTANT;

        /** Returns the name as chat templates write it, such as {@code user}. */
        public String id() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Override
    public String toString() {
        return "Message[" + role.id() + ", " + content.length() + " characters]";
    }
}
