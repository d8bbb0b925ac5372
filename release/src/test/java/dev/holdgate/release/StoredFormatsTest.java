package dev.holdgate.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Destination;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Tensor;
import dev.holdgate.chat.Answer;
import dev.holdgate.mcp.internal.Pin;
import dev.holdgate.ped.Revocation;
import dev.holdgate.ped.internal.backup.Backup;
import dev.holdgate.ped.internal.backup.Restore;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.receipt.Receipt;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.StateOptions;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.Gate;
import dev.holdgate.testkit.Site;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each directory in {@code release/states} was written by a release, with keys made for it. It must open, whole, for good. */
class StoredFormatsTest {
    private static final Path RELEASED = Path.of(System.getProperty("holdgate.root"), "release/states");
    private static final String POLICY = """
        destinations: {app: {type: caller}}
        rules:
          - {name: tensors, effect: allow, class: [ACCELERATOR_EGRESS, DATA_EXPORT], to: app, budget: {acts: 9, per: tenant, window: 1h}}
          - {name: calls, effect: review, class: TOOL_INVOKE, once: {args: order, window: 1h}}
        """;

    @BeforeAll
    static void recordIfAsked() throws Exception {
        String version = System.getProperty("holdgate.recordState");
        if (version != null) {
            record(RELEASED.resolve(version));
        }
    }

    static Stream<Path> releases() {
        return Stream.of(RELEASED.toFile().listFiles()).map(File::toPath);
    }

    private static Outcome release(Site site, String tenant) {
        return site.egress()
                .hold(
                        Tensor.of(new float[] {1}),
                        Intent.to("app").tenant(tenant).into(Destination.buffer(ByteBuffer.allocate(4))))
                .release()
                .join();
    }

    private static void record(Path directory) throws Exception {
        try (Site site = Site.open(directory, POLICY)) {
            Files.write(
                    directory.resolve("receipt"),
                    release(site, "acme").orElseThrow().receipt().join());
            Answer.whole(site.egress(), Intent.to("app").tenant("acme"), "text");
            var _ = site.approveAfter(() -> {});
            site.egress().invoke("tool", "{\"order\":1}", Intent.to("tools"), _ -> true);
            site.ped().revoke(Revocation.tenant("gone"));
            release(site, "gone");
            Gate.of(site.egress())
                    .store()
                    .put(
                            Pin.NAMESPACE,
                            "payments",
                            new Pin("payments", "stdio:0", Map.of("refund", Map.of("name", "refund"))).text());
        }
        Files.delete(directory.resolve("state/lock"));
        Files.delete(directory.resolve("state/owner"));
    }

    @ParameterizedTest
    @MethodSource("releases")
    void itsStateLogReceiptAndPinOpen(Path released, @TempDir Path directory) throws Exception {
        Path copy = directory.resolve("copy");
        Frozen.copy(released, copy);

        assertOpensWhole(copy);
    }

    @ParameterizedTest
    @MethodSource("releases")
    void theyAlsoOpenOnceCompressedBackedUpAndRestored(Path released, @TempDir Path directory) throws Exception {
        Path copy = directory.resolve("copy");
        Path backup = directory.resolve("backup");
        LogFiles files = new LogFiles(Disk.system(), copy.resolve("state"));
        Frozen.copy(released, copy);
        StateOptions small = StateOptions.defaults().withSegmentBytes(StateOptions.MIN_SEGMENT_BYTES);
        try (DirectoryState state = DirectoryState.open(files.state(), Platform.system(), files.disk(), small)) {
            assertThat(state.compact()).isEmpty();
        }

        Backup.write(files, backup, false, Instant.EPOCH);
        Files.move(files.state(), directory.resolve("lost"));
        Restore.run(backup, files, null, false);

        assertThat(files.hasHere(1)).isTrue();
        assertThat(files.hasPlain(1)).isFalse();
        assertOpensWhole(copy);
    }

    private static void assertOpensWhole(Path copy) throws Exception {
        try (Site site = Site.open(copy, POLICY)) {
            assertThat(site.audit())
                    .containsExactly(
                            "ACCELERATOR_EGRESS RELEASED",
                            "DATA_EXPORT RELEASED",
                            "TOOL_INVOKE RELEASED",
                            "ACCELERATOR_EGRESS DENIED");
            assertThat(site.ped().revocations()).containsExactly(Revocation.tenant("gone"));
            assertThat(Pin.parse(Gate.of(site.egress()).store().get(Pin.NAMESPACE, "payments"))
                            .tools())
                    .containsOnlyKeys("refund");
            assertThat(release(site, "acme")).isInstanceOf(Outcome.Released.class);
        }
        assertThat(Receipt.verify(
                                Files.readAllBytes(copy.resolve("receipt")),
                                Verifier.parseAll(Files.readString(copy.resolve("state/keys/public"))))
                        .leaves())
                .hasSize(2);
    }
}
