package dev.holdgate.fleet.internal.db;

import static java.util.Objects.requireNonNull;

import dev.holdgate.format.Utf8Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;

/** Brings the schema to this release's version. A script that has been released is never changed. */
public final class Migrations {
    static final int VERSION = 3;

    private Migrations() {}

    /** Needs no right to change the schema if that is up to date. */
    public static void apply(Database database) throws SQLException {
        if (database.run(Migrations::version) == VERSION) {
            return;
        }
        var _ = database.transact(connection -> {
            Database.execute(connection, """
                select pg_advisory_xact_lock(1752132708, -1);
                create schema if not exists holdgate;
                create table if not exists holdgate.migrations (version int primary key, applied timestamptz not null default now())""");
            for (int next = version(connection) + 1; next <= VERSION; next++) {
                Database.execute(connection, script(next));
                Database.execute(connection, "insert into holdgate.migrations values (?)", next);
            }
            return true;
        });
    }

    /** Refuses a database that no node has joined, since what was done to it would reach nobody. */
    public static void require(Database database) throws SQLException {
        if (database.run(Migrations::version) == 0) {
            throw new SQLException("no node has joined it");
        }
    }

    private static int version(Connection connection) throws SQLException {
        boolean exists = Database.query(
                        connection, "select to_regclass('holdgate.migrations') is not null", row -> row.getBoolean(1))
                .getFirst();
        int version = exists
                ? Database.query(connection, "select max(version) from holdgate.migrations", row -> row.getInt(1))
                        .getFirst()
                : 0;
        if (version > VERSION) {
            throw new SQLException("its schema has version " + version + ", and this release reads only up to version "
                    + VERSION + ". Use a later release.");
        }
        return version;
    }

    private static String script(int version) {
        try (InputStream script = requireNonNull(Migrations.class.getResourceAsStream(version + ".sql"))) {
            return Utf8Text.ofFile(script.readAllBytes(), version + ".sql");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
