package dev.holdgate.djl;

import static java.util.Objects.requireNonNull;

import ai.djl.Model;
import ai.djl.inference.Predictor;
import ai.djl.translate.TranslateException;
import ai.djl.translate.Translator;
import dev.holdgate.Batch;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Rows;
import dev.holdgate.Tensor;
import java.util.List;
import java.util.function.Function;

/**
 * A DJL {@link Predictor} that holds the model's output in place of returning it. Inputs go through the translator as
 * usual. Its output side is never called, since that is where values are copied to the heap.
 *
 * <p>Like a {@code Predictor}, it is for one thread at a time. What {@link GovernedArrays} refuses is the cause of a
 * {@link TranslateException}, and nothing is then held.
 *
 * @param <I> the translator's input
 */
public final class GovernedPredictor<I> implements AutoCloseable {
    private final Egress egress;
    private final boolean batchifies;
    private final Predictor<HoldingTranslator.Request<I>, Object> predictor;

    /**
     * Governs a model of the PyTorch engine. Whoever keeps the model itself can still run it ungoverned.
     *
     * @param translator for example {@code ZooModel.getTranslator()}
     */
    public GovernedPredictor(Egress egress, Model model, Translator<I, ?> translator, OutputSelector selector) {
        this.egress = requireNonNull(egress, "egress");
        this.batchifies = translator.getBatchifier() != null;
        this.predictor = model.newPredictor(new HoldingTranslator<>(translator, requireNonNull(selector, "selector")));
    }

    /** Runs the model on one input, and holds its output. If the translator added a batch dimension, the act has none. */
    public Held predict(I input, Intent intent) throws TranslateException {
        requireNonNull(input, "input");
        requireNonNull(intent, "intent");
        return batchifies
                ? batchPredict(List.of(input), List.of(Rows.at(0, intent)))
                        .acts()
                        .getFirst()
                : (Held) run(List.of(input), tensor -> egress.hold(tensor, intent));
    }

    /**
     * Runs the model once on all the inputs, and holds an act for each of the rows. Row {@code i} is the output for
     * input {@code i}. A translator with no {@code Batchifier} takes one input, which is itself the batch.
     *
     * @throws IllegalArgumentException if there is no input, or more than the translator can join
     */
    public Batch batchPredict(List<I> inputs, List<Rows> rows) throws TranslateException {
        requireNonNull(rows, "rows");
        if (inputs.isEmpty()) {
            throw new IllegalArgumentException("a batch needs at least one input");
        }
        if (!batchifies && inputs.size() > 1) {
            throw new IllegalArgumentException(
                    "the translator has no Batchifier, so it takes one input and not " + inputs.size());
        }
        return (Batch) run(inputs, tensor -> egress.hold(tensor, rows));
    }

    private Object run(List<I> inputs, Function<Tensor, Object> hold) throws TranslateException {
        return predictor.predict(new HoldingTranslator.Request<>(inputs, hold));
    }

    /** Closes the predictor, but neither the model nor the controller. Acts that are held stay held. */
    @Override
    public void close() {
        predictor.close();
    }
}
