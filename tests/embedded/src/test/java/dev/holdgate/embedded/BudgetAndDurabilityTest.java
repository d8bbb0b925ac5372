package dev.holdgate.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Tensor;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.region.Backends;
import dev.holdgate.spi.state.Durability;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The policy's {@code budget} and {@code durability}, from the file to the destination. */
class BudgetAndDurabilityTest {
    private static final String POLICY = """
            version: 1
            destinations:
              wire: {type: channel}
            rules:
            """;

    private final AtomicInteger bytesOut = new AtomicInteger();
    private Runnable atEffect = () -> {};

    @TempDir
    Path directory;

    /** Starts a controller whose policy has one allow for each of the terms. */
    private Egress start(String... terms) throws IOException {
        StringBuilder policy = new StringBuilder(POLICY);
        for (int i = 0; i < terms.length; i++) {
            policy.append(
                    "  - {name: r%d, effect: allow, class: ACCELERATOR_EGRESS, to: wire, %s}\n".formatted(i, terms[i]));
        }
        return Egress.builder()
                .backend(Backends.cpu())
                .ped(EmbeddedPed.open(Files.writeString(directory.resolve("policy.yaml"), policy), state()))
                .destination("wire", Destination.channel(new Wire()))
                .build();
    }

    private Path state() {
        return directory.resolve("state");
    }

    /** Releases 100 bytes. */
    private static Outcome release(Egress egress, String tenant) {
        return egress.hold(Tensor.of(new float[25], 25), Intent.to("wire").tenant(tenant))
                .release()
                .join();
    }

    private static long releasedOf(int acts, Egress egress, String tenant) {
        return IntStream.range(0, acts)
                .parallel()
                .filter(_ -> release(egress, tenant) instanceof Outcome.Released)
                .count();
    }

    @ParameterizedTest
    @CsvSource({"bytes: 2kB, disk", "bytes: 2099, process", "acts: 20, disk", "acts: 20, process"})
    void aBudgetHoldsForEachTenantAcrossThreadsAndRestarts(String limit, String durability) throws Exception {
        String terms = "budget: {%s, per: tenant, window: 1h}, durability: %s".formatted(limit, durability);
        try (Egress egress = start(terms)) {
            assertThat(releasedOf(12, egress, "acme")).isEqualTo(12);
        }

        try (Egress egress = start(terms)) {
            assertThat(releasedOf(30, egress, "acme")).isEqualTo(8);
            assertThat(releasedOf(30, egress, "other")).isEqualTo(20);
            assertThat(release(egress, "acme")).isInstanceOfSatisfying(Outcome.Denied.class, denied -> {
                assertThat(denied.code()).isEqualTo(Code.SCOPE_MISMATCH);
                assertThat(denied.rule()).isEqualTo("r0");
                assertThat(denied.remedy()).contains("frees up in");
            });
        }
        assertThat(bytesOut).hasValue(4000);
    }

    @Test
    void everyAllowsBudgetBindsAndAnEditOfTheLimitsForgetsNothing() throws Exception {
        try (Egress egress = start("budget: {acts: 9, window: 1h}", "budget: {bytes: 300, window: 1d}")) {
            assertThat(releasedOf(2, egress, "acme") + releasedOf(2, egress, "other"))
                    .isEqualTo(3);
        }

        try (Egress egress = start("budget: {acts: 5, window: 2h}", "budget: {bytes: 1MiB, window: 1d}")) {
            assertThat(releasedOf(9, egress, "third")).isEqualTo(2);
        }
        assertThat(bytesOut).hasValue(500);
    }

    @ParameterizedTest
    @CsvSource({
        "durability: process, durability: process, PROCESS",
        "durability: process, durability: disk, DISK",
        "durability: process, dtype: F32, DISK"
    })
    void theStrongestDurabilityIsInTheLogBeforeTheEffect(String one, String other, Durability expected)
            throws Exception {
        List<ActReport> seen = new CopyOnWriteArrayList<>();
        atEffect = () -> Audit.of(state()).list(seen::add);

        try (Egress egress = start(one, other)) {
            assertThat(release(egress, "acme")).isInstanceOf(Outcome.Released.class);
        }

        assertThat(seen).singleElement().satisfies(act -> {
            assertThat(act.validations().getLast().durability()).isEqualTo(expected);
            assertThat(act.consumed()).isNotNull();
        });
    }

    @Test
    void underDiskDurabilityEachConsumptionIsSyncedBeforeItsRelease() throws Exception {
        try (Egress egress = start("durability: disk")) {
            IntStream.range(0, 20).forEach(_ -> release(egress, "acme"));
        }

        List<Entry> log = new ArrayList<>();
        Audit.of(state()).list(_ -> {}, (_, entry) -> log.add(entry));
        long synced = 0;
        long consumption = 0;
        for (int index = 0; index < log.size(); index++) {
            switch (log.get(index)) {
                case Entry.Synced record -> synced = record.records();
                case Entry.Consumed _ -> consumption = index;
                case Entry.Released _ -> assertThat(synced).isGreaterThan(consumption);
                default -> {}
            }
        }
        assertThat(log).filteredOn(Entry.Released.class::isInstance).hasSize(20);
    }

    private final class Wire implements WritableByteChannel {
        @Override
        public int write(ByteBuffer bytes) {
            atEffect.run();
            int count = bytes.remaining();
            bytes.position(bytes.limit());
            bytesOut.addAndGet(count);
            return count;
        }

        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public void close() {}
    }
}
