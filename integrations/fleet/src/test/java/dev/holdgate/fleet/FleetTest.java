package dev.holdgate.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.TextStream;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Revocation;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.spi.Gate;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.RevocationChange;
import dev.holdgate.spi.state.Store;
import dev.holdgate.testkit.Guide;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FleetTest extends OnFleet {
    private static final String ALLOW = "rules: {name: all, effect: allow, class: TOOL_INVOKE, durability: process%s}";

    @Test
    void aRevocationOnOneNodeHoldsOnAllAsSoonAsItReturnsAndOnThoseThatJoinLater() throws IOException {
        write(ALLOW.formatted(""));
        Site a = node("a");
        Site b = node("b");

        for (int round = 0; round < 10; round++) {
            a.ped().revoke(Revocation.tenant("acme \u00e9"));
            assertThat(invoke(b, "acme \u00e9")).startsWith("EF-031");
            b.ped().lift(Revocation.tenant("acme \u00e9"));
            assertThat(invoke(a, "acme \u00e9")).isEqualTo("ran");
        }
        a.ped().revoke(Revocation.everything());

        assertThat(invoke(node("c"), "other")).startsWith("EF-031");
        assertThat(b.stored()).contains("acme");
        assertThat(b.audit()).hasSize(10);
    }

    @Test
    void everyNodesLogHasWhoRevokedAndLiftedEvenIfTheNodeWasDown() throws IOException {
        write(ALLOW.formatted(""));
        Site a = node("a");
        node("b").close();
        a.ped().revoke(Revocation.tenant("acme"), "ann", "unpaid \u00e9\0");
        a.ped().lift(Revocation.tenant("acme"), "bob", "");
        a.ped().revoke(Revocation.model("m"), "eve", "a leak");
        Site b = node("b");
        assertThat(b.ped().revocations()).containsExactly(Revocation.model("m"));
        a.close();
        b.close();

        assertThat(changesOf(b))
                .isEqualTo(changesOf(a))
                .map(RevocationChange::attribution)
                .containsExactly(
                        new Attribution("ann", "unpaid \u00e9\0"),
                        new Attribution("bob", ""),
                        new Attribution("eve", "a leak"));
    }

    private static List<RevocationChange> changesOf(Site node) {
        List<RevocationChange> changes = new ArrayList<>();
        var _ = Audit.of(node.directory().resolve("state")).list(_ -> {}, (_, record) -> {
            if (record instanceof Entry.RevokedOrLifted change) {
                changes.add(change.change());
            }
        });
        return changes;
    }

    @Test
    void aNodeThatIsCutOffIsWaitedOutFailsClosedAndRecoversByItself() throws IOException {
        write(ALLOW.formatted(""));
        Cable cable = closing(new Cable(postgres.port));
        Site near = node("near");
        Site far = node("far", cable.port());
        cable.cut = true;

        near.ped().revoke(Revocation.tenant("acme"));

        assertThat(invoke(far, "acme")).startsWith("EF-061 (fleet:lease)");
        assertThat(far.egress().isReady()).isFalse();
        assertThat(Postgres.ask(url(), "select count(*) from holdgate.nodes where leased"))
                .isEqualTo("1");
        cable.cut = false;
        Site.await(far.egress()::isReady);
        assertThat(List.of(invoke(far, "acme").substring(0, 6), invoke(far, "other")))
                .containsExactly("EF-031", "ran");
    }

    @Test
    void aStreamStopsWhenItsNodeLosesItsLease() throws Exception {
        write(
                "destinations: {out: {type: directory, path: out}}\nrules: {name: text, effect: allow, class: DATA_EXPORT, to: out}");
        Cable cable = closing(new Cable(postgres.port));
        Site node = node("a", cable.port());
        TextStream stream = node.egress().stream(Intent.to("out"));
        stream.write("before");

        cable.cut = true;
        Site.await(() -> !node.egress().isReady());

        assertThatThrownBy(() -> stream.write("after")).hasMessageContaining("EF-061");
        cable.cut = false;
    }

    @Test
    void nodesShareABudgetExactlyAndACleanExitWastesNone() throws IOException {
        write(ALLOW.formatted(", budget: {acts: 100, per: tenant, window: 1h}"));
        Site a = node("a");
        Site b = node("b");
        assertThat(IntStream.range(0, 40).mapToObj(i -> invoke(i % 2 == 0 ? a : b, "acme")))
                .containsOnly("ran");
        a.close();

        assertThat(IntStream.range(0, 70).mapToObj(_ -> invoke(b, "acme")).filter("ran"::equals))
                .hasSize(60);
        assertThat(invoke(node("a"), "acme")).startsWith("EF-012 (all)");
        assertThat(invoke(b, "other")).isEqualTo("ran");
    }

    @Test
    void aLoweredBudgetBindsSlicesThatWereTakenBefore() throws IOException {
        write(ALLOW.formatted(", budget: {acts: 100000, window: 1d}"));
        Site a = node("a");
        assertThat(IntStream.range(0, 50).mapToObj(_ -> invoke(a, "acme"))).containsOnly("ran");
        write(ALLOW.formatted(", budget: {acts: 52, window: 1d}"));

        a.ped().reload();

        assertThat(IntStream.range(0, 50).mapToObj(_ -> invoke(a, "acme")).filter("ran"::equals))
                .hasSize(2);
    }

    @Test
    void aLargeActGetsItsRoomAmongSmallOnes() throws IOException {
        write(ALLOW.formatted(", budget: {bytes: 10MB, window: 1d}"));
        Site a = node("a");
        CompletableFuture<String> large = CompletableFuture.supplyAsync(
                () -> invoke(a.egress(), "acme", "{\"a\":\"" + "x".repeat(2_000_000) + "\"}"),
                Thread::startVirtualThread);

        while (!large.isDone()) {
            assertThat(invoke(a, "acme")).isEqualTo("ran");
        }

        assertThat(large.join()).isEqualTo("ran");
    }

    @Test
    void theHotPathMakesNoRoundTrip() throws IOException {
        write(ALLOW.formatted(", budget: {acts: 100000000, window: 1d}"));
        Cable cable = closing(new Cable(postgres.port));
        EmbeddedPed ped = EmbeddedPed.open(
                policy, directory.resolve("a"), fleet(cable.port()).lease(Duration.ofSeconds(20)));
        Egress egress = closing(egress(ped));
        long before = cable.messages.get();

        assertThat(IntStream.range(0, 5000).mapToObj(_ -> invoke(egress, "acme", "{}")))
                .containsOnly("ran");

        assertThat(cable.messages.get() - before).isLessThan(250);
    }

    @Test
    void aStreamsChunksAndAReviewedActAreCountedInTheFleet() throws Exception {
        write("""
            destinations: {out: {type: directory, path: out}}
            rules:
              - {name: text, effect: allow, class: DATA_EXPORT, to: out, budget: {bytes: 10, window: 1h}}
              - {name: careful, effect: review, class: TOOL_INVOKE, budget: {acts: 1, window: 1h}}
            """);
        Site a = node("a");
        TextStream first = a.egress().stream(Intent.to("out"));
        first.write("1234");
        first.write("567");
        first.finish();
        var _ = a.approveAfter(() -> {});

        assertThat(invoke(a, "acme")).isEqualTo("ran");
        assertThatThrownBy(() -> node("b").egress().stream(Intent.to("out")).write("8901"))
                .hasMessageContaining("EF-012");
    }

    @Test
    void aDuplicateIsRefusedOnEveryNodeUnlessTheFirstHadNoEffect() throws IOException {
        write(ALLOW.formatted(", once: {args: order, window: 1h}, budget: {acts: 1, per: tenant, window: 1h}"));
        Site a = node("a");
        Site b = node("b");

        assertThat(invoke(a.egress(), "acme", "{\"order\":\"canary\"}")).isEqualTo("ran");
        assertThat(invoke(b.egress(), "acme", "{\"order\":\"canary\"}")).startsWith("EF-006");
        assertThat(invoke(b.egress(), "acme", "{\"order\":2}")).startsWith("EF-012");
        assertThat(invoke(b.egress(), "acme", "{\"order\":2}")).startsWith("EF-012");
        assertThat(Postgres.ask(url(), "select string_agg(m::text, '') from holdgate.marks m"))
                .doesNotContain("canary");
    }

    @Test
    void pinsAreShared() throws IOException {
        write(ALLOW.formatted(""));
        Gate.of(node("a").egress()).store().put("pins", "payments", "{}");

        Store other = Gate.of(node("b").egress()).store();

        assertThat(Arrays.asList(other.get("pins", "payments"), other.get("pins", "files")))
                .containsExactly("{}", null);
    }

    private void copy(String from, String to) throws Exception {
        assertThat(new ProcessBuilder("cp", "-a", from, to)
                        .directory(directory.toFile())
                        .start()
                        .waitFor())
                .isZero();
    }

    @Test
    void aNodeRestoredFromAnOldDiskIsRefused() throws Exception {
        write(ALLOW.formatted(""));
        node("a").close();
        copy("a", "backup");
        try (Site again = node("a")) {
            assertThat(invoke(again, "acme")).isEqualTo("ran");
        }

        assertThat(catchThrowableOfType(StateException.class, () -> node("backup"))
                        .kind())
                .isEqualTo(StateException.Kind.ROLLED_BACK);
        assertThat(invoke(node("a"), "acme")).isEqualTo("ran");
    }

    @Test
    void aDatabaseThatHasLostARevocationIsRefused() throws IOException {
        write(ALLOW.formatted(""));
        Site a = node("a");
        a.ped().revoke(Revocation.tenant("acme"));

        Postgres.ask(url(), "delete from holdgate.revocations; update holdgate.fleet set revocation_epoch = 0");

        Site.await(() -> !a.egress().isReady());
        a.close();
        assertThatThrownBy(() -> node("a")).isInstanceOf(StateException.class).hasMessageContaining("rolled back");
    }

    @Test
    void aMemberOpensOnlyInItsOwnFleet() throws IOException {
        write(ALLOW.formatted(""));
        node("member").close();

        assertThatThrownBy(() -> EmbeddedPed.open(policy, directory.resolve("member/state")))
                .hasMessageContaining("member of a fleet");
        database = postgres.newDatabase();
        assertThatThrownBy(() -> node("member")).hasMessageContaining("another fleet");
    }

    @Test
    void nodesMigrateANewDatabaseOnceAndRefuseALaterOne() throws IOException {
        write(ALLOW.formatted(""));

        Stream.of("a", "b", "c")
                .map(name -> CompletableFuture.runAsync(
                        () -> fleet(postgres.port).join(directory.resolve(name)).close(), Thread::startVirtualThread))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(Postgres.ask(url(), "select count(*) from holdgate.nodes")).isEqualTo("3");
        Postgres.ask(url(), "insert into holdgate.migrations values (4)");
        assertThatThrownBy(() -> node("d")).isInstanceOf(StateException.class).hasMessageContaining("version 4");
        assertThatThrownBy(() -> PostgresFleet.at("jdbc:postgresql://127.0.0.1:" + postgres.port + "?password=hunter2")
                        .join(directory))
                .isInstanceOf(StateException.class)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void theGuideCompiles() throws IOException {
        Guide.compile("docs/fleet.md", "dev.holdgate.fleet dev.holdgate.region", "String url;", directory);
    }
}
