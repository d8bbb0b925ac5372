package dev.holdgate.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Intent;
import dev.holdgate.TextStream;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each node has a policy file of its own, in a directory of its own, as pods do. */
class RollingDeployTest extends OnFleet {
    /** The pause between one client's requests. With none, the load is all that the machine can give. */
    private static final long PAUSE_NANOS = Long.getLong("holdgate.deployPauseNanos", 5_000_000);

    private static final int ROUNDS = Integer.getInteger("holdgate.deployRounds", 1);

    private static String serving(String tenants) {
        return """
            version: 1
            destinations: {out: {type: directory, path: out}}
            rules:
              - {name: tools, effect: allow, class: TOOL_INVOKE, tenant: [%s], durability: process,
                 budget: {acts: 1000000000, per: tenant, window: 1h}}
              - {name: chat, effect: allow, class: DATA_EXPORT, to: out, tenant: [%1$s], durability: process}
            """.formatted(tenants);
    }

    private Path fileOf(String node) throws IOException {
        return Files.createDirectories(directory.resolve(node)).resolve("policy.yaml");
    }

    private Site start(String name, String text) throws IOException {
        policy = fileOf(name);
        replace(policy, text);
        return node(name);
    }

    private String policyEpoch() {
        return Postgres.ask(url(), "select policy_epoch from holdgate.fleet");
    }

    /** A place behind a load balancer, which lets a node's requests finish before it stops that node. */
    private final class Pod implements AutoCloseable {
        final ReadWriteLock draining = new ReentrantReadWriteLock(true);
        final AtomicLong served = new AtomicLong();
        final AtomicLong refused = new AtomicLong();
        final Queue<String> wrong = new ConcurrentLinkedQueue<>();
        final List<Thread> clients = new ArrayList<>();
        volatile boolean stopped;
        volatile Site site;

        Pod(String name, String text, BooleanSupplier isRemoved) throws IOException {
            site = start(name, text);
            for (int i = 0; i < 2; i++) {
                clients.add(Thread.ofPlatform().start(() -> {
                    while (!stopped) {
                        request(isRemoved.getAsBoolean());
                        LockSupport.parkNanos(PAUSE_NANOS);
                    }
                }));
            }
        }

        private void request(boolean removed) {
            draining.readLock().lock();
            try {
                String allowed = invoke(site, "acme");
                String other = invoke(site, "globex");
                if (!allowed.equals("ran")
                        || (removed && !other.startsWith("EF-012 (tools)"))
                        || !site.egress().isReady()) {
                    wrong.add(allowed + " / " + other + " / " + site.egress().whyNotReady());
                }
                served.incrementAndGet();
                refused.addAndGet(removed ? 1 : 0);
            } catch (RuntimeException failure) {
                wrong.add(failure.toString());
            } finally {
                draining.readLock().unlock();
            }
        }

        void restart(String name, String text) throws IOException {
            draining.writeLock().lock();
            try {
                site.close();
                site = start(name, text);
            } finally {
                draining.writeLock().unlock();
            }
        }

        @Override
        public void close() {
            stopped = true;
            Site.await(() -> clients.stream().noneMatch(Thread::isAlive));
        }
    }

    private static void awaitLoadOn(List<Pod> pods) {
        List<Long> before = pods.stream().map(pod -> pod.served.get()).toList();
        Site.await(() ->
                IntStream.range(0, pods.size()).allMatch(i -> pods.get(i).served.get() >= before.get(i) + 5));
    }

