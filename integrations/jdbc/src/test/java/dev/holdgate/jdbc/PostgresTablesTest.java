package dev.holdgate.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.testing.Outside;
import dev.holdgate.testkit.LocalPostgres;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** What a rule sees of each kind of table, and what else a statement can do. The foreign server is the same one. */
class PostgresTablesTest {
    private static final String EVERYTHING = "{name: all, effect: allow, class: MEMORY_WRITE}";

    @AutoClose
    private static LocalPostgres postgres;

    @AutoClose
    private static Connection witness;

    @TempDir
    private Path directory;

    @AutoClose
    private Site site;

    @AutoClose
    private Connection bare;

    @BeforeAll
    static void startPostgres() throws Exception {
        postgres = new LocalPostgres(LocalPostgres.programs().orElseGet(() -> Outside.missing("postgresql")));
        witness = DriverManager.getConnection(postgres.url());
        run(witness, """
            set synchronous_commit = off;
            create table ledger (id int) partition by range (id);
            create table ledger_low partition of ledger for values from (0) to (100);
            create table ledger_high partition of ledger for values from (100) to (1000) partition by range (id);
            create table ledger_top partition of ledger_high default;
            create table people (id int); create table staff () inherits (people);
            create table notes (id int); create view recent as select * from notes; create view latest as select * from recent;
            create sequence tickets; create extension dblink; create extension postgres_fdw;
            create server self foreign data wrapper postgres_fdw options (host '127.0.0.1', port '%d', dbname 'postgres');
            create user mapping for test server self options (user 'test');
            create table remote (id int);
            create foreign table far (id int) server self options (table_name 'remote');
            create table spread (id int) partition by list (id);
            create foreign table spread_far partition of spread default server self options (table_name 'remote');
            create function purge() returns void language sql as 'delete from far';
            create function empty() returns void language plpgsql as 'begin truncate far; end'""".formatted(postgres.port()));
    }

    @BeforeEach
    void fill() throws SQLException {
        run(witness, """
            drop table if exists spare; create table spare (id int);
            delete from ledger; delete from people; delete from notes; delete from remote;
            insert into ledger values (1), (101); insert into staff values (1); insert into notes values (1);
            insert into remote select generate_series(1, 500)""");
        bare = DriverManager.getConnection(postgres.url());
    }

    private Connection under(String... rules) throws SQLException {
        site = Site.open(directory, "rules: [" + String.join(", ", rules) + "]");
        return GovernedJdbc.connection(
                site.egress(), bare, Intent.to("crm").tenant("newco").purpose("any"));
    }

    private static String rule(String effect, String condition) {
        return "{name: %s-rule, effect: %s, class: MEMORY_WRITE, when: '%s'}".formatted(effect, effect, condition);
    }

    private static void run(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static long number(Connection connection, String sql) throws SQLException {
        try (Statement query = connection.createStatement();
                ResultSet row = query.executeQuery(sql)) {
            row.next();
            return row.getLong(1);
        }
    }

    private static long sum(String table) throws SQLException {
        return number(witness, "select sum(id) from " + table);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ledger      | delete from ledger
        ledger      | insert into ledger_top values (200)
        ledger_high | update ledger set id = 102 where id = 101
        ledger_low  | delete from ledger
        people      | delete from people
        people      | update staff set id = 2
        recent      | delete from latest
        notes       | insert into latest values (2)
        ledger      | truncate ledger_low
        spare       | drop table spare
        spare       | alter table spare rename to other
        """)
    void aDenyHoldsForEveryNameOfATable(String table, String sql) throws SQLException {
        Connection governed = under(EVERYTHING, rule("deny", "\"public." + table + "\" in args.tables"));
        long before = sum(table);

        assertThat(Site.denial(() -> run(governed, sql)).rule()).isEqualTo("deny-rule");

        assertThat(sum(table)).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ledger      | insert into ledger values (2), (200) | insert into notes values (2)
        ledger_low  | insert into ledger values (2)        | insert into ledger values (2), (200)
        ledger_high | insert into ledger_top values (200)  | delete from ledger
        people      | insert into staff values (2)         | insert into ledger values (2)
        staff       | update people set id = 2             | insert into people values (2)
        notes       | insert into latest values (2)        | insert into staff values (2)
        """)
    void anAllowHoldsForAnyOneNameOfATable(String table, String within, String beyond) throws SQLException {
        Connection governed = under(rule("allow", "args.tables.all(t, t == \"public." + table + "\")"));
        long before = sum(table);

        run(governed, within);

        assertThat(sum(table)).isGreaterThan(before);
        assertThat(Site.denial(() -> run(governed, beyond)).rule()).isEqualTo("allow-rule");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "!(\"public.ledger\" in args.tables)",
                "args.tables.all(t, t != \"public.ledger_top\")",
                "\"public.ledger\" in args.tables && !(\"public.ledger_high\" in args.tables)",
                "\"public.ledger\" in args.tables && !args.tables.exists(t, t.endsWith(\"_top\"))",
                "\"public.ledger\" in args.tables && !((\"public.\" + \"ledger_top\") in args.tables)"
            })
    void anAllowThatLeavesOutOneNameLeavesOutTheTable(String condition) throws SQLException {
        Connection governed = under(rule("allow", condition));

        assertThat(Site.denial(() -> run(governed, "insert into ledger values (200)"))
                        .rule())
                .isEqualTo("allow-rule");
    }

