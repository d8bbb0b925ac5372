package dev.holdgate.ped.internal.policy.live;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.policy.Policy;
import java.util.Map;

/**
 * Where a policy is put in force: a state directory, or a fleet. It refuses a policy with {@link
 * dev.holdgate.ped.PolicyException}, and a failure of its storage is {@link java.io.UncheckedIOException}.
 */
public interface PolicyStore {
    /**
     * A policy in force.
     *
     * @param digest what the log calls it
     * @param keptAs the name that each rule's budgets and marks are stored under
     */
    record Adopted(Policy policy, Digest digest, long epoch, Map<String, String> keptAs) {}

    /**
     * Puts a policy in force, and returns the one that is in force afterwards.
     *
     * @param evenIfSuperseded whether a fleet is to go back to a policy that it has left
     */
    Adopted adopt(Policy policy, boolean evenIfSuperseded);

    /** Returns the policy in force. Unless another node has changed that, it is the value that was returned last. */
    Adopted latest();

    /** Puts a policy's text in this node's log, which comes before any act is decided by it. */
    void logText(Adopted adopted);

    /** Returns once no other node can let anything through under an earlier policy. */
    void awaitOtherNodes();
}
