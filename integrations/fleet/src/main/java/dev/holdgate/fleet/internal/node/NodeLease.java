package dev.holdgate.fleet.internal.node;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Code;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.Retry;
import dev.holdgate.fleet.internal.db.Database;
import dev.holdgate.fleet.internal.db.FleetEpochs;
import dev.holdgate.fleet.internal.db.RevocationHistory;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.ped.node.NodeDirectory;
import dev.holdgate.spi.state.RevocationChange;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/**
 * A node's right to act on the epochs that it has. A thread of its own renews it, and takes up a change as soon as it is
 * announced. {@link FleetEpochs} says why that is enough.
 */
final class NodeLease {
    private static final Duration RETRY = Duration.ofMillis(200);
    private static final Denied LAPSED = new Denied(
                    Code.AUTHORITY_UNCERTAIN,
                    "fleet:lease",
                    "the node has no lease from the fleet's database, so it may have missed a revocation",
                    "Restore its way to the database. It then recovers by itself, unless its warning says to restart it.")
            .withRetry(Retry.LATER);

    final UUID run;
    final UUID node;

    private final Database database;
    private final NodeDirectory directory;
    private final Duration length;
    private final @Nullable FleetPseudonyms pseudonyms;
    private final Thread thread =
            Thread.ofPlatform().name("holdgate-lease").daemon().unstarted(this::keep);
    private volatile Term term = new Term(0, System.nanoTime(), 0);
    private volatile @Nullable Connection connection;
    private volatile boolean ended;

    /** What this node has taken up. It is set under this object's monitor, which is then notified. */
    private volatile FleetEpochs.@Nullable InForce applied;

    private long publishedSize;
    private boolean warned;

    /** The number rises after each lapse. Both clocks count, since the monotonic one stops while a machine sleeps. */
    private record Term(long number, long untilNanos, long untilMillis) {
        boolean isRunning() {
            return System.nanoTime() - untilNanos < 0 && System.currentTimeMillis() < untilMillis;
        }
    }

    /** Another run has taken this node's place, so the lease can never be renewed. */
    private static final class ReplacedException extends SQLException {
        ReplacedException(String why) {
            super(why);
        }
    }

    NodeLease(
            Database database,
            NodeDirectory directory,
            UUID run,
            Duration length,
            @Nullable FleetPseudonyms pseudonyms) {
        this.pseudonyms = pseudonyms;
        this.database = database;
        this.directory = directory;
        this.node = directory.state().sinkId();
        this.run = run;
        this.length = length;
    }

    /** Gets the first lease, and gives the database a checkpoint that covers this start. */
    void start() throws SQLException {
        try {
            renew();
            directory.signLog();
            renew();
        } catch (SQLException | RuntimeException failure) {
            disconnect();
            throw failure;
        }
        thread.start();
    }

    /** Returns the number of the term that is running. It never blocks. */
    long require() throws Refusal {
        Term now = term;
        if (ended || !now.isRunning()) {
            throw new Refusal(LAPSED);
        }
        return now.number;
    }

    boolean isRunning() {
        return !ended && term.isRunning();
    }

    boolean hasEnded() {
        return ended;
    }

    /** Waits until this node has taken up these epochs or later ones. If that takes a whole lease, it has lapsed. */
    void requireEpochs(Epochs least) throws Refusal, InterruptedException {
        if (!reached(least, await(least, length))) {
            throw new Refusal(LAPSED);
        }
    }

