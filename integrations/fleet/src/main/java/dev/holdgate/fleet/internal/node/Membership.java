package dev.holdgate.fleet.internal.node;

import dev.holdgate.fleet.internal.db.Database;
import dev.holdgate.fleet.internal.db.Migrations;
import dev.holdgate.fleet.internal.db.StateImport;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.node.NodeDirectory;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/** Makes a state directory a member of a fleet, or takes up its membership again. */
public final class Membership {
    private Membership() {}

    /** Only a node that decides acts is given the key of the pseudonyms. */
    public static FleetState join(String url, Duration lease, Path stateDir, boolean decides) {
        Database database = new Database(url);
        NodeDirectory directory = null;
        try {
            Migrations.apply(database);
            UUID fleet = database.query("select id from holdgate.fleet", row -> UUID.fromString(row.getString(1)))
                    .getFirst();
            directory = NodeDirectory.open(
                    stateDir, fleet, node -> checkpointOf(database, node), alone -> StateImport.once(database, alone));
            UUID run = UUID.randomUUID();
            takeOver(database, directory.state().sinkId(), run);
            FleetPseudonyms pseudonyms = decides ? FleetPseudonyms.of(database) : null;
            return new FleetState(
                    database, directory, new NodeLease(database, directory, run, lease, pseudonyms), pseudonyms);
        } catch (SQLException | IOException | RuntimeException e) {
            try (database;
                    NodeDirectory _ = directory) {
                if (e instanceof RuntimeException own) {
                    throw own;
                }
                Exception cause = e instanceof SQLException sql ? Database.unreachable(sql) : e;
                throw new StateException(
                        StateException.Kind.UNUSABLE,
                        "the state directory " + stateDir + " cannot be used: " + cause.getMessage(),
                        cause);
            }
        }
    }

    private static Optional<String> checkpointOf(Database database, UUID node) throws IOException {
        return database
                .use(connection -> Database.query(
                        connection,
                        "select checkpoint from holdgate.nodes where id = ? and checkpoint is not null",
                        row -> row.getString(1),
                        node))
                .stream()
                .findAny();
    }

    /**
     * An earlier run that did not leave has crashed, or is a copy that is still running. It can renew no more, and once its
     * lease has run out, all its slices count as spent.
     */
    private static void takeOver(Database database, UUID node, UUID run) throws SQLException, IOException {
        long leaseMillis = database.query(
                        "insert into holdgate.nodes as n (id, run) values (?, ?) on conflict (id) do update set run = excluded.run returning case when n.leased then n.lease_ms else 0 end",
                        row -> row.getLong(1),
                        node,
                        run)
                .getFirst();
        try {
            Thread.sleep(leaseMillis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("the wait for its last lease to run out was interrupted", e);
        }
        database.execute(
                "select holdgate.settle(run, array_agg(number), array_agg(bytes), array_agg(acts)) from holdgate.slices where node = ? group by run",
                node);
    }
}
