package dev.holdgate.fleet.internal.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Changes the fleet's epochs. Each change returns once no node can let anything through under the old ones.
 *
 * <p>A node marks itself leased and only then reads the epochs. A change is committed and only then looks for leased
 * nodes. So a node either is waited for or sees the change, and no clock but each party's own monotonic one is trusted.
 */
public record FleetEpochs(Database database) {
    public static final String CHANNEL = "holdgate_epochs";

    private static final String BEHIND = " where leased and (policy_epoch < ? or revocation_epoch < ?)";
    private static final long MAX_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** What the fleet has in force. */
    public record InForce(Epochs epochs, @Nullable Digest policy, Set<Revocation> revoked) {}

    public static Epochs epochs(Connection connection) throws SQLException {
        return Database.query(
                        connection,
                        "select policy_epoch, revocation_epoch from holdgate.fleet",
                        row -> new Epochs(row.getLong(1), row.getLong(2)))
                .getFirst();
    }

    /** Reads it in one statement, and so at one moment. */
    public static InForce read(Connection connection) throws SQLException {
        Set<Revocation> revoked = new HashSet<>();
        return Database.query(
                        connection,
                        "select policy_epoch, revocation_epoch, policy, scope, name from holdgate.fleet left join holdgate.revocations on true",
                        row -> {
                            if (row.getString(4) != null) {
                                revoked.add(new Revocation(
                                        Revocation.Scope.valueOf(row.getString(4)),
                                        new String(row.getBytes(5), UTF_8)));
                            }
                            return new InForce(
                                    new Epochs(row.getLong(1), row.getLong(2)),
                                    row.getBytes(3) == null ? null : Digest.of(row.getBytes(3)),
                                    revoked);
                        })
                .getFirst();
    }

    static int adopt(Connection connection, Digest policy) throws SQLException {
        return Database.execute(
                connection,
                "update holdgate.fleet set policy_epoch = policy_epoch + (policy is distinct from ?)::int, policy = ?",
                policy.toBytes(),
                policy.toBytes());
    }

    public Epochs revoke(Revocation given, Attribution attribution) throws IOException {
        Revocation revocation = given.wellFormed();
        return change(connection -> {
            raise(connection);
            return insert(connection, revocation, attribution, System.currentTimeMillis());
        });
    }

    /** Puts a revocation in force, in the epoch that this transaction has raised. Returns 1 if it is new. */
    public static int insert(
            Connection connection, Revocation revocation, @Nullable Attribution attribution, long wallMillis)
            throws SQLException {
        RevocationHistory.add(connection, false, revocation, attribution, wallMillis);
        int added = Database.execute(
                connection,
                "insert into holdgate.revocations values (?, ?, ?) on conflict do nothing",
                key(revocation),
                revocation.scope().name(),
                revocation.name().getBytes(UTF_8));
        if (added > 0) {
            RevocationHistory.markOrigin(connection, revocation);
        }
        if (added > 0
                && !revocation.equals(Revocation.EVERYTHING)
                && Database.query(connection, "select count(*) from holdgate.revocations", row -> row.getInt(1))
                                .getFirst()
                        > Revocation.MAX_IN_FORCE) {
            throw Revocation.tooMany();
        }
        return added;
    }

    public Epochs lift(Revocation revocation, Attribution attribution) throws IOException {
        return change(connection -> {
            raise(connection);
            int lifted = 0;
            for (Revocation stored : read(connection).revoked) {
                if (stored.canonical().equals(revocation.canonical())) {
                    RevocationHistory.add(connection, true, stored, attribution, System.currentTimeMillis());
                    lifted += Database.execute(
                            connection, "delete from holdgate.revocations where key = ?", (Object) key(stored));
                }
            }
            return lifted;
        });
    }

    /** Returns who made each revocation in force, when and why, where that is known. */
    public List<RevocationChange> origins() throws IOException {
        return database.use(RevocationHistory::origins);
    }

    public Set<Revocation> revocations() throws IOException {
        return database.use(FleetEpochs::read).revoked;
    }

    private static void raise(Connection connection) throws SQLException {
        Database.execute(connection, "update holdgate.fleet set revocation_epoch = revocation_epoch + 1");
    }

    static byte[] key(Revocation revocation) {
        return Database.key(revocation.scope().name(), revocation.name());
    }

    private Epochs change(Database.Work<Integer> change) throws IOException {
        try {
            Epochs epochs = database.transact(connection -> {
                var _ = change.on(connection);
                Database.execute(connection, "notify " + CHANNEL);
                return epochs(connection);
            });
            await(epochs);
            return epochs;
        } catch (SQLException e) {
            throw uncertain(e);
        }
    }

    /** Returns the fleet's epochs, once every node has them or has lost its lease. */
    public Epochs awaitCurrent() throws IOException {
        try {
            Epochs epochs = database.run(FleetEpochs::epochs);
            await(epochs);
            return epochs;
        } catch (SQLException e) {
            throw uncertain(e);
        }
    }

    static IOException uncertain(SQLException failure) {
        return new IOException(
                "the change may or may not have taken hold, so make it again: "
                        + Database.unreachable(failure).getMessage(),
                failure);
    }

    private void await(Epochs epochs) throws SQLException {
        long startNanos = System.nanoTime();
        long pauseNanos = TimeUnit.MILLISECONDS.toNanos(1);
        for (long leaseNanos = longestLeaseBehind(epochs); leaseNanos > 0; leaseNanos = longestLeaseBehind(epochs)) {
            if (System.nanoTime() - startNanos > leaseNanos) {
                long waitedMillis = TimeUnit.NANOSECONDS.toMillis(leaseNanos);
                // Their leases have run out, so no later change need wait for them. One that has joined since has none.
                database.execute(
                        "update holdgate.nodes set leased = false" + BEHIND + " and lease_ms <= ?",
                        epochs.policy(),
                        epochs.revocation(),
                        waitedMillis);
                return;
            }
            LockSupport.parkNanos(pauseNanos);
            pauseNanos = Math.min(MAX_POLL_NANOS, pauseNanos * 3 / 2);
        }
    }

    private long longestLeaseBehind(Epochs epochs) throws SQLException {
        return TimeUnit.MILLISECONDS.toNanos(database.query(
                        "select max(lease_ms) from holdgate.nodes" + BEHIND,
                        row -> row.getLong(1),
                        epochs.policy(),
                        epochs.revocation())
                .getFirst());
    }
}
