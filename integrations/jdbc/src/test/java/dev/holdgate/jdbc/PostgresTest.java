package dev.holdgate.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.zaxxer.hikari.HikariDataSource;
import dev.holdgate.Intent;
import dev.holdgate.testing.Outside;
import dev.holdgate.testkit.LocalPostgres;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.FutureTask;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;

class PostgresTest {
    private static final Intent INTENT = Intent.to("crm");

    @AutoClose
    private static LocalPostgres postgres;

    @AutoClose
    private Site site;

    @AutoClose
    private Connection witness;

    @AutoClose
    private Connection governed;

    @BeforeAll
    static void startPostgres() throws IOException {
        postgres = new LocalPostgres(LocalPostgres.programs().orElseGet(() -> Outside.missing("postgresql")));
    }

    @BeforeEach
    void open(@TempDir Path directory) throws SQLException {
        site = Site.open(directory, """
            destinations: {crm: {type: database, address: 'jdbc:postgresql://127.0.0.1:%d/postgres'}}
            rules:
              - {name: writes, effect: allow, class: MEMORY_WRITE, to: crm, verb: write, when: '!("public.salaries" in args.tables)'}
              - {name: small-deletes, effect: allow, class: MEMORY_WRITE, to: crm, verb: delete, when: args.rows <= 2}
              - {name: no-secrets, effect: deny, when: 'args.statements.exists(s, "secret" in s.parameters)'}
              - {name: odd, effect: review, when: 'args.statements.exists(s, "odd" in s.parameters)'}
            """.formatted(postgres.port()));
        witness = DriverManager.getConnection(postgres.url());
        run(witness, """
            drop schema public cascade; create schema public;
            create table notes (id int primary key, body text); create table salaries (amount int);
            create table replies (note int references notes on delete cascade deferrable initially deferred);
            insert into notes select i, 'old' from generate_series(1, 5) i; insert into replies values (5), (5), (5);
            create function wipe() returns void language sql as 'delete from notes';
            create procedure reshape() language sql as 'create table extra ()'""");
        governed = GovernedJdbc.connection(site.egress(), DriverManager.getConnection(postgres.url()), INTENT);
    }

