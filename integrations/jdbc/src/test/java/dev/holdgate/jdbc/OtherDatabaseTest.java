package dev.holdgate.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Intent;
import dev.holdgate.testkit.Guide;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** H2 stands for the databases that do not count their changes, and whose changes of schema commit. */
class OtherDatabaseTest {
    @TempDir
    private Path directory;

    @Test
    void onlyWhatTheDriverReportsIsAllowed() throws SQLException {
        try (Site site = Site.open(
                        directory, "rules: {name: small, effect: allow, class: MEMORY_WRITE, when: args.rows <= 2}");
                Connection bare = DriverManager.getConnection("jdbc:h2:mem:");
                Statement witness = bare.createStatement()) {
            witness.execute("create table notes (id int)");
            Statement governed = GovernedJdbc.connection(site.egress(), bare, Intent.to("crm"))
                    .createStatement();

            assertThat(governed.executeUpdate("insert into notes values (1), (2)"))
                    .isEqualTo(2);
            assertThat(Site.denial(() -> governed.execute("insert into notes values (3), (4), (5)"))
                            .rule())
                    .isEqualTo("small");
            assertThat(Site.denial(() -> governed.execute("drop table notes")).reason())
                    .contains("commits by itself");
            assertThat(Site.denial(() -> governed.execute("set autocommit true"))
                            .reason())
                    .contains("cannot tell");
            assertThat(Site.denial(() -> governed.execute("select * from old table (delete from notes)"))
                            .rule())
                    .isEqualTo("small");

            ResultSet count = witness.executeQuery("select count(*) from notes");
            assertThat(count.next() ? count.getInt(1) : 0).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "jdbc:postgresql://db:5432/crm?password=a@b, jdbc:postgresql://db:5432/crm",
        "jdbc:mysql://ann:hunter2@db/crm, jdbc:mysql://db/crm",
        "jdbc:oracle:thin:ann/hunter2@db:1521:crm, jdbc:oracle:thin:db:1521:crm",
        "jdbc:sqlserver://db;password=hunter2, jdbc:sqlserver://db"
    })
    void anAddressHasNoCredentials(String url, String address) {
        assertThat(Session.address(url)).isEqualTo(address);
    }

    @Test
    void theGuideCompiles() throws IOException {
        Guide.compile(
                "docs/actions.md#Databases", "java.sql javax.sql dev.holdgate.jdbc", "DataSource pool;", directory);
    }
}