    @Test
    void threeNodesUnderLoadFailNoAllowedRequestAndNeverServeARemovedTenantAgain() throws Exception {
        String first = serving("acme, globex");
        AtomicBoolean removed = new AtomicBoolean();
        List<Pod> pods = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            pods.add(closing(new Pod("pod" + i, first, removed::get)));
        }
        awaitLoadOn(pods);
        assertThat(pods).allMatch(pod -> invoke(pod.site, "globex").equals("ran"));
        TextStream open = pods.get(2).site.egress().stream(Intent.to("out").tenant("acme"));
        open.write("across ");

        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < 3; i++) {
                pods.get(i).restart("pod" + i, serving("acme, new" + round));
                removed.set(true);
                awaitLoadOn(pods);
                if (round + i == 0) {
                    open.write("the deploy");
                    open.finish();
                    assertThat(pods.get(2).site.ped().policyProblem().orElseThrow())
                            .contains("superseded");
                }
            }
            assertThat(pods).allMatch(pod -> pod.site.ped().policyProblem().isEmpty());
            pods.get(1).restart("pod1", first);
            awaitLoadOn(pods);
            assertThat(pods.get(1).site.ped().policyProblem().orElseThrow()).contains("superseded");
        }

        pods.forEach(Pod::close);
        assertThat(pods).allSatisfy(pod -> {
            assertThat(pod.wrong).isEmpty();
            assertThat(pod.refused).hasPositiveValue();
        });
        assertThat(directory.resolve("pod2/out/" + open.id() + ".txt")).hasContent("across the deploy");
        assertThat(policyEpoch()).isEqualTo(Integer.toString(1 + ROUNDS));
    }

    @Test
    void onlyAReloadTakesTheFleetBackToAPolicyThatItHasLeft() throws IOException {
        String oldest = serving("acme, globex");
        Site a = start("a", oldest);
        start("b", serving("acme")).close();
        Site c = start("c", serving("acme, initech"));

        Site fresh = start("fresh", "# Only this comment is new.\n" + oldest);

        assertThat(invoke(fresh, "globex")).startsWith("EF-012");
        assertThat(invoke(fresh, "initech")).isEqualTo("ran");
        replace(fileOf("c"), serving("acme"));
        Site.await(() -> c.ped().policyProblem().isPresent());
        assertThat(policyEpoch()).isEqualTo("3");

        assertThat(fresh.ped().reload()).isEqualTo(4);

        assertThat(List.of(a, c, fresh)).allMatch(node -> invoke(node, "globex").equals("ran"));
        assertThat(a.ped().policyProblem()).isEmpty();
        assertThat(invoke(start("b", serving("acme, initech")), "initech")).startsWith("EF-012");
    }

    private static String redacting(String word) {
        return "[[rules]]\nid = 'word'\nregex = '" + word + "'\n";
    }

    private String streamed(Site node, String text) throws Exception {
        TextStream stream = node.egress().stream(Intent.to("out"));
        stream.write(text);
        stream.finish();
        return Files.readString(node.directory().resolve("out/" + stream.id() + ".txt"));
    }

    @Test
    void theFilesThatAPolicyNamesTravelWithItAndDoNotGoBackEither() throws Exception {
        String naming = """
            version: 1
            destinations: {out: {type: directory, path: out}}
            rules: {name: chat, effect: allow, class: DATA_EXPORT, to: out, content: [{name: ours, gitleaks: ours.toml, action: redact}]}
            """;
        Site without = start("without", serving("acme"));
        replace(fileOf("a").resolveSibling("ours.toml"), redacting("one"));
        Site a = start("a", naming);
        assertThat(streamed(without, "one two")).isEqualTo("[REDACTED] two");

        replace(fileOf("a").resolveSibling("ours.toml"), redacting("two"));

        Site.await(() -> policyEpoch().equals("3"));
        replace(fileOf("old").resolveSibling("ours.toml"), redacting("one"));
        Site old = start("old", naming);
        assertThat(streamed(old, "one two")).isEqualTo("one [REDACTED]");
        assertThat(streamed(without, "one two")).isEqualTo("one [REDACTED]");

        // A file can change within an epoch, as attestation keys do, and that reaches the others too.
        Files.writeString(fileOf("old").resolveSibling("ours.toml"), "# A comment.\n" + redacting("two"));
        assertThat(old.ped().reload()).isEqualTo(3);
        Site.await(() -> a.ped().policyProblem().orElse("").contains("superseded"));
    }

    @Test
    void aNodeThatCannotLoadTheFleetsPolicyIsNotReadyUntilItCan() throws IOException {
        Site a = start("a", serving("acme"));
        String exposing = serving("acme").replace("path: out", "path: " + directory.resolve("a"));

        start("b", exposing);

        assertThat(invoke(a, "acme")).startsWith("EF-030");
        assertThat(a.egress().isReady()).isFalse();
        Site.await(() -> a.ped().policyProblem().orElse("").contains("is inside the destination 'out'"));
        start("c", serving("acme, initech"));
        Site.await(a.egress()::isReady);
        assertThat(invoke(a, "initech")).isEqualTo("ran");
    }

    /** Leaves only the digest, as release 0.1.0 did. */
    private void forgetTheText() {
        Postgres.ask(url(), "delete from holdgate.policy; delete from holdgate.rules");
    }

    @Test
    void aFleetThatHasOnlyADigestGetsTheTextFromTheFirstNodeThatHasIt() throws IOException {
        start("a", serving("acme, globex")).close();
        start("a", serving("acme")).close();
        forgetTheText();

        assertThatThrownBy(() -> start("a", serving("acme, globex")))
                .isInstanceOf(PolicyException.class)
                .hasMessageContaining("the fleet's current file");
        start("a", serving("acme"));

        assertThat(policyEpoch()).isEqualTo("2");
        assertThat(invoke(start("b", serving("acme")), "acme")).isEqualTo("ran");
    }

    @Test
    void aPolicyThatIsKnownOnlyByItsDigestIsSupersededLikeAnyOther() throws IOException {
        start("a", serving("acme, globex")).close();
        forgetTheText();

        start("b", serving("acme"));

        assertThat(invoke(start("a", serving("acme, globex")), "globex")).startsWith("EF-012");
    }
}
