package dev.holdgate.fleet.internal.node;

import dev.holdgate.format.authority.Epochs;
import java.time.Duration;

/**
 * Runs a listener after each change of the fleet's policy, and once a second, until the lease ends. It has a thread of its
 * own, so that a listener which reads a file or asks the network never delays the lease.
 */
final class PolicyWatch implements Runnable {
    private static final Duration PERIOD = Duration.ofSeconds(1);

    private final NodeLease lease;
    private final Runnable listener;
    private long toldEpoch;

    PolicyWatch(NodeLease lease, Runnable listener) {
        this.lease = lease;
        this.listener = listener;
    }

    @Override
    public void run() {
        while (!lease.hasEnded()) {
            try {
                toldEpoch = lease.await(new Epochs(toldEpoch + 1, 0), PERIOD)
                        .epochs()
                        .policy();
                if (!lease.hasEnded()) {
                    listener.run();
                }
            } catch (InterruptedException | RuntimeException | Error _) {
                // The listener runs again in a second.
            }
        }
    }
}
