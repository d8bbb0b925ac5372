package dev.holdgate.fleet.internal.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The fleet's record of who made each revocation or lift, when and why. Rows are only ever added. */
public final class RevocationHistory {
    /** A node that has missed more changes gets this many of the latest, and the origins of those in force. */
    private static final int MAX_MISSED = 10_000;

    private static final String SELECT =
            "select wall_ms, epoch, lifted, scope, name, made_by, reason from holdgate.revocation_changes";
    private static final String IN_FORCE = "(epoch, key) in (select epoch, key from holdgate.revocations)";

    private RevocationHistory() {}

    /** A fleet of release 0.1.0 has no history until a later node joins, and must take revocations meanwhile. */
    private static boolean exists(Connection connection) throws SQLException {
        return Database.query(
                        connection,
                        "select to_regclass('holdgate.revocation_changes') is not null",
                        row -> row.getBoolean(1))
                .getFirst();
    }

    /** Notes that a revocation came into force in the fleet's current epoch. */
    static void markOrigin(Connection connection, Revocation revocation) throws SQLException {
        if (exists(connection)) {
            Database.execute(
                    connection,
                    "update holdgate.revocations set epoch = revocation_epoch from holdgate.fleet where key = ?",
                    (Object) FleetEpochs.key(revocation));
        }
    }

    /** Adds a change in the fleet's current epoch, which the same transaction has raised. */
    static void add(
            Connection connection,
            boolean lifted,
            Revocation revocation,
            @Nullable Attribution attribution,
            long wallMillis)
            throws SQLException {
        if (!exists(connection)) {
            return;
        }
        Database.execute(
                connection,
                "insert into holdgate.revocation_changes select revocation_epoch, ?, ?, ?, ?, ?, ?::bytea, ?::bytea from holdgate.fleet",
                FleetEpochs.key(revocation),
                wallMillis,
                lifted,
                revocation.scope().name(),
                revocation.name().getBytes(UTF_8),
                attribution == null ? null : attribution.by().getBytes(UTF_8),
                attribution == null ? null : attribution.reason().getBytes(UTF_8));
    }

    /** Returns the changes after one revocation epoch and up to another, oldest first. */
    public static List<RevocationChange> between(Connection connection, long after, long upTo) throws SQLException {
        return Database.query(
                connection,
                SELECT + " where epoch > ? and epoch <= ? and (epoch > ? or " + IN_FORCE + ") order by epoch, key",
                RevocationHistory::read,
                after,
                upTo,
                upTo - MAX_MISSED);
    }

    static List<RevocationChange> origins(Connection connection) throws SQLException {
        return exists(connection)
                ? Database.query(connection, SELECT + " where " + IN_FORCE, RevocationHistory::read)
                : List.of();
    }

    private static RevocationChange read(ResultSet row) throws SQLException {
        return new RevocationChange(
                row.getLong(1),
                row.getLong(2),
                row.getBoolean(3),
                new Revocation(Revocation.Scope.valueOf(row.getString(4)), new String(row.getBytes(5), UTF_8)),
                row.getBytes(6) == null
                        ? null
                        : new Attribution(new String(row.getBytes(6), UTF_8), new String(row.getBytes(7), UTF_8)));
    }
}
