package dev.holdgate.ped.internal.policy.rule;

import dev.holdgate.Code;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.spi.term.Requirement;
import org.jspecify.annotations.Nullable;

/**
 * A rule's {@code logprobs}.
 *
 * @param reduces whether a generation that asks for too many alternatives gets fewer, or else is denied
 */
public record Logprobs(LogprobLimit limit, boolean reduces) {
    /** Says why an act is denied, or returns null. */
    Requirement.@Nullable Unmet exceededBy(Descriptor act) {
        Object asked = Field.LOGPROBS.of(act);
        if (reduces || asked == null || (asked instanceof Long top && top <= limit.top())) {
            return null;
        }
        return new Requirement.Unmet(
                Code.PRECISION_MISMATCH,
                "the rule's 'logprobs' allows the top " + limit.top() + " for each token, but the act asks for "
                        + asked,
                "Ask for at most " + limit.top() + ", or have the rule give that many with 'otherwise: reduce'.");
    }
}
