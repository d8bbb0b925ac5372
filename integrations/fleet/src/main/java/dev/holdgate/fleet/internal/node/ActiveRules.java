package dev.holdgate.fleet.internal.node;

import dev.holdgate.fleet.internal.db.Database;
import dev.holdgate.fleet.internal.db.SharedRules;
import dev.holdgate.spi.state.Budget;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Records which rules have spending or marks. Each record lasts a little longer than needed, to save writes. Only the worker uses it. */
final class ActiveRules {
    /** A note holds for a quarter of the slack. The rest covers the life of a slice, after which it is settled. */
    private static final Duration MIN_SLACK = Duration.ofSeconds(4);

    private final Map<Limit, Long> notedMillis = new HashMap<>();
    private final Database database;

    private record Limit(String rule, Duration window) {}

    ActiveRules(Database database) {
        this.database = database;
    }

    /** Call it before anything is counted under the name of a budget or a mark. */
    void note(String name, Duration window) throws SQLException {
        Limit limit = new Limit(Budget.ruleOf(name), window);
        long slackMillis = Math.max(MIN_SLACK.toMillis(), window.toMillis() / 16);
        long nowMillis = Duration.ofNanos(System.nanoTime()).toMillis();
        Long last = notedMillis.get(limit);
        if (last == null || nowMillis - last > slackMillis / 4) {
            var _ = database.run(
                    connection -> SharedRules.noteSpending(connection, limit.rule, window.toMillis() + slackMillis));
            notedMillis.put(limit, nowMillis);
        }
    }
}
