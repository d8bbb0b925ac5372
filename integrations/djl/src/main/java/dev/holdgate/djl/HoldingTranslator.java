package dev.holdgate.djl;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDScope;
import ai.djl.translate.NoBatchifyTranslator;
import ai.djl.translate.Translator;
import ai.djl.translate.TranslatorContext;
import dev.holdgate.Tensor;
import java.util.List;
import java.util.function.Function;

/** Takes a whole batch through the input side of a user's translator, and holds the output before DJL frees it. */
final class HoldingTranslator<I> implements NoBatchifyTranslator<HoldingTranslator.Request<I>, Object> {
    private static final String RUN = HoldingTranslator.class.getName();

    private final Translator<I, ?> translator;
    private final OutputSelector selector;

    HoldingTranslator(Translator<I, ?> translator, OutputSelector selector) {
        this.translator = translator;
        this.selector = selector;
    }

    @Override
    public void prepare(TranslatorContext context) throws Exception {
        translator.prepare(context);
    }

    @Override
    public NDList processInput(TranslatorContext context, Request<I> request) throws Exception {
        NDList inputs = translator.getBatchifier() == null
                ? translator.processInput(context, request.inputs.getFirst())
                : translator.batchProcessInput(context, request.inputs);
        context.setAttachment(RUN, new Run(request, inputs));
        return inputs;
    }

    @Override
    public Object processOutput(TranslatorContext context, NDList outputs) {
        Run run = (Run) context.getAttachment(RUN);
        for (NDArray output : outputs) {
            // DJL gives an output the manager of an input. If that is the caller's, the output would outlive the run.
            if (run.inputs.stream().noneMatch(input -> isSame(input, output))
                    && run.inputs.stream().anyMatch(input -> isSame(input.getManager(), output.getManager()))) {
                output.attach(context.getNDManager());
            }
        }
        try (var _ = new NDScope()) {
            NDArray selected = requireNonNull(selector.select(run.inputs, outputs), "the selector returned null");
            return GovernedArrays.with(selected, tensor -> {
                requireRowForEachInput(tensor, run.request.inputs.size());
                return run.request.hold.apply(tensor);
            });
        }
    }

    /** Otherwise a row could hold another input's output. */
    private void requireRowForEachInput(Tensor output, int inputs) {
        long[] shape = output.shape();
        if (translator.getBatchifier() != null && (shape.length == 0 || shape[0] != inputs)) {
            throw new IllegalArgumentException("the selected output is " + output
                    + ", but its first dimension must be the batch, which has size " + inputs);
        }
    }

    /** {@code NDArray.equals} compares values. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean isSame(Object one, Object other) {
        return one == other;
    }

    /** The inputs of one run, and how its output is held. */
    record Request<I>(List<I> inputs, Function<Tensor, Object> hold) {}

    private record Run(Request<?> request, NDList inputs) {}
}
