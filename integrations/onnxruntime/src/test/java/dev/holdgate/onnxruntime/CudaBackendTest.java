package dev.holdgate.onnxruntime;

import static dev.holdgate.onnxruntime.GovernedSessionTest.X;
import static dev.holdgate.onnxruntime.GovernedSessionTest.floats;
import static dev.holdgate.onnxruntime.GovernedSessionTest.inbox;
import static dev.holdgate.onnxruntime.GovernedSessionTest.input;
import static dev.holdgate.onnxruntime.GovernedSessionTest.to;
import static dev.holdgate.onnxruntime.Graph.FLOAT;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.holdgate.Backend;
import dev.holdgate.Custody;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Rows;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.testing.DriverDouble;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("double")
class CudaBackendTest {
    private static final PoolLimits LIMITS = PoolLimits.defaults().capacityBytes(1 << 20);
    private static final Location GPU = new Location("Cuda", 0);
    private static final float[] Y = {-0.1f, 2f, -3f, -4f, -5f, 6.5f};
    private static final long Y_BYTES = 24;

    private final WatchedApi runtime = new WatchedApi();
    private final ByteBuffer inbox = inbox();
    private OrtSession model;

    @TempDir
    Path directory;

    @BeforeEach
    void open() throws OrtException {
        DriverDouble.reset();
        model = new Graph(2, 3).output("y", "Neg", FLOAT, 2, 3).open();
    }

    @AfterEach
    void close() throws OrtException {
        model.close();
    }

    private Egress controller(Backend backend) throws IOException {
        Path policy = Files.writeString(directory.resolve("policy.yaml"), """
                version: 1
                destinations: {client: {type: caller}}
                rules: [{name: all, effect: allow, class: ACCELERATOR_EGRESS, to: client}]
                """);
        return Egress.builder()
                .backend(backend)
                .ped(EmbeddedPed.open(policy, directory.resolve("state")))
                .build();
    }

    private Held hold(GovernedSession session) throws OrtException {
        return session.run(input(X), to("client", inbox)).get("y");
    }

    private void assertReleased(Held held, Custody custody) {
        assertThat(held.custody()).isEqualTo(custody);
        held.release().join().orElseThrow();
        assertThat(floats(inbox)).containsExactly(Y);
    }

    @Test
    void aSessionOnTheCpuHasHostCustody() throws Exception {
        try (Egress egress = controller(Backends.cuda(0, LIMITS))) {
            assertReleased(hold(new GovernedSession(egress, model)), Custody.HOST);
        }
    }

    @Test
    void aSessionOnTheBackendsGpuKeepsItsOutputThere() throws Exception {
        PretendGpu provider = new PretendGpu(runtime, GPU, Y_BYTES);
        try (Egress egress = controller(Backends.cuda(0, LIMITS))) {
            Held held = hold(runtime.govern(egress, model));

            assertThat(provider.bound()).isEqualTo(GPU);
            assertThat(runtime.released).hasSize(1);
            assertReleased(held, Custody.DEVICE);
        }
    }

    @Test
    void theRowsOfABatchAreHeldOnTheGpu() throws Exception {
        var _ = new PretendGpu(runtime, GPU, Y_BYTES);
        try (Egress egress = controller(Backends.cuda(0, LIMITS))) {
            Held row = runtime.govern(egress, model)
                    .run(input(X), "y", List.of(Rows.at(1, to("client", inbox))))
                    .acts()
                    .getFirst();

            assertThat(runtime.released).hasSize(1);
            assertThat(row.custody()).isEqualTo(Custody.DEVICE);
            row.release().join().orElseThrow();
            assertThat(floats(inbox)).containsExactly(-4f, -5f, 6.5f);
        }
    }

    @ParameterizedTest
    @CsvSource({"Cuda, 1, true", "OpenVINO_GPU, 0, true", "Cuda, 0, false"})
    void anyOtherPairOfSessionAndBackendGoesThroughHostMemory(String memory, int device, boolean onCuda)
            throws Exception {
        PretendGpu provider = new PretendGpu(runtime, new Location(memory, device), Y_BYTES);
        try (Egress egress = controller(onCuda ? Backends.cuda(0, LIMITS) : Backends.cpu(LIMITS))) {
            assertReleased(hold(runtime.govern(egress, model)), Custody.HOST);
            assertThat(provider.bound()).isEqualTo(Location.CPU);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aValueIsKeptUntilItsSnapshotEndsAndTheRunWaitsUnlessItIsInterrupted(boolean interrupted) throws Exception {
        var _ = new PretendGpu(runtime, GPU, Y_BYTES);
        try (Egress egress = controller(Backends.cuda(0, LIMITS))) {
            GovernedSession session = runtime.govern(egress, model);
            FutureTask<Held> run = new FutureTask<>(() -> hold(session));
            DriverDouble.stall("measure_small");
            try {
                Thread caller = Thread.ofPlatform().start(run);
                Site.await(() -> egress.status().acts() == 1);
                assertThatThrownBy(() -> run.get(100, MILLISECONDS)).isInstanceOf(TimeoutException.class);
                if (interrupted) {
                    caller.interrupt();
                    caller.join();
                }
                assertThat(runtime.released).isEmpty();
            } finally {
                DriverDouble.resume();
            }

            assertReleased(run.get(), Custody.DEVICE);
            Site.await(() -> !runtime.released.isEmpty());
            assertThat(runtime.released).isEqualTo(runtime.given);
        }
    }
}
