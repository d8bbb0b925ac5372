package dev.holdgate.ped.spi;

import dev.holdgate.spi.state.ProtectedState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One node's view of the protected state that a fleet shares. It owns the directory that has the node's own evidence.
 *
 * <p>Failures of the fleet's storage are {@link java.io.UncheckedIOException}.
 */
public interface SharedState extends ProtectedState, AutoCloseable {
    /** Decides what becomes of the fleet's policy, while no other node can change it. It throws to refuse. */
    interface PolicyRevision {
        /**
         * Returns what to store, or null to leave all as it is.
         *
         * @param hasSpending tells whether anything counted under a rule's name is still inside its window
         */
        StoredPolicy.@Nullable Change revise(StoredPolicy stored, Predicate<String> hasSpending);
    }

    /** Returns the state of this node's {@code NodeDirectory}. */
    ProtectedState local();

    /**
     * Changes the fleet's policy in one step, and raises its epoch if the digest is another. It returns what is stored
     * afterwards, once this node has that epoch or has lost its lease.
     */
    StoredPolicy changePolicy(PolicyRevision revision);

    /** Returns the fleet's policy, in the same way, if its epoch or its revision is higher than this. */
    @Nullable
    StoredPolicy policyAfter(long epoch, long revision);

    /** Returns once every node has the fleet's epochs, or has lost its lease. */
    void awaitOtherNodes();

    /** Runs a listener after each rise of the policy's epoch, and about once a second. Its thread may wait. Call it once. */
    void watchPolicy(Runnable listener);

    /** Returns the fleet's spending in those budgets, of these names and windows, that this node has used lately. */
    List<Spending> spending(Map<String, Duration> windows);

    /** Leaves the fleet, and closes the directory. It can be repeated. */
    @Override
    void close();
}
