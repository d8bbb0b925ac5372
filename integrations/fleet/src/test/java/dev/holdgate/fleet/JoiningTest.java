package dev.holdgate.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.holdgate.fleet.internal.db.Database;
import dev.holdgate.fleet.internal.db.StateImport;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Revocation;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.node.NodeDirectory;
import dev.holdgate.spi.Gate;
import dev.holdgate.spi.state.Store;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A state that has stood alone joins a fleet. */
class JoiningTest extends OnFleet {
    private static final String RULES = """
        rules: {name: %s, effect: allow, class: TOOL_INVOKE, durability: process, budget: {acts: 6, per: tenant, window: 1h}%s}""";
    private static final String ONCE = ", once: {args: order, window: 1h}";

    private Site alone(String name) {
        EmbeddedPed ped = EmbeddedPed.open(policy, directory.resolve(name).resolve("state"));
        return closing(new Site(egress(ped), ped, directory.resolve(name)));
    }

    private static String order(Site node, int number) {
        return invoke(node.egress(), "acme", "{\"order\":" + number + "}");
    }

    private static long room(Site node) {
        return IntStream.range(100, 107)
                .filter(number -> order(node, number).equals("ran"))
                .count();
    }

    @Test
    void eachStateBringsItsRevocationsSpendingDuplicatesAndPinsToNodesThatAreRunning() throws Exception {
        write(RULES.formatted("tools", ONCE));
        for (int i = 1; i <= 2; i++) {
            try (Site site = alone("old" + i)) {
                assertThat(order(site, i)).isEqualTo("ran");
                site.ped().revoke(Revocation.tenant("revoked" + i), "ana", "fraud");
                Gate.of(site.egress()).store().put("pins", "server" + i, "pin" + i);
            }
        }
        node("old1").close();
        Site running = node("running");

        Site joined = node("old2");

        assertThat(List.of(order(running, 1), order(running, 2))).allMatch(denial -> denial.startsWith("EF-006"));
        assertThat(running.ped().revocations())
                .containsExactly(Revocation.tenant("revoked1"), Revocation.tenant("revoked2"));
        assertThat(Postgres.ask(url(), "select count(*) from holdgate.revocation_changes where made_by = 'ana'"))
                .isEqualTo("2");
        assertThat(room(running)).isEqualTo(4);
        Store store = Gate.of(running.egress()).store();
        store.put("pins", "server1", "newer");
        assertThat(List.of(store.get("pins", "server1"), store.get("pins", "server2")))
                .containsExactly("newer", "pin2");
        assertThat(invoke(joined.egress(), "other", "{\"order\":3}")).isEqualTo("ran");
        joined.close();
        assertThat(joined.audit()).hasSize(2);
    }

    @Test
    void aStateThatJoinsDoesNotPutItsOwnPolicyInForceEvenAfterARestart() throws Exception {
        write(RULES.formatted("tools", ""));
        alone("old").close();
        write("rules: {name: nothing, effect: deny}");
        node("first").close();
        write(RULES.formatted("tools", ""));

        for (int start = 0; start < 2; start++) {
            try (Site joined = node("old")) {
                assertThat(order(joined, 1)).startsWith("EF-012");
                assertThat(Gate.of(joined.egress()).isPolicyStale()).isTrue();
            }
        }
    }

    @Test
    void aJoinThatStopsHalfWayIsFinishedByTheNextAndCountsOnce() throws Exception {
        write(RULES.formatted("tools", ""));
        try (Site site = alone("old")) {
            assertThat(List.of(order(site, 1), order(site, 2))).containsOnly("ran");
        }
        assertThat(new ProcessBuilder("cp", "-a", "old", "copy")
                        .directory(directory.toFile())
                        .start()
                        .waitFor())
                .isZero();
        node("first").close();
        UUID fleet = UUID.fromString(Postgres.ask(url(), "select id from holdgate.fleet"));

        for (boolean committed : List.of(false, true)) {
            assertThatThrownBy(() ->
                            NodeDirectory.open(directory.resolve("old/state"), fleet, _ -> Optional.empty(), state -> {
                                try (Database connections = new Database(url())) {
                                    if (committed) {
                                        StateImport.once(connections, state);
                                    }
                                }
                                throw new IOException("the power failed");
                            }))
                    .hasMessageContaining("the power failed");
            assertThatThrownBy(() -> alone("old")).hasMessageContaining("member of a fleet");
        }

        assertThat(room(node("old"))).isEqualTo(4);
        assertThat(catchThrowableOfType(StateException.class, () -> node("copy"))
                        .kind())
                .isEqualTo(StateException.Kind.ROLLED_BACK);
    }

    @Test
    void aRenamedRuleKeepsItsSpendingAndOneWhoseDuplicatesWouldBeLostStaysAlone() throws IOException {
        for (String more : List.of("", ONCE)) {
            write(RULES.formatted("before", more));
            try (Site site = alone(more.isEmpty() ? "counting" : "marking")) {
                assertThat(order(site, 1)).isEqualTo("ran");
                write(RULES.formatted("after", more));
                site.ped().reload();
            }
        }
        Site running = node("running");

        assertThatThrownBy(() -> node("marking")).hasMessageContainingAll("still stands alone", "'before'", "'after'");
        node("counting");

        assertThat(room(running)).isEqualTo(5);
        assertThat(order(alone("marking"), 1)).startsWith("EF-006");
    }
}
