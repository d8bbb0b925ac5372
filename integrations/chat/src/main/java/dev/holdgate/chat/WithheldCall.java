package dev.holdgate.chat;

import dev.holdgate.Outcome;
import dev.holdgate.spi.ToolCall;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The stand-in for a tool call whose arguments need a redaction. It keeps the tool loop going: it has the call's ID and name,
 * and in place of its arguments the words that the model is to be told. Those are no JSON, so not even a tool that is not
 * governed can run with them.
 *
 * <p>A governed tool returns {@link #told} as its result, and does not run. A governed model passes each earlier call's
 * arguments through {@link #forProvider}, since providers refuse arguments that are no JSON object.
 */
public final class WithheldCall {
    private static final String OPENING = "Holdgate withheld this call's arguments. ";

    private WithheldCall() {}

    static String arguments(Outcome.Denied why) {
        return OPENING + ToolCall.forModel(why);
    }

    /** Returns what the model is told, if these are the arguments of a stand-in. */
    public static Optional<String> told(@Nullable String arguments) {
        return Optional.ofNullable(arguments).filter(words -> words.startsWith(OPENING));
    }

    /** Returns an empty object for the arguments of a stand-in, and any others as they are. */
    public static String forProvider(String arguments) {
        return told(arguments).isPresent() ? "{}" : arguments;
    }
}