    private static void run(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private void insert(int id, String body) throws SQLException {
        try (PreparedStatement insert = governed.prepareStatement("insert into notes values (?, ?)")) {
            insert.setInt(1, id);
            insert.setString(2, body);
            assertThat(insert.executeUpdate()).isOne();
        }
    }

    private String stored() throws SQLException {
        try (Statement query = witness.createStatement();
                ResultSet row = query.executeQuery(
                        "select (select string_agg(id::text, ' ' order by id) from notes), (select count(*) from salaries), to_regclass('extra')")) {
            row.next();
            assertThat(row.getInt(2)).isZero();
            assertThat(row.getString(3)).isNull();
            return row.getString(1);
        }
    }

    private void assertDenied(String rule, Site.Attempt attempt) throws SQLException {
        assertThat(Site.denial(attempt).rule()).isEqualTo(rule);
        assertThat(stored()).isEqualTo("1 2 3 4 5");
    }

    @Test
    void anAllowedTransactionCommitsAsAnActForEachVerb() throws Exception {
        governed.setAutoCommit(false);
        insert(6, "canary");
        run(governed, "delete from notes where id < 3");
        assertThat(stored()).isEqualTo("1 2 3 4 5");

        governed.commit();

        assertThat(stored()).isEqualTo("3 4 5 6");
        assertThat(site.stored()).doesNotContain("canary", "user=test", "insert into");
        assertThat(site.audit()).containsExactly("MEMORY_WRITE RELEASED", "MEMORY_WRITE RELEASED");
    }

    @Test
    void aDeniedTransactionLeavesNoRowAndTheConnectionGoesOn() throws SQLException {
        governed.setAutoCommit(false);
        insert(6, "fine");
        insert(7, "secret");

        assertDenied("no-secrets", governed::commit);

        insert(8, "fine");
        governed.commit();
        assertThat(stored()).isEqualTo("1 2 3 4 5 8");
    }

    @Test
    void aDeletePastItsLimitRollsBackTheWritesBesideItToo() throws Exception {
        governed.setAutoCommit(false);
        insert(6, "fine");
        run(governed, "delete from notes where id <= 2");
        run(governed, "delete from notes where id = 3");

        assertDenied("small-deletes", () -> governed.setAutoCommit(true));
        site.stored();
        assertThat(site.audit()).containsExactly("MEMORY_WRITE DENIED", "MEMORY_WRITE DENIED");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        delete from notes where id <= 3                                   | small-deletes
        delete from notes returning *                                     | small-deletes
        delete from notes where id = 5                                    | small-deletes
        /* read */ select wipe()                                          | small-deletes
        with gone as (delete from notes returning 1) select * from gone   | small-deletes
        explain analyze delete from notes                                 | small-deletes
        merge into notes using (select 1) s on true when matched then delete | small-deletes
        insert into salaries values (1)                                   | writes
        truncate notes cascade                                            | small-deletes
        create table extra ()                                             | small-deletes
        select 1 into extra                                               | small-deletes
        call reshape()                                                    | small-deletes
        delete from notes; commit                                         | act:sql
        /* /* */ select */ commit                                         | act:sql
        end                                                               | act:sql
        prepare transaction 'x'                                           | act:sql
        copy notes to stdout                                              | act:sql
        """, quoteCharacter = '`')
    void inAutoCommitModeNoFormOfSqlHidesAChange(String sql, String rule) throws SQLException {
        assertDenied(rule, () -> run(governed, sql));

        assertThat(governed.getAutoCommit()).isTrue();
        run(governed, "delete from notes where id <= 2;");
        assertThat(stored()).isEqualTo("3 4 5");
    }

    @Test
    void aHeldCursorDoesNotRunAtTheCommit() throws SQLException {
        run(
                witness,
                "create function later() returns void language plpgsql as $$ begin execute 'declare c cursor with hold for select wipe()'; end $$");

        run(governed, "select later()");

        assertThat(stored()).isEqualTo("1 2 3 4 5");
    }

    @Test
    void aStreamGivenWithItsTypeIsReadWhole() throws Exception {
        Object[] setter = {1, new StringReader("more than twelve characters"), java.sql.Types.VARCHAR};

        assertThat(Parameters.snapshot("setObject", setter))
                .isEqualTo("more than twelve characters")
                .isEqualTo(((java.io.Reader) setter[1]).readAllAsString());
    }

    @Test
    void aDeferredTriggerIsCountedBeforeTheCommit() throws SQLException {
        run(witness, """
            create function pay() returns trigger language plpgsql as 'begin insert into salaries values (1); return null; end';
            create constraint trigger late after insert on notes initially deferred for each row execute function pay()""");

        assertDenied("writes", () -> insert(6, "fine"));
    }

    @Test
    void aBatchIsOneTransactionWithAllItsParameters() throws SQLException {
        try (PreparedStatement insert = governed.prepareStatement("insert into notes values (?, ?)")) {
            for (String last : List.of("secret", "fine")) {
                for (int id = 6; id <= 8; id++) {
                    insert.setCharacterStream(2, new StringReader(id == 7 ? last : "fine"));
                    insert.setObject(1, id);
                    insert.addBatch();
                }
                if (last.equals("secret")) {
                    assertDenied("no-secrets", insert::executeBatch);
                }
            }
            assertThat(insert.executeLargeBatch()).containsExactly(1, 1, 1);
        }
        assertThat(stored()).isEqualTo("1 2 3 4 5 6 7 8");
    }

    @Test
    void readsAreNoActsAndKeepTheirRowsAndSettings() throws Exception {
        run(governed, "set application_name = 'kept'");
        try (Statement query = governed.createStatement()) {
            query.setFetchSize(1);
            ResultSet rows = query.executeQuery("select current_setting('application_name') from notes");
            for (int i = 0; i < 5; i++) {
                assertThat(rows.next() ? rows.getString(1) : null).isEqualTo("kept");
            }
        }
        site.stored();
        assertThat(site.audit()).isEmpty();
    }

    @Test
    void whatASavepointUndidIsNotBound() throws SQLException {
        governed.setAutoCommit(false);
        run(governed, "set transaction isolation level serializable");
        insert(6, "fine");
        Savepoint before = governed.setSavepoint();
        insert(7, "secret");
        governed.rollback(before);

        governed.commit();

        assertThat(stored()).isEqualTo("1 2 3 4 5 6");
    }

    @Test
    void whatASavepointOfTheSameNameKeptIsBound() throws SQLException {
        governed.setAutoCommit(false);
        Savepoint first = governed.setSavepoint("here");
        insert(7, "secret");
        governed.setSavepoint("here");
        governed.rollback(first);

        assertDenied("no-secrets", governed::commit);
    }

    @Test
    void everyWayBackToTheConnectionLeadsToTheGovernedOne() throws SQLException {
        try (Statement query =
                governed.createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_UPDATABLE)) {
            ResultSet rows = query.executeQuery("select id, array[1] from notes");
            rows.next();

            assertThat(List.of(
                            query.getConnection(),
                            rows.getStatement().getConnection(),
                            governed.unwrap(Connection.class),
                            governed.getMetaData().getConnection(),
                            governed.getMetaData().getSchemas().getStatement().getConnection(),
                            ((java.sql.Array) rows.getObject(2))
                                    .getResultSet()
                                    .getStatement()
                                    .getConnection()))
                    .containsOnly(governed);
            assertThat(governed.isWrapperFor(PGConnection.class)).isFalse();
            assertThatThrownBy(() -> governed.unwrap(PGConnection.class)).isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> query.unwrap(PGStatement.class)).isInstanceOf(SQLException.class);
            assertDenied("act:sql", rows::deleteRow);
            assertDenied("act:sql", () -> governed.setCatalog("other"));
        }
    }

    @Test
    void theDatabasesOwnErrorsPassThrough() throws SQLException {
        assertThat(catchThrowableOfType(SQLException.class, () -> insert(1, "again"))
                        .getSQLState())
                .isEqualTo("23505");
        assertThat(catchThrowableOfType(SQLException.class, () -> run(governed, "insert into replies values (99)"))
                        .getSQLState())
                .isEqualTo("23503");
        insert(6, "fine");
    }

    @Test
    void aStatementFromAnotherThreadCannotJoinATransactionThatIsBeingDecided() throws Exception {
        governed.setAutoCommit(false);
        insert(6, "odd");
        FutureTask<Void> late = new FutureTask<>(() -> {
            insert(7, "secret");
            return null;
        });
        var _ = site.approveAfter(() -> {
            Thread thread = Thread.ofPlatform().start(late);
            Site.await(() -> thread.getState() == Thread.State.WAITING);
        });

        governed.commit();
        late.get();
        governed.close();

        assertThat(stored()).isEqualTo("1 2 3 4 5 6");
    }

    @Test
    void aPoolGivesGovernedConnections() throws SQLException {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(postgres.url());
            pool.setMaximumPoolSize(1);
            DataSource source = GovernedJdbc.dataSource(site.egress(), pool, () -> INTENT);
            try (Connection abandoned = source.getConnection()) {
                abandoned.setAutoCommit(false);
                run(abandoned, "delete from notes");
            }
            try (Connection next = source.getConnection()) {
                assertDenied("small-deletes", () -> run(next, "delete from notes"));
            }
            assertThatThrownBy(() -> source.unwrap(HikariDataSource.class)).isInstanceOf(SQLException.class);
        }
    }
}
