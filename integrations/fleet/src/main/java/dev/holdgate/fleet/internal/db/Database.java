package dev.holdgate.fleet.internal.db;

import dev.holdgate.Code;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Retry;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.digest.Sha256;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Connections to the fleet's database, each with deadlines. Any thread may call. */
public final class Database implements AutoCloseable {
    private static final int MAX_CONNECTIONS = 4;
    private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Semaphore permits = new Semaphore(MAX_CONNECTIONS);
    private final Deque<Idle> idle = new ConcurrentLinkedDeque<>();
    private final ConnectionSettings settings;

    private record Idle(Connection connection, long sinceNanos) {}

    public interface Work<T extends @Nullable Object> {
        T on(Connection connection) throws SQLException;
    }

    public interface Reading<T> {
        T of(ResultSet row) throws SQLException;
    }

    public Database(String url) {
        requireUrl(url);
        this.settings = new ConnectionSettings(url);
    }

    public static void requireUrl(String url) {
        if (!url.matches("jdbc:postgresql:[^?@]*(\\?([^%]|%\\p{XDigit}{2})*+)?")) {
            throw new IllegalArgumentException(
                    "a fleet's URL starts with jdbc:postgresql:, and has its user and password as escaped properties");
        }
    }

    /** Returns a connection that is the caller's to close. Whatever the server's defaults, its commits are synced,
     * on any synchronous standby too. */
    public Connection connect() throws SQLException {
        Connection connection = settings.connect();
        try {
            execute(connection, """
                set default_transaction_isolation = 'read committed'; set idle_in_transaction_session_timeout = '5s';
                select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') <> 'remote_apply'""");
            return connection;
        } catch (SQLException | Error failure) {
            try (connection) {
                throw failure;
            }
        }
    }

    /** A connection on which anything fails is closed, and so rolled back. */
    public <T extends @Nullable Object> T run(Work<T> work) throws SQLException {
        permits.acquireUninterruptibly();
        try {
            Connection connection = take();
            try {
                T result = work.on(connection);
                idle.push(new Idle(connection, System.nanoTime()));
                return result;
            } catch (SQLException | RuntimeException | Error failure) {
                discard(connection);
                throw failure;
            }
        } finally {
            permits.release();
        }
    }

    public <T extends @Nullable Object> T transact(Work<T> work) throws SQLException {
        return run(connection -> {
            connection.setAutoCommit(false);
            T result = work.on(connection);
            connection.setAutoCommit(true);
            return result;
        });
    }

    /** Is {@link #run} for a caller that reports a failure as I/O. */
    public <T extends @Nullable Object> T use(Work<T> work) throws IOException {
        try {
            return run(work);
        } catch (SQLException e) {
            throw unreachable(e);
        }
    }

    /** Runs one statement in a transaction of its own. */
    public void execute(String sql, @Nullable Object... parameters) throws SQLException {
        var _ = run(connection -> execute(connection, sql, parameters));
    }

    public <T> List<T> query(String sql, Reading<T> reading, @Nullable Object... parameters) throws SQLException {
        return run(connection -> query(connection, sql, reading, parameters));
    }

    private Connection take() throws SQLException {
        Idle spare = idle.poll();
        if (spare != null && (System.nanoTime() - spare.sinceNanos < RECHECK_NANOS || spare.connection.isValid(1))) {
            return spare.connection;
        }
        if (spare != null) {
            discard(spare.connection);
            close();
        }
        return connect();
    }

    /** Returns how many rows it changed. */
    public static int execute(Connection connection, String sql, @Nullable Object... parameters) throws SQLException {
        try (PreparedStatement statement = prepare(connection, sql, parameters)) {
            statement.execute();
            return statement.getUpdateCount();
        }
    }

    public static <T> List<T> query(
            Connection connection, String sql, Reading<T> reading, @Nullable Object... parameters) throws SQLException {
        try (PreparedStatement statement = prepare(connection, sql, parameters);
                ResultSet row = statement.executeQuery()) {
            List<T> all = new ArrayList<>();
            while (row.next()) {
                all.add(reading.of(row));
            }
            return all;
        }
    }

    private static PreparedStatement prepare(Connection connection, String sql, @Nullable Object... parameters)
            throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement;
    }

    /** Returns a row's key, which is a hash of these names. */
    public static byte[] key(String... names) {
        return Sha256.newEngine().digest(new CborWriter().texts(List.of(names)).toBytes());
    }

    public static byte[] budgetKey(String budget, @Nullable String holder) {
        return holder == null ? key(budget) : key(budget, holder);
    }

    public static IOException unreachable(SQLException failure) {
        return new IOException("the fleet's database cannot be used: " + failure.getMessage(), failure);
    }

    /** The server's message may quote values, so the denial gives only the SQLSTATE. */
    public static Denied unanswered(SQLException failure) {
        return new Denied(
                        Code.AUTHORITY_UNCERTAIN,
                        "fleet:database",
                        "the fleet's database did not answer (SQLSTATE " + failure.getSQLState() + ")",
                        "Try again once it does.")
                .withRetry(Retry.LATER);
    }

    public static void discard(Connection connection) {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException _) {
            // Nothing more can be done for it.
        }
    }

    /** Drops the idle connections. */
    @Override
    public void close() {
        for (Idle spare = idle.poll(); spare != null; spare = idle.poll()) {
            discard(spare.connection);
        }
    }
}
