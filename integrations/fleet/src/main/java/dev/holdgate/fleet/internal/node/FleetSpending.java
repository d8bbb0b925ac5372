package dev.holdgate.fleet.internal.node;

import static java.util.Objects.requireNonNull;

import dev.holdgate.fleet.internal.db.Database;
import dev.holdgate.ped.spi.Spending;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Reads what counts against some of the fleet's budgets, as {@code holdgate.take_slice} adds it up. */
final class FleetSpending {
    private static final String USED = """
        select place, least(sum(bytes), 9e18)::bigint, least(sum(acts), 9e18)::bigint
        from unnest(?::bytea[], ?::bigint[]) with ordinality asked(budget, ms, place), lateral (
            select s.bytes, s.acts from holdgate.spent s
            where s.budget = asked.budget and s.latest >= now() - ms * interval '1 ms'
            union all
            select s.bytes, s.acts from holdgate.slices s join holdgate.nodes n on n.id = s.node
            where s.budget = asked.budget and n.seen + n.lease_ms * interval '1 ms' >= now() - ms * interval '1 ms'
        ) used group by place""";

    private FleetSpending() {}

    static List<Spending> read(Database database, List<Slices.Name> known, Map<String, Duration> windows)
            throws SQLException {
        List<Slices.Name> names =
                known.stream().filter(name -> windows.containsKey(name.rule())).toList();
        if (names.isEmpty()) {
            return List.of();
        }
        byte[][] keys = names.stream().map(Slices.Name::key).toArray(byte[][]::new);
        long[] millis = names.stream()
                .mapToLong(name -> requireNonNull(windows.get(name.rule())).toMillis())
                .toArray();
        return database.query(
                USED,
                row -> {
                    Slices.Name name = names.get(row.getInt(1) - 1);
                    return new Spending(name.rule(), name.tenant(), row.getLong(2), row.getLong(3));
                },
                keys,
                millis);
    }
}
