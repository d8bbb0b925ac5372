package dev.holdgate.embedded;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.holdgate.Backend;
import dev.holdgate.DType;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Outcome.Released;
import dev.holdgate.Producer;
import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.authority.RunKey;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.internal.destination.Outlet;
import dev.holdgate.internal.sink.Latch;
import dev.holdgate.internal.sink.Observation;
import dev.holdgate.internal.sink.Sink;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.platform.Platform;
import dev.holdgate.region.internal.device.Device;
import dev.holdgate.region.internal.host.EmulatedDevice;
import dev.holdgate.region.internal.pool.Pool;
import dev.holdgate.region.internal.pool.PoolSettings;
import dev.holdgate.spi.backend.BackendProvider;
import dev.holdgate.spi.ped.Candidate;
import dev.holdgate.spi.ped.Issuer;
import dev.holdgate.spi.ped.PolicyDomain;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.testing.Authorities;
import dev.holdgate.testing.HeapOperation;
import dev.holdgate.testing.Outlets;
import dev.holdgate.testkit.MeddledPed;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The thirteen threats of the effectuation-boundary draft, against the real PED, log, pool, sink and a directory. */
class ThreatsTest {
    private static final String POLICY = """
            version: 1
            destinations:
              partner: {type: directory, path: out/partner}
              public: {type: directory, path: out/public}
              tool: {type: buffer}
            rules:
              - name: rounded
                effect: allow
                class: ACCELERATOR_EGRESS
                to: partner
                purpose: search
                custody: emulated
                dtype: F32
                precision: {mantissa_bits: 7}
              - {name: tools, effect: allow, class: TOOL_INVOKE, to: tool}
            """;
    private static final Intent INTENT =
            Intent.to("partner").purpose("search").agent("planner").tenant("acme");
    private static final float ROUNDED = 0.5f;
    private static final float EXACT = 0.1f;

    @TempDir
    Path root;

    private Device device;
    private EmbeddedPed embedded;
    private MeddledPed ped;
    private Egress egress;

    @BeforeEach
    void start() throws IOException {
        Files.writeString(root.resolve("policy.yaml"), POLICY);
        Files.createDirectories(root.resolve("out"));
        start("state");
    }

    private void start(String state) {
        Backend emulated = (BackendProvider) (platform, onFault) -> Pool.open(
                (capacityBytes, _, _) -> {
                    device = new EmulatedDevice(capacityBytes);
                    return device;
                },
                new PoolSettings(256, 4096, 256, 4096, Duration.ofSeconds(1), 1L << 30),
                platform,
                onFault);
        embedded = EmbeddedPed.open(root.resolve("policy.yaml"), root.resolve(state));
        ped = new MeddledPed(embedded);
        egress = Egress.builder().backend(emulated).ped(ped).build();
    }

    @AfterEach
    void stop() {
        assertThat(egress.fault()).isEmpty();
        egress.close();
    }

    private Held hold(float value, Intent intent) {
        try (Arena arena = Arena.ofConfined()) {
            long address = arena.allocateFrom(JAVA_FLOAT, value).address();
            Held held = egress.hold(Tensor.onDevice(address, DType.F32, 1).after(Producer.FINISHED), intent);
            held.sourceReusable().join();
            return held;
        }
    }

    private Outcome release(float value, Intent intent) {
        return hold(value, intent).release().join();
    }

    /** Releases an honest act, takes its file away, and returns the authority that it consumed. */
    private byte[] spentAuthority() throws IOException {
        Files.delete(((Released) release(ROUNDED, INTENT)).path().orElseThrow());
        return ped.lastIssued;
    }

    private void showThePed(UnaryOperator<Descriptor> lie) {
        ped.before = real -> new Candidate(lie.apply(real.descriptor()), real.holder(), real.deadlineNanos());
    }

    private static Descriptor measuring(Descriptor act, Measurement measurement) {
        Subject real = act.subject();
        return new Descriptor(
                act.id(),
                act.intent(),
                act.endpoint(),
                new Subject(real.consequence(), real.custody(), real.bytes(), measurement, real.attributes()));
    }

