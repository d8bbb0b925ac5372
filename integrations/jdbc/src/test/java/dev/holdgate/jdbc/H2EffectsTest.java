package dev.holdgate.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.testkit.Site;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.h2.api.Trigger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a statement can change on H2 beyond the rows that the driver reports. */
public class H2EffectsTest {
    @TempDir
    private Path directory;

    @AutoClose
    private Site site;

    @AutoClose
    private Connection witness;

    @AutoClose
    private Connection governed;

    /** A trigger, and a function, that delete every line. */
    public static final class Wipe implements Trigger {
        public static int all(Connection connection) throws SQLException {
            try (Statement statement = connection.createStatement()) {
                return statement.executeUpdate("delete from lines");
            }
        }

        @Override
        public void fire(Connection connection, Object[] before, Object[] after) throws SQLException {
            all(connection);
        }
    }

    @BeforeEach
    void open() throws SQLException {
        site = Site.open(directory, "rules: {name: small, effect: allow, class: MEMORY_WRITE, when: args.rows <= 10}");
        witness = DriverManager.getConnection("jdbc:h2:mem:effects");
        run(witness, """
            create table orders (id int primary key); create table "Users" (id int primary key);
            create table lines (id int references orders on delete cascade on update cascade, owner int references "Users" on delete set null);
            create table notes (id int, body other); create table watched (id int); create synonym sales for orders;
            insert into orders values (1); insert into "Users" values (1); insert into lines select 1, 1 from system_range(1, 1000);
            create trigger wiping after insert on watched for each row call '%1$s';
            create alias wipe for '%1$s.all'""".formatted(Wipe.class.getName()));
        governed = GovernedJdbc.connection(
                site.egress(), DriverManager.getConnection("jdbc:h2:mem:effects"), Intent.to("crm"));
    }

    private static void run(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private long count(String rows) throws SQLException {
        try (Statement query = witness.createStatement();
                ResultSet row = query.executeQuery("select count(*) from " + rows)) {
            row.next();
            return row.getLong(1);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "delete from orders",
                "update public . orders set id = 2",
                "delete from \"Users\"",
                "delete from sales",
                "delete from /* notes */ orders",
                "insert into watched values (1)",
                "insert into notes (id) values (wipe())",
                "select wipe()",
                "select count(*) from old table (delete from lines)",
                "insert into notes (id) select count(*) from old table (delete from lines)"
            })
    void rowsThatCannotBeKnownPassNoLimit(String sql) throws SQLException {
        governed.setAutoCommit(false);
        run(governed, "insert into notes (id) values (1)");
        run(governed, sql);

        assertThat(Site.denial(governed::commit).rule()).isEqualTo("small");

        assertThat(count("lines where id = 1 and owner = 1")).isEqualTo(1000);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "insert into orders values (2)",
                "delete from PUBLIC.\"LINES\" limit 3",
                "/* a note */ update lines set owner = null limit 3",
                "insert into notes (id) values (length('delete, commit or wipe'))"
            })
    void rowsThatCanBeKnownDo(String sql) throws SQLException {
        try (Statement statement = governed.createStatement()) {
            assertThat(statement.executeUpdate(sql)).isPositive();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"insert into far values (1)", "insert into /**/ far values (1)", "insert into away values (1)"})
    void aLinkedTableIsNotWrittenTo(String sql) throws SQLException {
        try (Connection other = DriverManager.getConnection("jdbc:h2:mem:other")) {
            run(other, "create table remote (id int)");
            run(
                    witness,
                    "create linked table far ('', 'jdbc:h2:mem:other', '', '', 'REMOTE'); create synonym away for far");

            assertThat(Site.denial(() -> run(governed, sql)).code()).isEqualTo(Code.MALFORMED_ACT);

            assertThat(count("far")).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select csvwrite('%s', 'select 1')",
                "select file_write('canary', '%s')",
                "values \"FILE_WRITE\"('canary', '%s')"
            })
    void aQueryWritesNoFile(String sql) {
        Path file = directory.resolve("out");

        assertThat(Site.denial(() -> run(governed, sql.formatted(file))).code()).isEqualTo(Code.MALFORMED_ACT);

        assertThat(file).doesNotExist();
    }

    @Test
    void aParameterThatThePolicyCouldNotReadIsRefused() throws SQLException {
        try (PreparedStatement insert = governed.prepareStatement("insert into notes (body) values (?)")) {
            assertThat(Site.denial(() -> insert.setObject(1, new Opaque())).code())
                    .isEqualTo(Code.MALFORMED_ACT);
        }
    }

    private static final class Opaque implements java.io.Serializable {}

    @Test
    void aConnectionDoesNotMoveToAnotherShard() {
        assertThat(Site.denial(() -> governed.setShardingKey(null)).code()).isEqualTo(Code.MALFORMED_ACT);
    }
}
