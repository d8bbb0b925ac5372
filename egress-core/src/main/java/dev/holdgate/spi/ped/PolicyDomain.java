package dev.holdgate.spi.ped;

import dev.holdgate.Ped;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.Status;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.authority.Trust;
import dev.holdgate.format.json.Json;
import dev.holdgate.spi.state.ProtectedState;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All that a controller needs of a {@link Ped}. Any thread may call, and several at once. */
public interface PolicyDomain extends Ped {
    /** Returns the state that holds this PED's evidence. The sink reads it for itself. */
    ProtectedState state();

    /** Returns the destinations that the policy declares, by name. It is a new map after each reload, and otherwise the same. */
    Map<String, Declaration> destinations();

    /** Decides an act under the policy in force. It does not wait, and may be asked about one act several times. */
    Decision decide(Candidate candidate);

    /**
     * Returns the reduction that the policy demands of a tensor, if any. It records nothing and grants nothing: the
     * result must ask for authority itself.
     *
     * @param asked whether the caller has asked for a reduction, and so the tensor is not to leave as it is
     */
    default @Nullable Reduction reduction(Descriptor tensor, boolean asked) {
        return null;
    }

    /**
     * Refuses a tensor that is yet to be made, if it is sure to be denied whatever its values and its unknown attributes turn
     * out to be. It records and grants nothing, and may wait.
     */
    default void precheck(Descriptor tensor) throws Refusal {}

    /** Returns the value that a policy term has for a call, if any. It records and grants nothing. */
    default @Nullable Json termValue(String key, Descriptor call) throws Refusal {
        return null;
    }

    /**
     * Tells it where to find the readiness and the load that it reports to {@code holdgate status}. Its controller calls
     * this, and a server that has more to wait for may call it again.
     */
    default void reportFrom(Supplier<Optional<String>> whyNotReady, Supplier<Status> load) {}

    /** Says why it can decide no act just now, whatever its state is like, or returns null. It does not wait. */
    default @Nullable String whyNotReady() {
        return null;
    }

    /** Returns what verifies its authority, if it does not issue that through the issuer that it is given. */
    default @Nullable Trust trust() {
        return null;
    }

    /** Says why its policy file is not the policy in force, or nothing if it is. It never waits. */
    default Optional<String> policyProblem() {
        return Optional.empty();
    }
}
