package dev.holdgate.djl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.Model;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.nn.LambdaBlock;
import ai.djl.translate.NoopTranslator;
import ai.djl.translate.TranslateException;
import ai.djl.translate.Translator;
import ai.djl.translate.TranslatorContext;
import dev.holdgate.Batch;
import dev.holdgate.Held;
import dev.holdgate.Rows;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GovernedPredictorTest {
    private static final OutputSelector FIRST = (_, outputs) -> outputs.getFirst();

    private final Model model = Model.newInstance("negation", "PyTorch");
    private final Floats translator = new Floats();
    private final Inbox inbox = new Inbox();
    private Site site;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        model.setBlock(LambdaBlock.singleton(NDArray::neg));
        site = Inbox.emulatedSite(directory, Inbox.POLICY);
    }

    @AfterEach
    void close() {
        model.close();
        site.awaitIdle();
        site.close();
    }

    private GovernedPredictor<float[]> predictor(OutputSelector selector) {
        return new GovernedPredictor<>(site.egress(), model, translator, selector);
    }

    @Test
    void anOutputIsHeldWithoutItsBatchDimensionAndOutlivesThePredictor() throws TranslateException {
        List<Held> acts;
        try (GovernedPredictor<float[]> predictor = predictor(FIRST)) {
            acts = List.of(
                    predictor.predict(new float[] {1, 2}, inbox.intent()),
                    predictor.predict(new float[] {3}, inbox.intent()));
        }

        assertThat(inbox.bytes()).isEmpty();
        assertThat(acts).map(Inbox::release).containsExactly("F32[2]", "F32[1]");
        assertThat(inbox.floats()).containsExactly(-1, -2, -3);
        assertThat(translator.preparations).isOne();
    }

    @Test
    void eachInputOfABatchHasItsRowAndTheSelectorSeesTheInputs() throws TranslateException {
        Inbox second = new Inbox();
        try (GovernedPredictor<float[]> predictor =
                predictor((inputs, outputs) -> outputs.getFirst().mul(inputs.getFirst()))) {
            Batch batch = predictor.batchPredict(
                    List.of(new float[] {1, 2}, new float[] {3, 4}),
                    List.of(Rows.at(1, second.intent()), Rows.at(0, inbox.intent())));

            assertThat(batch.acts()).map(Inbox::release).containsExactly("F32[2]", "F32[2]");
        }
        assertThat(inbox.floats()).containsExactly(-1, -4);
        assertThat(second.floats()).containsExactly(-9, -16);
    }

    @Test
    void anOutputWhoseFirstDimensionIsNotTheBatchIsRefused() {
        try (GovernedPredictor<float[]> predictor =
                predictor((_, outputs) -> outputs.getFirst().transpose())) {
            assertThatThrownBy(() -> predictor.predict(new float[] {1, 2}, inbox.intent()))
                    .isInstanceOf(TranslateException.class)
                    .hasMessageContaining("F32[2, 1], but its first dimension must be the batch");
        }
    }

    @Test
    void withNoBatchifierTheOneInputIsTheBatchAndNoOutputStaysInTheCallersManager() throws TranslateException {
        Inbox row = new Inbox();
        try (NDManager manager = Torch.newManager();
                GovernedPredictor<NDList> predictor = new GovernedPredictor<>(
                        site.egress(),
                        model,
                        new NoopTranslator(),
                        (inputs, outputs) -> inputs.getFirst().mul(outputs.getFirst()))) {
            NDList input = new NDList(manager.create(new float[][] {{1, 2}, {3, 4}}));

            assertThat(Inbox.release(predictor.predict(input, inbox.intent()))).isEqualTo("F32[2, 2]");
            assertThat(predictor
                            .batchPredict(List.of(input), List.of(Rows.at(1, row.intent())))
                            .acts())
                    .map(Inbox::release)
                    .containsExactly("F32[2]");
            assertThat(manager.getManagedArrays()).singleElement().isSameAs(input.getFirst());
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> predictor.batchPredict(List.of(input, input), List.of()))
                    .withMessageContaining("no Batchifier");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> predictor.batchPredict(List.of(), List.of()))
                    .withMessageContaining("at least one input");
        }
        assertThat(inbox.floats()).containsExactly(-1, -4, -9, -16);
        assertThat(row.floats()).containsExactly(-9, -16);
    }

    @Test
    void aSelectorThatFailsLeavesNoArrayOpen() {
        List<NDArray> made = new ArrayList<>();
        try (GovernedPredictor<float[]> predictor = predictor((_, outputs) -> {
            made.addAll(List.of(outputs.getFirst(), outputs.getFirst().abs()));
            return null;
        })) {
            assertThatThrownBy(() -> predictor.predict(new float[] {1}, inbox.intent()))
                    .hasMessageContaining("the selector returned null");
            assertThat(made).map(NDArray::isReleased).containsExactly(true, true);
        }
    }

    private static final class Floats implements Translator<float[], float[]> {
        private int preparations;

        @Override
        public void prepare(TranslatorContext context) {
            preparations++;
        }

        @Override
        public NDList processInput(TranslatorContext context, float[] input) {
            return new NDList(context.getNDManager().create(input));
        }

        @Override
        public float[] processOutput(TranslatorContext context, NDList outputs) {
            throw new AssertionError("the output was given to the translator");
        }
    }
}
