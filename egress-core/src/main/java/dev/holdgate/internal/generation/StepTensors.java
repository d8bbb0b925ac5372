package dev.holdgate.internal.generation;

import dev.holdgate.DType;
import dev.holdgate.Decoder;
import dev.holdgate.Tensor;
import dev.holdgate.Vocabulary;
import java.util.Set;

/** What a step demands of its tensors' types and shapes. */
final class StepTensors {
    private static final Set<DType> LOGITS = Set.of(DType.F32, DType.F16, DType.BF16);
    private static final Set<DType> TOKENS = Set.of(DType.I32, DType.I64);

    private StepTensors() {}

    /** Returns how many logits a row must have. A tokenizer may add special tokens that its model cannot choose. */
    static int leastColumns(Vocabulary vocabulary) {
        int columns = vocabulary.size();
        while (columns > 1 && (vocabulary.isSpecial(columns - 1) || vocabulary.bytes(columns - 1).length == 0)) {
            columns--;
        }
        return columns;
    }

    static void requireLogits(Tensor logits, int rows, int leastColumns) {
        long[] shape = logits.shape();
        if (!LOGITS.contains(logits.dtype()) || shape.length != 2 || shape[1] < 1 || shape[1] > Vocabulary.MAX_SIZE) {
            throw new IllegalArgumentException(
                    "logits are F32, F16 or BF16 of the shape [batch, vocabulary], with a vocabulary of up to "
                            + Vocabulary.MAX_SIZE + ", not " + logits);
        }
        if (shape[1] < leastColumns) {
            throw new IllegalArgumentException("the vocabulary has " + leastColumns
                    + " tokens of text, but the logits are " + logits + ": is it this model's?");
        }
        requireRows(logits, rows);
    }

    static void requireTokens(Tensor tokens, int rows) {
        if (!TOKENS.contains(tokens.dtype())
                || tokens.shape().length != 1
                || !tokens.strides().isDense()) {
            throw new IllegalArgumentException("tokens are I32 or I64, dense, of the shape [batch], not " + tokens);
        }
        requireRows(tokens, rows);
    }

    private static void requireRows(Tensor tensor, int rows) {
        if (rows > Decoder.MAX_ROWS) {
            throw new IllegalArgumentException("a step has at most " + Decoder.MAX_ROWS + " rows, not " + rows);
        }
        if (rows > tensor.shape()[0]) {
            throw new IllegalArgumentException(rows + " requests were given for " + tensor);
        }
        if (tensor.reduction().isPresent()) {
            throw new IllegalArgumentException("a step takes no reduced tensor; its Sampling says what is asked for");
        }
    }
}
