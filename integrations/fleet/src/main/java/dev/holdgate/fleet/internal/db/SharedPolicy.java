package dev.holdgate.fleet.internal.db;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.spi.SharedState;
import dev.holdgate.ped.spi.StoredPolicy;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** The fleet's policy, as its database holds it. */
public final class SharedPolicy {
    private static final String READ = """
        select f.policy_epoch, coalesce(p.revision, 0), f.policy, p.history, r.record
        from holdgate.fleet f left join holdgate.policy p on true left join holdgate.rules r on true
        where f.policy_epoch > ? or p.revision > ?""";
    private static final String WRITE = """
        insert into holdgate.policy as p (history) values (?)
        on conflict (only_row) do update set history = excluded.history, revision = p.revision + 1""";

    private SharedPolicy() {}

    /** Returns it if its epoch or its revision is higher than this. */
    public static Optional<StoredPolicy> after(Database database, long epoch, long revision) throws IOException {
        return database.use(connection -> read(connection, epoch, revision));
    }

    /** Revises it in one transaction, and returns what is stored afterwards. It waits for no node. */
    public static StoredPolicy change(Database database, SharedState.PolicyRevision revision) throws IOException {
        try {
            return database.transact(connection -> {
                Database.execute(connection, "select from holdgate.fleet for update");
                StoredPolicy stored = read(connection, -1, -1).orElseThrow();
                StoredPolicy.Change change = revision.revise(stored, SharedRules.withSpending(connection));
                if (change == null) {
                    return stored;
                }
                Database.execute(connection, WRITE, (Object) change.history());
                SharedRules.write(connection, change.rules());
                FleetEpochs.adopt(connection, change.digest());
                Database.execute(connection, "notify " + FleetEpochs.CHANNEL);
                return read(connection, -1, -1).orElseThrow();
            });
        } catch (SQLException e) {
            throw FleetEpochs.uncertain(e);
        }
    }

    private static Optional<StoredPolicy> read(Connection connection, long epoch, long revision) throws SQLException {
        return Database.query(
                        connection,
                        READ,
                        row -> new StoredPolicy(
                                row.getLong(1),
                                row.getLong(2),
                                row.getBytes(3) == null ? null : Digest.of(row.getBytes(3)),
                                row.getBytes(4),
                                row.getBytes(5)),
                        epoch,
                        revision)
                .stream()
                .findAny();
    }
}
