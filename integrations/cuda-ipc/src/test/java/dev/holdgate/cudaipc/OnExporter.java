package dev.holdgate.cudaipc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.holdgate.Backend;
import dev.holdgate.Code;
import dev.holdgate.DType;
import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Landing;
import dev.holdgate.Outcome;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.CudaDriver;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.testing.DriverDouble;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A controller on device 0 of whichever driver is on the library path, and an exporter of three slots in 8 MiB. */
abstract class OnExporter {
    static final int MIB = 1 << 20;
    static final Intent ACME = Intent.to("client").tenant("acme");
    static final Intent GLOBEX = Intent.to("client").tenant("globex");
    static final Intent INITECH = Intent.to("client").tenant("initech");
    private static final String POLICY = """
            version: 1
            destinations:
              client: {type: buffer}
            rules:
              - {name: from-the-gpu, effect: allow, class: ACCELERATOR_EGRESS, to: client, custody: device, tenant: acme}
              - name: top-five
                effect: allow
                class: ACCELERATOR_EGRESS
                to: client
                custody: device
                tenant: initech
                dtype: F32
                precision: {top_k: 5, otherwise: reduce}
            """;

    final ByteBuffer client = ByteBuffer.allocate(MIB);
    Egress egress;
    Exporter exporter;

    @TempDir
    Path directory;

    /** Skips the tests if they are to run on a GPU and there is none, or with {@code -Dholdgate.gpu} fails them. */
    @BeforeAll
    static void requireDriver() {
        if (DriverDouble.isInUse()) {
            DriverDouble.reset();
            return;
        }
        try {
            var _ = CudaDriver.probe();
        } catch (IllegalStateException e) {
            assertNull(System.getProperty("holdgate.gpu"), e.getMessage());
            abort("it needs a GPU: " + e.getMessage());
        }
    }

    @BeforeEach
    final void openExporter() throws IOException, InterruptedException {
        egress = controller(Backends.cuda(0, PoolLimits.defaults().capacityBytes(MIB)));
        exporter = Exporter.open(egress, 0, 3, 8 * MIB);
        stockThePool();
    }

    /** Each export borrows a landing slot of the pool for a moment. With some in stock, the pool allocates no more. */
    private void stockThePool() throws InterruptedException {
        List<Landing> landings = Stream.generate(() -> as(Landing.class, egress.reserve(1, ACME)))
                .limit(4)
                .toList();
        landings.forEach(landing -> landing.cancel(Producer.FINISHED));
        while (egress.status().poolBytes() > 0) {
            Thread.sleep(1);
        }
    }

    @AfterEach
    final void closeExporter() {
        requireDriver();
        try (Egress ending = egress) {
            exporter.close();
            assertThat(ending.fault()).isEmpty();
        }
    }

    final Egress controller(Backend backend) throws IOException {
        Path home = Files.createTempDirectory(directory, "controller");
        return Egress.builder()
                .backend(backend)
                .ped(EmbeddedPed.open(Files.writeString(home.resolve("policy.yaml"), POLICY), home.resolve("state")))
                .destination("client", Destination.buffer(client))
                .build();
    }

    final ExportedSlot export(long capacityBytes) {
        return as(ExportedSlot.class, exporter.export(capacityBytes, ACME));
    }

    static Landing reserve(ExportedSlot slot) {
        return as(Landing.class, slot.reserve(ACME));
    }

    static Tensor bytesIn(Landing landing, long sizeBytes, Producer producer) {
        return Tensor.onDevice(landing.address(), DType.U8, sizeBytes).after(producer);
    }

    /** Releases an act, and returns what arrived. */
    final byte[] released(Held held) {
        as(Outcome.Released.class, held.release().join());
        byte[] arrived = Arrays.copyOf(client.array(), client.position());
        client.clear();
        return arrived;
    }

    /** Checks an outcome, a reservation or an export, and returns its denial. */
    static Outcome.Denied assertRefused(Object answer, String rule) {
        Outcome.Denied denied =
                as(Outcome.Denied.class, answer instanceof Export.Refused refused ? refused.denied() : answer);
        assertThat(denied.code()).isEqualTo(Code.FAIL_CLOSED);
        assertThat(denied.rule()).isEqualTo(rule);
        return denied;
    }

    static <T> T as(Class<T> type, Object answer) {
        assertThat(answer).isInstanceOf(type);
        return type.cast(answer);
    }
}
