package dev.holdgate.cudaipc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Held;
import dev.holdgate.Landing;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.cudaipc.LanguageModel.Logits;
import dev.holdgate.testing.DriverDouble;
import dev.holdgate.testkit.HuggingFace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** PyTorch's GPU build cannot run on the double, so there the model is on the CPU and its logits are uploaded. */
@Tag("pytorch")
@Tag("large")
class PyTorchTest extends OnExporter {
    private static final String DISTILGPT2 = "distilbert/distilgpt2";
    private static final int VOCABULARY = 50_257;
    private static final int TOP_BYTES = 2 * 5 * Float.BYTES;

    @Test
    @Tag("cuda")
    void aModelsLogitsAreReleasedAsTheTopFiveThatTorchFinds() throws IOException {
        ExportedSlot slot = as(ExportedSlot.class, exporter.export(MIB, INITECH));
        try (LanguageModel model = start("seeded", slot)) {
            assertThat(releaseTopFive(slot, model, "one request")).isNotEqualTo(releaseTopFive(slot, model, "another"));
        }
    }

    @Test
    @Tag("cuda")
    void aTenantWithNoLimitGetsThemAllBitForBit() throws IOException {
        ExportedSlot slot = export(MIB);
        try (LanguageModel model = start("seeded", slot)) {
            Landing landing = reserve(slot);
            Logits logits = model.infer("one request");

            assertThat(Arrays.mismatch(released(hold(landing, logits)), logits.all()))
                    .isEqualTo(-1);
        }
    }

    /** It downloads the model, which a GPU host with no network cannot. */
    @Test
    @Tag("double")
    void distilGpt2sNextWordIsAmongWhatIsReleased() throws IOException {
        int america = 2253;
        Path folder = HuggingFace.file(DISTILGPT2, "config.json").getParent();
        Stream.of("model.safetensors", "tokenizer.json").forEach(name -> HuggingFace.file(DISTILGPT2, name));
        ExportedSlot slot = as(ExportedSlot.class, exporter.export(MIB, INITECH));
        try (LanguageModel model = start(folder.toString(), slot)) {
            ByteBuffer released = releaseTopFive(slot, model, "The United States of");

            assertThat(released.getInt(TOP_BYTES)).isEqualTo(america);
        }
    }

    private static LanguageModel start(String name, ExportedSlot slot) throws IOException {
        String device = DriverDouble.isInUse() ? "cpu" : "cuda";
        LanguageModel model = new LanguageModel(name, device, slot);
        if (!model.device().equals(device)) {
            model.close();
            assertNull(System.getProperty("holdgate.gpu"), "this PyTorch cannot use the GPU");
            abort("it needs PyTorch's GPU build: set HOLDGATE_PYTHON");
        }
        return model;
    }

    private ByteBuffer releaseTopFive(ExportedSlot slot, LanguageModel model, String prompt) throws IOException {
        Landing landing = as(Landing.class, slot.reserve(INITECH));
        Logits logits = model.infer(prompt);
        if (DriverDouble.isInUse()) {
            DriverDouble.restartCounts();
        }

        Held held = hold(landing, logits);
        byte[] released = released(held);
        held.sourceReusable().join();

        assertThat(released)
                .hasSize(2 * TOP_BYTES)
                .startsWith(logits.topValues())
                .endsWith(logits.topIndices());
        if (DriverDouble.isInUse()) {
            assertThat(DriverDouble.bytesToHost())
                    .as("the other logits stay on the device")
                    .isLessThan(1024);
        }
        return ByteBuffer.wrap(released).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static Held hold(Landing landing, Logits logits) {
        assertThat(logits.dtype()).isEqualTo(DType.F32);
        assertThat(logits.shape()).containsExactly(2, VOCABULARY);
        Held held = landing.hold(Tensor.onDevice(landing.address(), logits.dtype(), logits.shape())
                .after(Producer.FINISHED));
        assertThat(held.custody()).isEqualTo(Custody.DEVICE);
        return held;
    }
}
