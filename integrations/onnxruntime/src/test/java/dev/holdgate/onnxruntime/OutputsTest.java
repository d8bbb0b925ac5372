package dev.holdgate.onnxruntime;

import static dev.holdgate.onnxruntime.GovernedSessionTest.X;
import static dev.holdgate.onnxruntime.GovernedSessionTest.floats;
import static dev.holdgate.onnxruntime.GovernedSessionTest.inbox;
import static dev.holdgate.onnxruntime.GovernedSessionTest.input;
import static dev.holdgate.onnxruntime.GovernedSessionTest.to;
import static dev.holdgate.onnxruntime.Graph.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Rows;
import dev.holdgate.testkit.Site;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Where the runtime's own values lie, and that each is released once. */
class OutputsTest {
    private final WatchedApi runtime = new WatchedApi();
    private final JavaHandles handles = new JavaHandles();
    private final Intent intent = to("exact", ByteBuffer.allocate(1024));
    private Site site;
    private OrtSession model;

    @BeforeEach
    void open(@TempDir Path directory) throws OrtException {
        site = Site.open(directory, """
                destinations: {exact: {type: caller}}
                rules: [{name: exact, effect: allow, class: ACCELERATOR_EGRESS, to: exact}]
                """);
        model = new Graph(2, 3)
                .output("a", "Neg", FLOAT, 2, 3)
                .output("b", "Abs", FLOAT, 2, 3)
                .output("c", "Floor", FLOAT, 2, 3)
                .open();
    }

    @AfterEach
    void close() throws OrtException {
        site.awaitIdle();
        site.close();
        model.close();
    }

    private void assertEachWasReleasedOnce(int count) {
        assertThat(runtime.released).hasSize(count).containsExactlyInAnyOrderElementsOf(runtime.given);
    }

    @Test
    void aRunReleasesItsValuesBeforeItReturns() throws OrtException {
        Map<String, Held> held = runtime.govern(site.egress(), model).run(input(X), intent);

        assertEachWasReleasedOnce(3);
        held.values().forEach(act -> act.release().join().orElseThrow());
        assertEachWasReleasedOnce(3);
    }

    @Test
    void aBatchReleasesItsValueWhetherItIsHeldOrRefused() throws OrtException {
        GovernedSession session = runtime.govern(site.egress(), model);

        session.run(input(X), "a", List.of(Rows.at(0, intent), Rows.at(1, intent)))
                .cancel();
        assertThatThrownBy(() -> session.run(input(X), "a", List.of(Rows.at(2, intent))))
                .isInstanceOf(IllegalArgumentException.class);

        assertEachWasReleasedOnce(2);
    }

    @Test
    void aHoldThatThrowsCancelsTheOthersAndReleasesEveryValue() throws OrtException {
        try (OrtSession misnamed = new Graph(2, 3)
                .output("a", "Neg", FLOAT, 2, 3)
                .output("__metadata__", "Abs", FLOAT, 2, 3)
                .output("c", "Floor", FLOAT, 2, 3)
                .open()) {
            assertThatThrownBy(() -> runtime.govern(site.egress(), misnamed).run(input(X), intent))
                    .hasMessageContaining("reserves the name");
        }

        site.awaitIdle();
        assertEachWasReleasedOnce(3);
    }

    @ParameterizedTest
    @EnumSource(names = {"IS_TENSOR", "GET_DIMENSIONS", "GET_TENSOR_MEMORY_INFO", "GET_TENSOR_MUTABLE_DATA"})
    void aValueThatCannotBeReadIsReleasedWithTheOthers(OrtFunction function) {
        AtomicInteger calls = new AtomicInteger();
        runtime.replace(
                function,
                (a, b, c, d) -> calls.incrementAndGet() == 2
                        ? runtime.failure("unreadable")
                        : runtime.real(function, a, b, c, d));

        assertThatThrownBy(() -> runtime.govern(site.egress(), model).run(input(X), intent))
                .isInstanceOf(OrtException.class)
                .hasMessageContaining("unreadable");

        assertEachWasReleasedOnce(3);
    }

    @Test
    void aValueThatHoldgateRefusesIsReleasedOnce() {
        runtime.replace(OrtFunction.GET_TENSOR_MUTABLE_DATA, (_, out, _, _) -> WatchedApi.answer(out, 0));

        assertThatThrownBy(() -> runtime.govern(site.egress(), model).run(input(X), intent))
                .isInstanceOf(IllegalArgumentException.class);

        assertEachWasReleasedOnce(3);
    }

    @Test
    void aValueInAnotherProvidersMemoryIsRefused() throws OrtException {
        long foreign = runtime.api().createMemoryInfo("OpenVINO_GPU", 0);
        runtime.replace(OrtFunction.GET_TENSOR_MEMORY_INFO, (_, out, _, _) -> WatchedApi.answer(out, foreign));

        assertThatThrownBy(() -> runtime.govern(site.egress(), model).run(input(X), intent))
                .hasMessage("the output 'a' is in OpenVINO_GPU memory, and cannot be held");

        assertEachWasReleasedOnce(3);
    }

    @Test
    void pinnedMemoryIsTheHostsAndCudaMemoryHasItsDevice() throws OrtException {
        OrtApi api = runtime.api();

        assertThat(Location.of(api, api.createMemoryInfo("CudaPinned", 1))).isEqualTo(Location.CPU);
        assertThat(Location.of(api, api.createMemoryInfo("Cuda", 1))).isEqualTo(new Location("Cuda", 1));
    }

    @Test
    void aSessionOnTheCpuKeepsItsOutputsThereWhateverTheBackend() throws OrtException {
        assertThat(Location.forOutputs(runtime.api(), handles.of(model), OptionalInt.of(0)))
                .isEqualTo(Location.CPU);
    }

    @Test
    void aValueOutlivesItsSession() throws OrtException {
        ByteBuffer inbox = inbox();
        try (Outputs outputs = new Outputs(runtime.api())) {
            try (OrtSession brief =
                    new Graph(2, 3).output("y", "Abs", FLOAT, 2, 3).open()) {
                compute(brief, input(X).get("x"), "y", outputs);
            }
            site.egress()
                    .hold(outputs.tensor("y"), to("exact", inbox))
                    .release()
                    .join()
                    .orElseThrow();
        }

        assertThat(floats(inbox)).containsExactly(0.1f, 2f, 3f, 4f, 5f, 6.5f);
        assertEachWasReleasedOnce(1);
    }

    /** This is why no value is wiped. */
    @Test
    void anOutputCanBeTheCallersOwnMemory() throws OrtException {
        FloatBuffer mine =
                ByteBuffer.allocateDirect(24).order(ByteOrder.nativeOrder()).asFloatBuffer();
        try (OrtSession echo = new Graph(2, 3)
                        .inputAsOutput(2, 3)
                        .output("y", "Abs", FLOAT, 2, 3)
                        .open();
                OnnxTensor x = OnnxTensor.createTensor(OrtEnvironment.getEnvironment(), mine, new long[] {2, 3});
                Outputs outputs = new Outputs(runtime.api())) {
            compute(echo, x, "x", outputs);

            assertThat(outputs.tensor("x").memory().address())
                    .isEqualTo(MemorySegment.ofBuffer(mine).address());
        }
    }

    private void compute(OrtSession session, OnnxTensor x, String output, Outputs outputs) throws OrtException {
        try (Binding binding = new Binding(runtime.api(), handles.of(session))) {
            binding.bindInput("x", handles.of("x", x));
            binding.run(List.of(output), Location.CPU, outputs);
        }
    }
}
