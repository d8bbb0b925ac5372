package dev.holdgate.fleet.internal.node;

import dev.holdgate.fleet.internal.db.Database;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The database's side of this node's slices. Only the worker calls it. */
record SliceTable(Database database, NodeLease lease) {
    private static final String TAKE = """
        select asked.place, got.bytes, got.acts, case when got.acts is null then
            holdgate.wait_ms(budget, ms * interval '1 ms', most_bytes - need_bytes, most_acts - need_acts) end
        from unnest(?::bytea[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[])
            with ordinality asked(budget, ms, most_bytes, most_acts, need_bytes, need_acts, want_bytes, want_acts, place)
        left join lateral holdgate.take_slice(?, ?, ? + place, budget, ms * interval '1 ms',
            array[most_bytes, most_acts], array[need_bytes, need_acts], array[want_bytes, want_acts]) got on true""";

    /** The answer to one request: a slice, or else how long to wait. */
    record Answer(int place, @Nullable Slice slice, long waitMillis) {}

    /** Copies the requests for {@link #take}. Acts can still change them, so hold the monitor of {@link Slices}. */
    static List<Object> columns(List<BudgetLease> budgets, List<BudgetLease.Request> requests) {
        List<Object> columns = new ArrayList<>();
        columns.add(budgets.stream().map(leased -> leased.key).toArray(byte[][]::new));
        Stream.<ToLongFunction<BudgetLease.Request>>of(
                        each -> each.budget.window().toMillis(),
                        each -> each.budget.maxBytes(),
                        each -> each.budget.maxActs(),
                        each -> each.needBytes,
                        each -> each.needActs,
                        BudgetLease.Request::wantBytes,
                        BudgetLease.Request::wantActs)
                .forEach(column ->
                        columns.add(requests.stream().mapToLong(column).toArray()));
        return columns;
    }

    /** Asks for a slice for each request. They are numbered from one past {@code lastNumber}. */
    List<Answer> take(List<BudgetLease.Request> requests, List<Object> columns, long lastNumber, long term)
            throws SQLException {
        return database.query(
                TAKE,
                row -> {
                    int place = row.getInt(1);
                    Slice slice = row.getObject(2) == null
                            ? null
                            : new Slice(
                                    lastNumber + place, term, row.getLong(2), row.getLong(3), requests.get(place - 1));
                    return new Answer(place - 1, slice, row.getLong(4));
                },
                Stream.concat(columns.stream(), Stream.of(lease.node, lease.run, lastNumber))
                        .toArray());
    }

    /** Adds to a budget what was spent under another spelling of its tenant. */
    void merge(String rule, String spelling, BudgetLease into) throws SQLException {
        database.execute("select holdgate.merge_budget(?, ?)", Database.key(rule, spelling), into.key);
    }

    void shrink(long number, long bytes, long acts) throws SQLException {
        database.execute(
                "update holdgate.slices set bytes = ?, acts = ? where number = ? and run = ?",
                bytes,
                acts,
                number,
                lease.run);
    }

    /** Counts what these slices have used, and gives the rest back. None may have an act in flight. */
    void settle(Collection<Slice> done) throws SQLException {
        database.execute(
                "select holdgate.settle(?, ?, ?, ?)",
                lease.run,
                done.stream().mapToLong(slice -> slice.number).toArray(),
                done.stream().mapToLong(slice -> slice.usedBytes).toArray(),
                done.stream().mapToLong(slice -> slice.usedActs).toArray());
    }
}
