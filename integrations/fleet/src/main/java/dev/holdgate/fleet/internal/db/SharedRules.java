package dev.holdgate.fleet.internal.db;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The fleet's record of rules, and which of them have spending. */
public final class SharedRules {
    private static final String ANY_RULE = "";

    private static final String NOTE = """
        insert into holdgate.counting as c values (?, now() + ? * interval '1 ms')
        on conflict (rule) do update set until = greatest(c.until, excluded.until)""";

    private SharedRules() {}

    /** Records that a rule has spending or marks for at least so much longer. */
    public static int noteSpending(Connection connection, String rule, long millis) throws SQLException {
        return Database.execute(connection, NOTE, rule, millis);
    }

    /** Returns null if no policy has been adopted, or only by release 0.1.0. */
    public static byte @Nullable [] read(Connection connection) throws SQLException {
        return Database.query(connection, "select record from holdgate.rules", row -> row.getBytes(1)).stream()
                .findAny()
                .orElse(null);
    }

    static void write(Connection connection, byte[] rules) throws SQLException {
        Database.execute(
                connection,
                "insert into holdgate.rules (record) values (?) on conflict (only_row) do update set record = excluded.record",
                (Object) rules);
    }

    static Predicate<String> withSpending(Connection connection) throws SQLException {
        Set<String> rules = Set.copyOf(Database.query(
                connection, "select rule from holdgate.counting where until > now()", row -> row.getString(1)));
        return rule -> rules.contains(rule) || rules.contains(ANY_RULE);
    }
}