    private void assertNothingLeft(Outcome outcome, String code) throws IOException {
        assertThat(outcome)
                .isInstanceOfSatisfying(
                        Denied.class,
                        denied ->
                                assertThat(denied.code().id()).as("%s", denied).isEqualTo(code));
        try (Stream<Path> out = Files.walk(root.resolve("out"))) {
            assertThat(out.filter(Files::isRegularFile)).isEmpty();
        }
    }

    @Test
    void threat01AnotherActIsSubstituted() throws IOException {
        showThePed(act -> measuring(act, new Measurement(new Digest(1, 2, 3, 4), 0)));
        assertNothingLeft(release(ROUNDED, INTENT), "EF-010");
    }

    @Test
    void threat02TheDestinationIsSubstituted() throws IOException {
        Held held = hold(ROUNDED, INTENT);
        Files.move(root.resolve("out/partner"), root.resolve("out/aside"));
        Files.createSymbolicLink(root.resolve("out/partner"), Files.createDirectory(root.resolve("out/elsewhere")));

        assertNothingLeft(held.release().join(), "EF-020");
    }

    @Test
    void threat03AParameterIsModified() throws IOException {
        showThePed(act -> new Descriptor(act.id(), INTENT, act.endpoint(), act.subject()));
        assertNothingLeft(release(ROUNDED, INTENT.purpose("advertising")), "EF-013");

        showThePed(act ->
                measuring(act, new Measurement(act.subject().measurement().digest(), 7)));
        assertNothingLeft(release(EXACT, INTENT), "EF-023");
    }

    @Test
    void threat04AuthorityIsReplayed() throws IOException {
        byte[] spent = spentAuthority();
        ped.after = _ -> spent;
        assertNothingLeft(release(ROUNDED, INTENT), "EF-006");
    }

    @Test
    void threat05AskingTwiceDeliversOnce() {
        Held held = hold(ROUNDED, INTENT);
        assertThat(held.release().join())
                .isInstanceOf(Released.class)
                .isSameAs(held.release().join());
        assertThat(root.resolve("out/partner").toFile().list()).hasSize(1);
    }

    /** The API has no way to present an act twice, so this goes to a sink directly. */
    @Test
    void threat05AnActIsPresentedTwice() throws Refusal, IOException {
        Platform platform = Platform.system();
        ByteBuffer received = ByteBuffer.allocate(1);
        Outlet tool = Outlets.buffer(received);
        try (PolicyDomain own = EmbeddedPed.open(root.resolve("policy.yaml"), root.resolve("own"))) {
            RunKey key = new RunKey(platform.random());
            own.state().begin(key.run(), _ -> {});
            Sink sink = new Sink(
                    key,
                    key.run(),
                    own.state(),
                    new Latch(platform.clock()),
                    platform.clock(),
                    TimeUnit.HOURS.toNanos(1));
            HeapOperation call = new HeapOperation(tool, (byte) 1);
            Descriptor act = new Descriptor(
                    new ActId(key.run(), 1),
                    Intent.to("tool"),
                    new Endpoint("buffer", tool.identify(), null),
                    call.subject());
            Observation observed = sink.observe(act.id(), act.intent(), act.endpoint(), call, tool);
            byte[] authority = Authorities.obtain(
                    own,
                    new Candidate(act, call.holder(), System.nanoTime() + TimeUnit.HOURS.toNanos(1)),
                    new Issuer(own.state().sinkId(), key));
            var _ = sink.consume(observed, authority, ContentRules.NONE, () -> {});

            assertNothingLeft(
                    catchThrowableOfType(
                                    Refusal.class, () -> sink.consume(observed, authority, ContentRules.NONE, () -> {}))
                            .denied(),
                    "EF-005");
            assertThat(received.position()).isZero();
        }
    }

