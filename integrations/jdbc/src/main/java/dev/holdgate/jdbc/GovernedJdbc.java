package dev.holdgate.jdbc;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.spi.Gate;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.function.Supplier;
import javax.sql.DataSource;

/**
 * Wraps JDBC so that the commit is the sink. A transaction that changes anything is one {@code MEMORY_WRITE} act for each
 * kind of change in it, and commits only if all are released. Otherwise it is rolled back, and the commit throws an
 * {@link SQLException} whose cause is the {@link NotReleasedException}.
 *
 * <p>In auto-commit mode each execution or batch is a transaction, and its result is withheld until it has committed.
 * In {@code args.statements}, decimals are text, and bytes and long text are hashes. A transaction has at most 100,000
 * statements, and 16 Mi characters with their parameters.
 *
 * <p>PostgreSQL's counts may include what a savepoint undid and, behind a pooler, other clients' recent changes. A
 * change to a partition is listed in {@code args.tables} under it and each ancestor, and one through a view under the
 * view and its tables. A name that SQL must quote is quoted. After a drop, a rename or a grant, {@code args.tables} is
 * absent. A condition that writes out some of a table's names sees the table by those alone; one that matches parts of
 * names, or joins strings, sees every name.
 *
 * <p>On other databases the verb comes from the statement's words, a transaction of queries alone is rolled back, and a
 * change of schema that would commit by itself is refused. H2 has no {@code args.rows} if the transaction changes a
 * table with a trigger or a cascading key, calls a user's function, nests statements, or does not name its table
 * plainly. Writes to its linked tables are refused.
 *
 * <p>It refuses a semicolon anywhere but at the end, even in a literal; an unknown first word; names with Unicode
 * escapes; and built-in functions that a rollback does not undo or that run a string as SQL. After a comment or a
 * backslash, such a function's name counts even inside a literal, so put the value in a parameter. It also refuses
 * {@code setCatalog}, {@code setShardingKey}, changes through a result set, {@code Blob}, {@code Clob} or {@code Ref},
 * and a parameter that is such a handle, an object with no text of its own, or a stream of more than 64 MiB.
 */
public final class GovernedJdbc {
    private GovernedJdbc() {}

    /**
     * Wraps a connection that nobody else uses from now on. Closing the result rolls back, and closes it.
     *
     * @throws SQLException if it is not in auto-commit mode, and so may have changes that were never seen
     */
    public static Connection connection(Egress egress, Connection bare, Intent intent) throws SQLException {
        return new Guards(new Session(Gate.of(egress), requireNonNull(intent, "intent"), bare), bare).connection();
    }

    /** Wraps a source, such as a pool in auto-commit mode. The intent is asked for as each connection is taken. */
    @SuppressWarnings("ReferenceEquality") // A wrapper is equal only to itself.
    public static DataSource dataSource(Egress egress, DataSource bare, Supplier<Intent> intent) {
        return (DataSource) Guards.proxy(DataSource.class, (self, method, arguments) -> switch (method.getName()) {
            case "unwrap", "isWrapperFor" -> Guards.unwrap(self, method, arguments);
            case "equals" -> self == arguments[0];
            case "createConnectionBuilder" ->
                throw new SQLFeatureNotSupportedException("take connections with getConnection");
            case "getConnection" -> {
                Connection taken = (Connection) requireNonNull(Guards.call(bare, method, arguments));
                try {
                    yield connection(egress, taken, intent.get());
                } catch (SQLException | RuntimeException failure) {
                    try (taken) {
                        throw failure;
                    }
                }
            }
            default -> Guards.call(bare, method, arguments);
        });
    }
}
