package dev.holdgate.onnxruntime;

import static dev.holdgate.onnxruntime.Graph.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.holdgate.Code;
import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Destination;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Outcome.Released;
import dev.holdgate.Release;
import dev.holdgate.Rows;
import dev.holdgate.testkit.Guide;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GovernedSessionTest {
    static final float[][] X = {{0.1f, -2f, 3f}, {4f, 5f, -6.5f}};

    private Site site;

    @BeforeEach
    void open(@TempDir Path directory) {
        site = Site.open(directory, """
                destinations: {exact: {type: caller}, coarse: {type: caller}}
                rules:
                  - {name: exact, effect: allow, class: ACCELERATOR_EGRESS, to: exact, custody: host}
                  - {name: coarse, effect: allow, class: ACCELERATOR_EGRESS, to: coarse, dtype: F32, precision: {mantissa_bits: 7}}
                  - {name: hidden, effect: deny, when: act.tensor == "hidden"}
                """);
    }

    @AfterEach
    void close() {
        site.awaitIdle();
        site.close();
    }

    static Map<String, OnnxTensor> input(float[][] values) throws OrtException {
        return Map.of("x", OnnxTensor.createTensor(OrtEnvironment.getEnvironment(), values));
    }

    static ByteBuffer inbox() {
        return ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN);
    }

    static Intent to(String name, ByteBuffer inbox) {
        return Intent.to(name).into(Destination.buffer(inbox));
    }

    static float[] floats(ByteBuffer inbox) {
        float[] values = new float[inbox.flip().remaining() / Float.BYTES];
        inbox.asFloatBuffer().get(values);
        return values;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anOutputOfAFixedOrADynamicShapeIsHeldUntilItIsReleased(boolean fixed) throws OrtException {
        Object rows = fixed ? 2 : "batch";
        try (OrtSession model =
                new Graph(rows, 3).output("y", "Neg", FLOAT, rows, 3).open()) {
            ByteBuffer inbox = inbox();
            Held held = new GovernedSession(site.egress(), model)
                    .run(input(X), to("exact", inbox))
                    .get("y");

            assertThat(held.custody()).isEqualTo(Custody.HOST);
            assertThat(inbox.position()).isZero();
            assertThat(held.release().join().orElseThrow().parts().getFirst().shape())
                    .containsExactly(2L, 3L);
            assertThat(floats(inbox)).containsExactly(-0.1f, 2f, -3f, -4f, -5f, 6.5f);
        }
    }

    @Test
    void severalOutputsAreJudgedEachByItself() throws OrtException {
        try (OrtSession model = new Graph(2, 3)
                .output("hidden", "Identity", FLOAT, 2, 3)
                .output("half", "Cast", Graph.FLOAT16, 2, 3)
                .output("unsigned", "Cast", Graph.UINT32, 2, 3)
                .output("count", "Size", Graph.INT64)
                .output("places", "NonZero", Graph.INT64, 2, "found")
                .open()) {
            ByteBuffer inbox = inbox();
            Map<String, Held> held =
                    new GovernedSession(site.egress(), model).run(input(new float[2][3]), to("exact", inbox));

            assertThat(held.keySet()).containsExactly("hidden", "half", "unsigned", "count", "places");
            assertThat(held.get("hidden").release().join()).isInstanceOf(Denied.class);
            assertThat(Stream.of("count", "half", "unsigned", "places")
                            .map(name -> held.get(name)
                                    .release()
                                    .join()
                                    .orElseThrow()
                                    .parts()
                                    .getFirst()))
                    .map(part -> part.dtype() + "" + part.shape())
                    .containsExactly("I64[]", "F16[2, 3]", "U32[2, 3]", "I64[2, 0]");
            assertThat(inbox.getLong(0)).isEqualTo(6);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eachRowOfABatchHasItsOwnOutcome(boolean fixed) throws OrtException {
        Object rows = fixed ? 2 : "batch";
        try (OrtSession model =
                new Graph(rows, 3).output("y", "Abs", FLOAT, rows, 3).open()) {
            ByteBuffer first = inbox();
            ByteBuffer second = inbox();
            List<Release> releases = new GovernedSession(site.egress(), model)
                    .run(input(X), "y", List.of(Rows.at(0, to("coarse", first)), Rows.at(1, to("coarse", second))))
                    .release();

            assertThat(Site.denial(releases.get(0).join()::orElseThrow).code()).isEqualTo(Code.PRECISION_MISMATCH);
            assertThat(releases.get(1).join()).isInstanceOf(Released.class);
            assertThat(floats(first)).isEmpty();
            assertThat(floats(second)).containsExactly(4f, 5f, 6.5f);
        }
    }

    @Test
    void aRunThatFailsOrIsRefusedHoldsNothing() throws OrtException {
        try (OrtSession model = new Graph(2, 3)
                .output("y", "Neg", FLOAT, 2, 3)
                .output("words", "Cast", Graph.STRING, 2, 3)
                .sequence("list")
                .open()) {
            GovernedSession session = new GovernedSession(site.egress(), model);
            Intent intent = to("exact", inbox());

            assertThatThrownBy(() -> session.run(input(new float[1][1]), Map.of("y", intent)))
                    .isInstanceOfSatisfying(
                            OrtException.class,
                            e -> assertThat(e.getCode()).isEqualTo(OrtException.OrtErrorCode.ORT_INVALID_ARGUMENT))
                    .hasMessageContaining("invalid dimensions");
            assertThatThrownBy(() -> session.run(Map.of(), Map.of("y", intent))).isInstanceOf(OrtException.class);
            assertThatThrownBy(() -> session.run(input(X), Map.of())).isInstanceOf(OrtException.class);
            assertThatThrownBy(() -> session.run(Map.of("w", input(X).get("x")), Map.of("y", intent)))
                    .isInstanceOf(OrtException.class)
                    .hasMessageContaining("no input 'w'");
            assertThatThrownBy(() -> session.run(input(X), Map.of("list", intent)))
                    .hasMessageContaining("'list' is a sequence or a map");
            assertThatThrownBy(() -> session.run(input(X), "y", List.of())).hasMessageContaining("at least one row");
            assertThatThrownBy(() -> session.run(input(X), intent)).hasMessageContaining("'words' has the type STRING");
            assertThatThrownBy(() -> session.run(input(X), Map.of("z", intent))).hasMessageContaining("no output 'z'");
            assertThatThrownBy(() -> session.run(input(X), "y", List.of(Rows.at(2, intent))))
                    .hasMessageContaining("has no row 2");
            assertThatThrownBy(() -> session.run(input(X), (Intent) null)).isInstanceOf(NullPointerException.class);
            Held lost = session.run(input(X), Map.of("y", Intent.to("nowhere"))).get("y");
            assertThat(Site.denial(lost.release().join()::orElseThrow).code()).isEqualTo(Code.DESTINATION_MISMATCH);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1, F32, 0000a040",
        "2, U8, 05",
        "3, I8, 05",
        "4, U16, 0500",
        "5, I16, 0500",
        "6, I32, 05000000",
        "7, I64, 0500000000000000",
        "9, BOOL, 01",
        "10, F16, 0045",
        "11, F64, 0000000000001440",
        "12, U32, 05000000",
        "13, U64, 0500000000000000",
        "16, BF16, a040"
    })
    void everyTypeOfNumberArrivesAsItself(int onnxType, DType dtype, String five) throws OrtException {
        try (OrtSession model =
                new Graph(1, 1).output("y", "Cast", onnxType, 1, 1).open()) {
            ByteBuffer inbox = inbox();
            Held held = new GovernedSession(site.egress(), model)
                    .run(input(new float[][] {{5}}), to("exact", inbox))
                    .get("y");

            assertThat(held.release().join().orElseThrow().parts().getFirst().dtype())
                    .isEqualTo(dtype);
            assertThat(inbox.flip()).isEqualTo(ByteBuffer.wrap(HexFormat.of().parseHex(five)));
        }
    }

    @Test
    void theShapeIsThatOfTheValueAndNotOfTheDeclaration() throws OrtException {
        try (OrtSession model =
                new Graph("rows", "columns").output("y", "Neg", FLOAT, 1, 1).open()) {
            Held held = new GovernedSession(site.egress(), model)
                    .run(input(X), to("exact", inbox()))
                    .get("y");

            assertThat(held.release().join().orElseThrow().parts().getFirst().shape())
                    .containsExactly(2L, 3L);
        }
    }

    @Test
    void anOutputThatIsAnInputOrAWeightLeavesThatAsItWas() throws OrtException {
        try (OrtSession model = new Graph(2, 3)
                .unusedInput("spare", 2, 3)
                .inputAsOutput(2, 3)
                .weights("w", 7f, 8f)
                .output("y", "Identity", FLOAT, 2, 3)
                .open()) {
            GovernedSession session = new GovernedSession(site.egress(), model);
            OnnxTensor x = input(X).get("x");
            for (int run = 0; run < 2; run++) {
                ByteBuffer inbox = inbox();
                session.run(Map.of("x", x, "spare", x), to("exact", inbox))
                        .values()
                        .forEach(held -> held.release().join().orElseThrow());

                assertThat(floats(inbox))
                        .containsExactly(0.1f, -2f, 3f, 4f, 5f, -6.5f, 7f, 8f, 0.1f, -2f, 3f, 4f, 5f, -6.5f);
            }
        }
    }

    @Test
    void runsAtTheSameTimeGetTheirOwnOutputs() throws Exception {
        try (OrtSession model = new Graph(1, 1).output("y", "Neg", FLOAT, 1, 1).open();
                ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            GovernedSession session = new GovernedSession(site.egress(), model);
            List<Future<float[]>> results = IntStream.rangeClosed(1, 100)
                    .mapToObj(i -> threads.submit(() -> {
                        ByteBuffer inbox = inbox();
                        session.run(input(new float[][] {{i}}), to("exact", inbox))
                                .get("y")
                                .release()
                                .join()
                                .orElseThrow();
                        return floats(inbox);
                    }))
                    .toList();

            for (int i = 1; i <= results.size(); i++) {
                assertThat(results.get(i - 1).get()).containsExactly((float) -i);
            }
        }
    }

    @Test
    void aClosedSessionIsRefusedAndItsActsAreStillReleased() throws OrtException {
        OrtSession model = new Graph(2, 3).output("y", "Abs", FLOAT, 2, 3).open();
        GovernedSession session = new GovernedSession(site.egress(), model);
        ByteBuffer inbox = inbox();
        Held held = session.run(input(X), to("exact", inbox)).get("y");
        model.close();

        assertThatIllegalStateException().isThrownBy(() -> session.run(input(X), to("exact", inbox)));
        assertThatIllegalStateException().isThrownBy(() -> new GovernedSession(site.egress(), model));
        held.release().join().orElseThrow();
        assertThat(floats(inbox)).containsExactly(0.1f, 2f, 3f, 4f, 5f, 6.5f);
    }

    @Test
    void aClosedInputIsRefused() throws OrtException {
        assumeFalse(OrtEnvironment.getEnvironment().getVersion().startsWith("1.16."), "1.16 does not record it");
        try (OrtSession model = new Graph(2, 3).output("y", "Abs", FLOAT, 2, 3).open()) {
            Map<String, OnnxTensor> inputs = input(X);
            inputs.get("x").close();

            assertThatIllegalStateException()
                    .isThrownBy(() -> new GovernedSession(site.egress(), model).run(inputs, to("exact", inbox())))
                    .withMessage("the input 'x' is closed");
        }
    }

    @Test
    void theGuideCompiles() throws IOException {
        Guide.compile("docs/onnxruntime.md", "ai.onnxruntime dev.holdgate.onnxruntime", "", site.directory());
    }
}