    /** Returns what is in force here, as soon as it has reached these epochs, or else when the time is up. */
    synchronized FleetEpochs.InForce await(Epochs least, Duration maxWait) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + maxWait.toNanos();
        while (!ended && !reached(least, requireNonNull(applied)) && deadlineNanos - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
        }
        return requireNonNull(applied);
    }

    private static boolean reached(Epochs least, FleetEpochs.InForce inForce) {
        return !inForce.epochs().isBehind(least);
    }

    private void keep() {
        while (!ended) {
            try {
                renewAndWait();
            } catch (RuntimeException | Error _) {
                // There was not even the memory to warn. The lease lapses meanwhile, which keeps acts out.
                LockSupport.parkNanos(RETRY.toNanos());
            }
        }
        disconnect();
    }

    private void renewAndWait() {
        try {
            renew().unwrap(PGConnection.class).getNotifications((int) length.toMillis() / 3);
            warned = false;
        } catch (SQLException | RuntimeException | Error failure) {
            boolean warn = !ended && (!warned || failure instanceof ReplacedException);
            if (failure instanceof ReplacedException) {
                ended = true;
            }
            warned = true;
            disconnect();
            if (warn) {
                System.getLogger("dev.holdgate.fleet")
                        .log(System.Logger.Level.WARNING, "The lease cannot be renewed: " + failure.getMessage());
            }
            LockSupport.parkNanos(RETRY.toNanos());
        }
    }

    private Connection renew() throws SQLException {
        Connection open = connection;
        if (open == null) {
            open = database.connect();
            connection = open;
            open.setNetworkTimeout(Runnable::run, (int) length.toMillis());
            Database.execute(open, "listen " + FleetEpochs.CHANNEL);
        }
        while (true) {
            // A tenth is given up, for clocks that run at different rates.
            Term next = new Term(
                    term.number,
                    System.nanoTime() + length.toNanos() / 10 * 9,
                    System.currentTimeMillis() + length.toMillis() / 10 * 9);
            if (applied != null && !ended) {
                acknowledge(open, true);
            }
            if (applied != null && FleetEpochs.epochs(open).equals(applied.epochs())) {
                term = term.isRunning() ? next : new Term(next.number + 1, next.untilNanos, next.untilMillis);
                return open;
            }
            apply(open, FleetEpochs.read(open));
        }
    }

    private void acknowledge(Connection open, boolean leased) throws SQLException {
        NodeDirectory.SignedCheckpoint latest = directory.latestCheckpoint();
        Epochs epochs = directory.state().epochs();
        int rows = Database.execute(
                open,
                """
                update holdgate.nodes set leased = ?, lease_ms = ?, seen = clock_timestamp(), policy_epoch = ?, revocation_epoch = ?,
                checkpoint = coalesce(?, checkpoint) where id = ? and run = ?""",
                leased,
                length.toMillis(),
                epochs.policy(),
                epochs.revocation(),
                latest.records() > publishedSize ? latest.note() : null,
                node,
                run);
        if (rows == 0) {
            throw new ReplacedException(
                    "a copy of its state directory has joined in its place, or the database has been rolled back: restart it");
        }
        publishedSize = latest.records();
    }

    private void apply(Connection open, FleetEpochs.InForce fleet) throws SQLException {
        if (fleet.epochs().isBehind(directory.state().epochs())) {
            throw new SQLException(
                    "its epochs are behind this node's, so it has been rolled back and may have lost revocations");
        }
        List<RevocationChange> missed = RevocationHistory.between(
                open, directory.state().epochs().revocation(), fleet.epochs().revocation());
        if (pseudonyms != null) {
            pseudonyms.refresh(open);
        }
        directory.follow(fleet.epochs(), fleet.policy(), fleet.revoked(), missed);
        synchronized (this) {
            applied = fleet;
            notifyAll();
        }
    }

    private void disconnect() {
        Connection open = connection;
        connection = null;
        if (open != null) {
            Database.discard(open);
        }
    }

    /** Lets nothing more through. */
    void end() {
        synchronized (this) {
            ended = true;
            notifyAll();
        }
        disconnect();
        try {
            thread.join(length);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    /** Publishes the log's last checkpoint and gives the lease back, so that no revocation waits for this node. */
    void giveUp() throws SQLException {
        var _ = database.run(open -> {
            acknowledge(open, false);
            return true;
        });
    }
}
