package dev.holdgate.format.act;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.Custody;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.json.Json;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What would take effect, as Holdgate observes it.
 *
 * @param bytes for a stream, the most that it may release
 * @param measurement null while unknown, as for an act that was refused a region
 * @param attributes what this kind of act adds. They are written to the log, so none may hold payload. A tensor has
 *     {@code dtype}, {@code shape}, {@code tensor} (its name) and {@code format}.
 * @param arguments those of a call, for the policy to read. They are never encoded: the measurement stands for them.
 */
public record Subject(
        ConsequenceClass consequence,
        Custody custody,
        long bytes,
        @Nullable Measurement measurement,
        Map<String, Value> attributes,
        @Nullable Json arguments) {
    /** The attribute that gives a stream's lifetime. */
    public static final String STREAM_MILLIS = "stream_ms";

    /** The attribute that says how many alternatives a generation asks for. It is absent if it asks for no log probabilities. */
    public static final String LOGPROBS = "logprobs";

    /** The attribute that gives the most tokens that a generation may have. */
    public static final String MAX_TOKENS = "max_tokens";

    /** The attribute that gives what a model was asked for, apart from its prompt, as a JSON object. */
    public static final String PARAMETERS = "parameters";

    public Subject {
        attributes = Attributes.of(attributes);
    }

    public Subject(
            ConsequenceClass consequence,
            Custody custody,
            long bytes,
            @Nullable Measurement measurement,
            Map<String, Value> attributes) {
        this(consequence, custody, bytes, measurement, attributes, null);
    }

    public boolean isCall() {
        return arguments != null;
    }

    /** Returns what a policy reads as {@code args}: a call's arguments, or the parameters of a request to a model. */
    public Json args() {
        if (arguments == null && attributes.get(PARAMETERS) instanceof Value.Text(String parameters)) {
            try {
                return Json.parse(parameters).requireObject();
            } catch (Refusal malformed) {
                throw new IllegalArgumentException("the act's parameters are no JSON object", malformed);
            }
        }
        return requireNonNullElse(arguments, Json.EMPTY);
    }

    /** Returns whether this is an envelope for text that is still to come. */
    public boolean isStream() {
        return attributes.containsKey(STREAM_MILLIS);
    }

    /** Returns whether content rules can apply to it. */
    public boolean holdsText() {
        return isStream() || isCall();
    }
}
