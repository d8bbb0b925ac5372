package dev.holdgate.jdbc;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A statement that has run in the open transaction.
 *
 * @param rows how many the driver says that it changed; negative if it does not say
 */
record Execution(Sql sql, Collection<Object> parameters, long rows) {
    /** Returns those whose words say that they make this kind of change. */
    static List<Execution> declaring(Verb verb, List<Execution> executed) {
        return executed.stream().filter(each -> each.sql.verbs().contains(verb)).toList();
    }

    /** Adds up the counts that the driver gave. */
    static long reported(List<Execution> executed) {
        return executed.stream().mapToLong(each -> Math.max(0, each.rows)).sum();
    }

    Execution changing(long count) {
        return new Execution(sql, parameters, count);
    }

    Map<String, Object> describe() {
        Map<String, Object> described = new HashMap<>(Map.of("sql", sql.text(), "parameters", parameters));
        if (rows >= 0) {
            described.put("rows", rows);
        }
        return described;
    }
}