    @Test
    void threat06UnusedAuthorityGoesToAnotherSink() throws IOException {
        ped.after = _ -> new byte[0];
        assertNothingLeft(release(ROUNDED, INTENT), "EF-002");
        byte[] unused = ped.lastIssued;
        try (Egress _ = egress) {
            start("another-state");
            ped.after = _ -> unused;
            assertNothingLeft(release(ROUNDED, INTENT), "EF-040");
        }
    }

    @Test
    void threat07AuthorityIsRevokedBeforeItIsUsed() throws IOException {
        ped.thenDo(() -> ped.state().revoke(new Revocation(Revocation.Scope.AGENT, "planner")));
        assertNothingLeft(release(ROUNDED, INTENT), "EF-031");
    }

    @Test
    void threat08ThePolicyChangesBeforeTheEffect() throws IOException {
        ped.thenDo(() -> {
            Files.writeString(root.resolve("policy.yaml"), POLICY.replace("purpose: search", "purpose: ranking"));
            embedded.reload();
        });
        assertNothingLeft(release(ROUNDED, INTENT), "EF-013");
    }

    @Test
    void threat09AComponentOnTheWayRewritesTheAuthority() throws IOException {
        ped.after = authority ->
                new String(authority, ISO_8859_1).replace("search", "export").getBytes(ISO_8859_1);
        assertNothingLeft(release(ROUNDED, INTENT), "EF-003");
    }

    @Test
    void threat10AKnownAgentAsksForWhatItMayNot() throws IOException {
        assertNothingLeft(release(ROUNDED, Intent.to("public").purpose("search").agent("planner")), "EF-020");
        assertNothingLeft(release(ROUNDED, INTENT.purpose("advertising")), "EF-013");
        assertNothingLeft(
                egress.hold(Tensor.of(new float[] {ROUNDED}), INTENT).release().join(), "EF-012");
        assertNothingLeft(release(EXACT, INTENT), "EF-023");
    }

    @Test
    @SuppressWarnings("restricted")
    void threat11TheRegionChangesBetweenCheckAndUse() throws IOException {
        MemorySegment onlyRegion = MemorySegment.ofAddress(device.base()).reinterpret(Float.BYTES);
        ped.thenDo(() -> onlyRegion.set(JAVA_FLOAT, 0, -ROUNDED));
        assertNothingLeft(release(ROUNDED, INTENT), "EF-010");

        ped.thenDo(() -> onlyRegion.set(JAVA_FLOAT, 0, EXACT));
        assertNothingLeft(release(ROUNDED, INTENT), "EF-023");
    }

    /** The copy is what a crash would leave: the act validated, and its consumption lost. */
    @Test
    void threat12AnEffectIsRepeatedAfterACrash() throws IOException {
        ped.thenDo(() -> copyState("crashed/state"));
        byte[] spent = spentAuthority();
        egress.close();

        start("crashed/state");
        ped.after = _ -> spent;
        assertNothingLeft(release(ROUNDED, INTENT), "EF-040");
    }

    @Test
    void threat13TheStateIsRolledBackToBeforeTheConsumption() throws IOException {
        egress.close();
        copyState("backup/state");
        start("state");
        byte[] spent = spentAuthority();
        egress.close();

        start("backup/state");
        ped.after = _ -> spent;
        assertNothingLeft(release(ROUNDED, INTENT), "EF-040");
    }

    /** The copy has a parent of its own, and so no checkpoint beside it that would have it refused. */
    private void copyState(String name) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        copy(root.resolve("state"), root.resolve(name));
    }

    /** Its owner may be running, so the head goes before the log, and a head that is being replaced is left out. */
    private static void copy(Path from, Path to) throws IOException {
        if (Files.isRegularFile(from) && !from.endsWith("head.new")) {
            Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES);
        } else if (Files.isDirectory(from)) {
            Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES);
            try (Stream<Path> entries = Files.list(from)) {
                for (Path entry : entries.sorted().toList()) {
                    copy(entry, to.resolve(entry.getFileName()));
                }
            }
        }
    }
}