    @Test
    void aParentHasTheRowsOfItsChildrenAndEachRowCountsOnce() throws SQLException {
        Connection governed = under(rule(
                "allow",
                "args.rows == 3 && args.tables[\"public.ledger\"] == 3 && args.tables[\"public.ledger_high\"] == 2"));

        run(governed, "insert into ledger values (2), (200), (300)");

        assertThat(sum("ledger")).isEqualTo(604);
    }

    @Test
    void aChangeOfSchemaToAnotherTablePassesADenyButNoLimitOnRows() throws SQLException {
        Connection governed = under(
                EVERYTHING,
                rule("deny", "\"public.ledger\" in args.tables"),
                "{name: few, effect: deny, purpose: careful, when: args.rows > 10}");
        run(governed, "truncate notes");
        assertThat(sum("notes")).isZero();

        Connection careful =
                GovernedJdbc.connection(site.egress(), bare, Intent.to("crm").purpose("careful"));
        assertThat(Site.denial(() -> run(careful, "truncate remote")).rule()).isEqualTo("few");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "update far set id = 0",
                "with gone as (delete from far returning 1) select count(*) from gone",
                "insert into spread values (1)",
                "select purge()",
                "select empty()"
            })
    void aForeignTableIsNotChangedUncounted(String sql) throws SQLException {
        Connection governed = under(rule("allow", "args.rows <= 10 || args.rows == 500"));

        var _ = Site.denial(() -> run(governed, sql));

        assertThat(number(governed, "select sum(id) from far")).isEqualTo(125_250);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "with gone as (delete from remote returning 1) select count(*) from gone",
                "with gone as (delete from remote returning id) insert into notes select max(id) from gone",
                "with changed as (update remote set id = 0) select 1"
            })
    void rowsChangedInsideWithAreCounted(String sql) throws SQLException {
        Connection governed = under(rule("allow", "args.rows <= 10"));

        assertThat(Site.denial(() -> run(governed, sql)).rule()).isEqualTo("allow-rule");

        assertThat(sum("remote")).isEqualTo(125_250);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        repeatable read | lock table notes in share mode
        serializable    | lock notes
        repeatable read | show work_mem
        """)
    void theSnapshotIsTakenWhenTheBareConnectionWouldTakeIt(String isolation, String first) throws SQLException {
        Connection governed = under(EVERYTHING);
        governed.setAutoCommit(false);
        run(governed, "set transaction isolation level " + isolation);
        run(governed, first);
        run(witness, "insert into staff values (10)");

        assertThat(number(governed, "select sum(id) from staff")).isEqualTo(11);
    }

    @Test
    void aTableThatIsNewerThanTheSnapshotIsCounted() throws SQLException {
        Connection governed = under(EVERYTHING, rule("deny", "\"public.newer\" in args.tables"));
        governed.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        governed.setAutoCommit(false);
        run(governed, "select 1");
        run(witness, "create table newer (id int)");
        run(governed, "insert into newer values (1)");

        assertThat(Site.denial(governed::commit).rule()).isEqualTo("deny-rule");
    }

    @Test
    void earlierTransactionsAreNotCountedAgain() throws SQLException {
        run(bare, "insert into notes values (0), (0)");
        Connection governed = under(rule("allow", "args.rows == 1"));
        run(governed, "insert into notes values (1)");
        run(governed, "insert into notes values (1)");
        var _ = Site.denial(() -> run(governed, "insert into notes values (5), (5)"));
        run(governed, "insert into notes values (1)");
        assertThatThrownBy(() -> run(governed, "insert into notes select 1 / i from generate_series(-2, 0) i"))
                .hasMessageContaining("division by zero");
        governed.setAutoCommit(false);
        run(governed, "insert into notes values (5), (5)");
        governed.rollback();
        run(governed, "insert into notes values (1)");
        governed.commit();

        assertThat(sum("notes")).isEqualTo(5);
    }

    /** The work is the server's own count of the catalogue rows that the transaction has read by its commit. */
    @Test
    void costDoesNotGrowWithTablesThatAreNotTouched() throws SQLException {
        AtomicLong read = new AtomicLong();
        Connection watched = (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (_, method, arguments) -> {
                    if (method.getName().equals("commit")) {
                        read.set(number(bare, """
                            select sum(pg_stat_get_xact_tuples_returned(t) + pg_stat_get_xact_tuples_fetched(t))
                            from unnest('{pg_class, pg_inherits, pg_index, pg_depend}'::regclass[]) t"""));
                    }
                    return method.invoke(bare, arguments);
                });
        site = Site.open(directory, "rules: [" + EVERYTHING + "]");
        Connection governed = GovernedJdbc.connection(site.egress(), watched, Intent.to("crm"));
        run(witness, """
            create schema many; create table many.parent ();
            do $$ begin for i in 1..2000 loop execute format('create table many.t%s () inherits (many.parent)', i); end loop; end $$""");

        for (String sql :
                new String[] {"select 1", "insert into notes values (1)", "insert into ledger values (200)"}) {
            run(governed, sql);
            run(bare, "select pg_stat_force_next_flush()");
            run(governed, sql);
            assertThat(read.get()).as(sql).isLessThan(500);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select pg_notify('out', 'canary')",
                "select \"pg_notify\"/**/('out', 'canary')",
                "insert into notes select 2 from pg_catalog.PG_NOTIFY('out', 'canary')"
            })
    void aNotificationIsAnAct(String sql) throws SQLException {
        Connection governed = under(
                "{name: rows, effect: allow, class: MEMORY_WRITE, verb: write}",
                "{name: news, effect: allow, class: MEMORY_WRITE, verb: notify, when: 'args.statements[0].sql.contains(\"fine\")'}");
        run(witness, "listen out");

        var _ = Site.denial(() -> run(governed, sql));
        run(governed, "select pg_notify('out', 'fine')");

        assertThat(witness.unwrap(PGConnection.class).getNotifications(30_000))
                .extracting(PGNotification::getParameter)
                .containsExactly("fine");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select setval('tickets', 99)",
                "select U&\"setv\\0061l\"('tickets', 99)",
                "select query_to_xml('select set' || 'val(''tickets'', 99)', true, true, '')",
                "select /* it's */ setval('tickets', 99)",
                "select pg_logical_emit_message(false, 'out', 'canary')",
                "select dblink_get_connections()",
                "set track_counts = off"
            })
    void whatARollbackWouldNotUndoIsRefused(String sql) throws SQLException {
        Connection governed = under(EVERYTHING);

        assertThat(Site.denial(() -> run(governed, sql)).code()).isEqualTo(Code.MALFORMED_ACT);

        assertThat(number(governed, "select last_value from tickets where 'setval' <> ''"))
                .isOne();
    }

    /** The driver is loaded again with its assertions off, as they are in service. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void describingAStatementChangesNothing(boolean autoCommit) throws Exception {
        URL jar = PGConnection.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar}, ClassLoader.getPlatformClassLoader())) {
            loader.clearAssertionStatus();
            Driver driver = (Driver)
                    loader.loadClass("org.postgresql.Driver").getConstructor().newInstance();
            bare.close();
            bare = driver.connect(postgres.url() + "&preferQueryMode=simple", new Properties());
            Connection governed = under(rule("allow", "args.rows == 0"));
            governed.setAutoCommit(autoCommit);

            assertThat(governed.prepareStatement("delete from notes returning id")
                            .getMetaData()
                            .getColumnName(1))
                    .isEqualTo("id");
            governed.setAutoCommit(true);

            assertThat(sum("notes")).isOne();
        }
    }

    @Test
    void aDenialNamesNoTenantRuleOrCondition() throws IOException, SQLException {
        Connection governed = under(
                "{name: acme-only, effect: allow, class: MEMORY_WRITE, when: 'act.tenant == \"acme\" && args.rows < 77'}");

        assertThatThrownBy(() -> run(governed, "delete from notes")).satisfies(thrown -> {
            for (Throwable each = thrown; each != null; each = each.getCause()) {
                assertThat(each.toString()).contains("EF-").doesNotContain("acme", "newco", "args.rows");
            }
        });
        assertThat(site.stored()).contains("acme-only");
    }
}
