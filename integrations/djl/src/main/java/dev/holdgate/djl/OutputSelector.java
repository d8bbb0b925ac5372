package dev.holdgate.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;

/**
 * Chooses or computes, on the model's device, the array that a {@link GovernedPredictor} holds.
 *
 * <p>This averages an encoder's output by its attention mask, and scales the result to length 1:
 *
 * <pre>{@code
 * OutputSelector meanPooling = (inputs, outputs) -> {
 *     NDArray mask = inputs.get(1).expandDims(-1);
 *     NDArray sums = outputs.get("last_hidden_state").mul(mask).sum(new int[] {1});
 *     return sums.div(mask.sum(new int[] {1})).normalize(2, 1);
 * };
 * }</pre>
 */
@FunctionalInterface
public interface OutputSelector {
    /**
     * Returns the array to hold, such as {@code outputs.getFirst().get(":, -1")} for a decoder's last position. Every
     * array that it makes is closed after the hold. It must not read values into Java, which would copy them past the
     * controller.
     *
     * @param inputs what the model was given, such as an attention mask to pool by
     * @param outputs what the model returned, for the whole batch
     */
    NDArray select(NDList inputs, NDList outputs);
}
