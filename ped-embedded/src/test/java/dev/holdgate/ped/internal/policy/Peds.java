package dev.holdgate.ped.internal.policy;

import dev.holdgate.ped.internal.review.Desk;
import dev.holdgate.testing.MemoryState;
import java.util.Map;

final class Peds {
    private Peds() {}

    /** Puts a policy in force in a state that keeps no record of rules. */
    static PolicyPed inForce(Policy policy, MemoryState state, Desk desk) {
        return new PolicyPed(
                policy, state, desk, state.adoptPolicy(policy.digest()).policy(), Map.of());
    }
}
