package dev.holdgate.ped.internal.policy.rule;

import dev.holdgate.Code;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.spi.term.Requirement;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A rule's {@code logprobs}.
 *
 * @param reduces whether a generation that asks for too many alternatives gets fewer, or else is denied
 * @param allowsBias whether a request may have {@code logit_bias} as well
 */
public record Logprobs(LogprobLimit limit, boolean reduces, boolean allowsBias) {
    /** What a rule without the key has. */
    public static final Logprobs NONE = new Logprobs(LogprobLimit.NONE, true, false);

    /** Below these, a penalty favours the tokens that the client has put in its prompt. */
    private static final Map<String, Integer> NEUTRAL_PENALTIES =
            Map.of("frequency_penalty", 0, "presence_penalty", 0, "repeat_penalty", 1, "repetition_penalty", 1);

    /** Says why an act is denied, or returns null. */
    Requirement.@Nullable Unmet exceededBy(Descriptor act) {
        Object asked = Field.LOGPROBS.of(act);
        if (asked != null && !allowsBias && forcesTokens(act.subject().args().members())) {
            return new Requirement.Unmet(
                    Code.PRECISION_MISMATCH,
                    "the act asks for log probabilities together with 'logit_bias', a JSON schema or a penalty that rewards repeats, which is how models are extracted",
                    "Ask for only one of them, or put 'logit_bias: allow' in the rule's 'logprobs'.");
        }
        if (reduces || asked == null || (asked instanceof Long top && top <= limit.top())) {
            return null;
        }
        return new Requirement.Unmet(
                Code.PRECISION_MISMATCH,
                "the rule's 'logprobs' allows the top " + limit.top() + " for each token, but the act asks for "
                        + asked,
                "Ask for at most " + limit.top() + ", or have the rule give that many with 'otherwise: reduce'.");
    }

    /** A client that can make the model choose any token can read out every token's log probability. */
    private static boolean forcesTokens(Map<String, Object> parameters) {
        return parameters.containsKey("logit_bias")
                || "json_schema".equals(parameters.get("response_format"))
                || NEUTRAL_PENALTIES.entrySet().stream()
                        .anyMatch(each -> parameters.get(each.getKey()) instanceof Number given
                                && given.doubleValue() < each.getValue());
    }
}
