package dev.holdgate.fleet.internal.db;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.spi.StandaloneState;
import dev.holdgate.ped.spi.StandaloneState.Marked;
import dev.holdgate.ped.spi.StandaloneState.Spent;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.RevocationChange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Adds what a state directory had while it stood alone to the fleet's, in one transaction that can be repeated. */
public final class StateImport {
    private static final int BATCH = 5000;

    /** Each part has a bucket at its own time, so no row that a running node writes is locked. */
    private static final String SPENT = """
        insert into holdgate.spent as s
        select budget, latest, latest, latest + max(window_ms) * interval '1 ms', sum(bytes), sum(acts)
        from unnest(?::bytea[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[]) part(budget, window_ms, age_ms, bytes, acts),
            lateral (select now() - age_ms * interval '1 ms' as latest) t
        group by budget, latest
        on conflict (budget, bucket) do update set bytes = s.bytes + excluded.bytes, acts = s.acts + excluded.acts""";

    private static final String MARKS = """
        insert into holdgate.marks select mark, act, now() + ms * interval '1 ms'
        from unnest(?::bytea[], ?::text[], ?::bigint[]) m(mark, act, ms) on conflict do nothing""";

    private static final String EPOCHS = """
        update holdgate.fleet set policy_epoch = greatest(policy_epoch, ?), revocation_epoch = greatest(revocation_epoch, ?) + 1""";

    private final Connection connection;
    private final StandaloneState state;

    /** For how much longer each rule has spending. */
    private final Map<String, Long> countingMillis = new HashMap<>();

    /** For how much longer anything has a pseudonym under the state's secret. */
    private long concealedMillis;

    private StateImport(Connection connection, StandaloneState state) {
        this.connection = connection;
        this.state = state;
    }

    /** Throws {@link IllegalStateException} if the fleet cannot take it, and has then changed nothing. */
    public static void once(Database database, StandaloneState state) throws IOException {
        try {
            var _ = database.transact(connection -> {
                Database.execute(connection, "select pg_advisory_xact_lock(1752132708, -2)");
                if (Database.execute(
                                connection,
                                "insert into holdgate.imports (node) values (?) on conflict do nothing",
                                state.node())
                        > 0) {
                    try {
                        new StateImport(connection, state).addAll();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                }
                return true;
            });
        } catch (SQLException e) {
            throw Database.unreachable(e);
        } catch (UncheckedIOException e) {
            throw new IOException(e.getCause() == null ? null : e.getCause().getMessage(), e);
        }
        var _ = new FleetEpochs(database).awaitCurrent();
    }

    private void addAll() throws SQLException, IOException {
        state.spending(SharedRules.read(connection), this::addSpending);
        List<Marked> marks = state.marks();
        for (int from = 0; from < marks.size(); from += BATCH) {
            addMarks(marks.subList(from, Math.min(marks.size(), from + BATCH)));
        }
        state.values(values -> {
            for (Map.Entry<Digest, String> value : values) {
                execute(
                        "insert into holdgate.pins values (?, ?) on conflict do nothing",
                        value.getKey().toBytes(),
                        value.getValue());
            }
        });
        addSecret();
        // This comes last, since no revocation can be made from here until the commit.
        long policyEpoch = state.epochs().policy();
        execute(EPOCHS, policyEpoch == 0 ? 0 : policyEpoch + 1, state.epochs().revocation());
        for (RevocationChange made : state.revocations()) {
            FleetEpochs.insert(connection, made.revocation(), made.attribution(), made.wallMillis());
        }
        byte[] rules = state.rulesAddedTo(SharedRules.read(connection));
        if (rules != null) {
            SharedRules.write(connection, rules);
        }
        for (Map.Entry<String, Long> rule : countingMillis.entrySet()) {
            SharedRules.noteSpending(connection, rule.getKey(), rule.getValue());
        }
        execute("notify " + FleetEpochs.CHANNEL);
    }

    private void addSpending(List<Spent> batch) throws IOException {
        for (Spent part : batch) {
            long leftMillis = part.window().minus(part.age()).toMillis();
            countingMillis.merge(Budget.ruleOf(part.budget()), leftMillis, Math::max);
            concealedMillis = Math.max(concealedMillis, part.concealed() ? leftMillis : 0);
        }
        execute(
                SPENT,
                batch.stream()
                        .map(part -> Database.budgetKey(part.budget(), part.holder()))
                        .toArray(byte[][]::new),
                batch.stream().mapToLong(part -> part.window().toMillis()).toArray(),
                batch.stream().mapToLong(part -> part.age().toMillis()).toArray(),
                batch.stream().mapToLong(Spent::amount).toArray(),
                batch.stream().mapToLong(Spent::acts).toArray());
    }

    private void addMarks(List<Marked> batch) throws IOException {
        long[] leftMillis =
                batch.stream().mapToLong(mark -> mark.left().toMillis()).toArray();
        concealedMillis =
                Math.max(concealedMillis, Arrays.stream(leftMillis).max().orElse(0));
        execute(
                MARKS,
                batch.stream()
                        .map(mark -> Database.key(mark.value().toString()))
                        .toArray(byte[][]::new),
                batch.stream().map(Marked::act).toArray(String[]::new),
                leftMillis);
    }

    /** A fleet that has no secret takes this one, and so keeps the pseudonyms that destinations have seen. */
    private void addSecret() throws SQLException, IOException {
        byte[] secret = state.secret();
        if (secret != null
                && Database.execute(
                                connection,
                                "insert into holdgate.secret (key) values (?) on conflict do nothing",
                                (Object) secret)
                        == 0
                && concealedMillis > 0) {
            execute(
                    "update holdgate.imports set secret = ?, until = now() + ? * interval '1 ms' where node = ?",
                    secret,
                    concealedMillis,
                    state.node());
        }
    }

    private void execute(String sql, Object... parameters) throws IOException {
        try {
            Database.execute(connection, sql, parameters);
        } catch (SQLException e) {
            throw Database.unreachable(e);
        }
    }
}
