package dev.holdgate.ped.spi;

import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.spi.state.ProtectedState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One node's view of the protected state that a fleet shares. It owns the directory that has the node's own evidence.
 *
 * <p>The fleet also stores the PED's record of rules, by which a renamed rule keeps its spending. To the fleet that record
 * is only bytes. StateErrors of the fleet's storage are {@link java.io.UncheckedIOException}.
 */
public interface SharedState extends ProtectedState, AutoCloseable {
    /** Works out the record of rules that goes with a new policy. It throws to refuse the policy. */
    interface RuleRevision {
        /**
         * Returns the record to store.
         *
         * @param stored the fleet's record, if it has one
         * @param hasSpending tells whether anything counted under a rule's name is still inside its window
         * @param inForce whether the policy is the fleet's already
         */
        byte[] revise(byte @Nullable [] stored, Predicate<String> hasSpending, boolean inForce);
    }

    /** Returns the state of this node's {@code NodeDirectory}. */
    ProtectedState local();

    /** Stores a new record of rules and puts a policy in force on every node, as one change. */
    Epochs adoptPolicy(Digest policy, RuleRevision revision);

    /** Returns the record of rules that was last stored, if any. */
    byte @Nullable [] ruleRecord();

    /**
     * Tells a listener the fleet's policy and its epoch, after each change and about once a second. The listener's thread
     * may wait. Call it once.
     */
    void watchPolicy(ObjLongConsumer<Digest> listener);

    /** Returns the fleet's spending in those budgets, of these names and windows, that this node has used lately. */
    List<Spending> spending(Map<String, Duration> windows);

    /** Leaves the fleet, and closes the directory. It can be repeated. */
    @Override
    void close();
}
