package dev.holdgate.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.fleet.internal.db.Database;
import dev.holdgate.testing.Outside;
import dev.holdgate.testkit.LocalPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a URL means when it leaves things out. It needs the server's own files, so it uses no container. */
class ConnectionTest {
    /** A short spelling of the loopback address, which Holdgate takes for another machine's name. */
    private static final String REMOTE = "127.1";

    @AutoClose
    private static LocalPostgres primary;

    @BeforeAll
    static void start() throws IOException {
        primary = new LocalPostgres(LocalPostgres.programs().orElseGet(() -> Outside.missing("postgresql")));
    }

    private static String ask(String hosts, String properties, String sql) throws SQLException {
        try (Database database = new Database("jdbc:postgresql://" + hosts + "/postgres?user=test" + properties)) {
            return database.run(connection -> Database.query(connection, sql, row -> row.getString(1)))
                    .getFirst();
        }
    }

    @Test
    void findsThePrimaryWhenAStandbyComesFirst() throws Exception {
        try (LocalPostgres standby = primary.startStandby()) {
            assertThat(Postgres.ask(standby.url(), "select pg_is_in_recovery()"))
                    .isEqualTo("t");

            assertThat(ask(
                            "127.0.0.1:" + standby.port() + ",127.0.0.1:" + primary.port(),
                            "",
                            "select pg_is_in_recovery()"))
                    .isEqualTo("f");
        }
    }

    @ParameterizedTest
    @CsvSource({"off, on", "local, on", "remote_write, on", "remote_apply, remote_apply"})
    void raisesAWeakSynchronousCommit(String given, String used) throws SQLException {
        assertThat(ask(
                        "127.0.0.1:" + primary.port(),
                        "&options=-c%20synchronous_commit%3D" + given,
                        "show synchronous_commit"))
                .isEqualTo(used);
    }

    @Test
    void verifiesAnotherMachineUnlessTheUrlSaysOtherwise(@TempDir Path directory) throws Exception {
        String remote = REMOTE + ":" + primary.port();
        String encrypted = "select ssl from pg_stat_ssl where pid = pg_backend_pid()";
        assertThatThrownBy(() -> ask(remote, "", encrypted)).hasMessageContainingAll("does not support SSL", "sslmode");
        assertThat(ask(remote, "&sslmode=disable", encrypted)).isEqualTo("f");

        Path certificate = directory.resolve("server.crt");
        Path key = directory.resolve("server.key");
        String make =
                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -keyout server.key -out server.crt -subj /CN=";
        assertThat(new ProcessBuilder((make + REMOTE).split(" "))
                        .directory(directory.toFile())
                        .start()
                        .waitFor())
                .isZero();
        primary.useTls(certificate, key);

        assertThatThrownBy(() -> ask(remote, "", encrypted))
                .hasMessageContainingAll("certification path", "sslrootcert");
        assertThat(ask(remote, "&sslrootcert=" + certificate, encrypted)).isEqualTo("t");
        assertThatThrownBy(() -> ask("127.0.1:" + primary.port(), "&sslrootcert=" + certificate, encrypted))
                .hasMessageContaining("hostname 127.0.1 could not be verified");
    }
}
