package dev.holdgate.release;

import static dev.holdgate.release.Host.RELEASED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.fleet.PostgresFleet;
import dev.holdgate.fleet.RemotePed;
import dev.holdgate.fleet.internal.remote.PedServer;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.testing.Outside;
import dev.holdgate.testkit.LocalPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A fleet's dump, with the directories of a node, a PED in its own process, and that PED's sink. */
class FrozenFleetTest extends FrozenStateCases {
    /** A fleet's clock is its database's, so every time in the dump moves on as if the last node had just left. */
    private static final String JUST_NOW = """
        do $$
        declare
            gap interval := (select now() - max(seen) from holdgate.nodes);
            c record;
        begin
            for c in select table_name, column_name from information_schema.columns
                    where table_schema = 'holdgate' and udt_name = 'timestamptz' loop
                execute format('update holdgate.%1$I set %2$I = %2$I + $1', c.table_name, c.column_name) using gap;
            end loop;
        end $$""";

    @AutoClose
    private static LocalPostgres postgres;

    @BeforeAll
    static void start() throws IOException {
        postgres = new LocalPostgres(LocalPostgres.programs().orElseGet(() -> Outside.missing("postgresql")));
    }

    @BeforeEach
    void restore() throws IOException, SQLException {
        Frozen.copy(Frozen.V0_1_0.resolve("fleet"), directory);
        load(directory.resolve("database.sql"));
    }

    private static void load(Path dump) throws IOException, SQLException {
        try (Connection connection = DriverManager.getConnection(postgres.url());
                Statement statement = connection.createStatement()) {
            statement.execute("set time zone 'UTC'; drop schema if exists holdgate cascade");
            // A line that starts with a backslash is for psql.
            statement.execute(Files.readString(dump).replaceAll("(?m)^\\\\.*", ""));
            statement.execute(JUST_NOW);
        }
    }

    private EmbeddedPed open(String member) {
        return EmbeddedPed.open(
                directory.resolve("policy.yaml"), directory.resolve(member), PostgresFleet.at(postgres.url()));
    }

    @Override
    EmbeddedPed open() {
        return open("node");
    }

    @Override
    List<String> stateOptions() {
        return List.of("--state", "node", "--fleet", postgres.url());
    }

    @Test
    void aNewNodeFindsWhatTheOldOnesLeft() throws IOException {
        try (Host host = new Host(open("new"))) {
            assertThat(host.tensor("spent")).isEqualTo("EF-012 tensors");
            assertThat(host.tensor("mu\u0308ller")).startsWith("EF-031");
            assertThat(host.order("acme", "1042")).startsWith("EF-006");
        }
    }

    @Test
    void aFleetOfSchema3KeepsItsPolicyItsRenamedRuleAndWhoRevoked() throws IOException, SQLException {
        load(Frozen.V0_2_0.resolve("fleet/database.sql"));

        // The fleet has left the policy that this node starts with, for one that calls its first rule floats.
        EmbeddedPed ped = open("new");
        try (Host host = new Host(ped)) {
            assertThat(ped.policyProblem()).isPresent();
            assertThat(host.tensor("spent")).isEqualTo("EF-012 floats");
            assertThat(host.tensor("half")).isEqualTo(RELEASED);
            assertThat(host.tensor("m\u00fcller")).startsWith("EF-031");
            assertThat(host.order("acme", "1042")).startsWith("EF-006");
            assertThat(host.pay("too-much", 1901, "DE89370400440532013000")).startsWith("EF-012 payouts");
        }
        assertThat(revoke("--list", "--json")).contains("\"by\":\"ann\"", "Unpaid invoice");
    }

    private String revoke(String... options) {
        Stream<String> command = Stream.of("revoke", "--fleet", postgres.url());
        return Frozen.holdgate(Stream.concat(command, Stream.of(options)).toArray(String[]::new));
    }

    @Test
    void theCommandRevokesBeforeAnyNodeIsUpgradedAndKeepsWhoOnceOneIs() throws IOException {
        revoke("--tenant", "early", "--by", "ann");
        revoke("--tenant", "brief");
        revoke("--tenant", "brief", "--lift");
        assertThat(revoke("--list", "--json")).contains("early").doesNotContain("brief");
        try (Host host = new Host(open("new"))) {
            assertThat(host.tensor("early")).startsWith("EF-031");

            revoke("--tenant", "late", "--by", "bob");
            assertThat(revoke("--list", "--json")).containsOnlyOnce("\"by\"").contains("\"by\":\"bob\"");
        }
    }

    @Test
    void aStateOfTheOldReleaseJoinsAnotherFleetWithAllThatItHad() throws IOException, SQLException {
        try (Connection connection = DriverManager.getConnection(postgres.url());
                Statement statement = connection.createStatement()) {
            statement.execute("drop schema holdgate cascade");
        }
        Frozen.copy(Frozen.V0_1_0.resolve("site"), directory.resolve("alone"));
        try (Host host = new Host(open("new"))) {
            open("alone/state").close();

            assertThat(host.tensor("spent")).isEqualTo("EF-012 tensors");
            assertThat(host.tensor("zo\u00eb")).isEqualTo("EF-012 tensors");
            assertThat(host.tensor("mu\u0308ller")).startsWith("EF-031");
            assertThat(host.order("acme", "1042")).startsWith("EF-006");
            assertThat(host.pay("too-much", 1901, "DE89370400440532013000")).startsWith("EF-012 payouts");
            assertThat(host.pay("the-rest", 1900, "DE89370400440532013000")).isEqualTo(RELEASED);
        }
    }

    @Test
    void aSinkStillTrustsThePedsKey() throws IOException {
        Path socket = directory.resolve("socket");
        try (EmbeddedPed ped = open("ped");
                PedServer server = new PedServer(ped)) {
            server.listen(socket);
            try (Host sink = new Host(RemotePed.atSocket(socket, Files.readString(directory.resolve("authority.pub")))
                    .timeout(Duration.ofMinutes(1))
                    .open(directory.resolve("sink"), PostgresFleet.at(postgres.url())))) {
                assertThat(sink.tensor("remote")).isEqualTo("EF-012 tensors");
                assertThat(sink.tensor("new")).isEqualTo(RELEASED);
            }
        }
    }
}
