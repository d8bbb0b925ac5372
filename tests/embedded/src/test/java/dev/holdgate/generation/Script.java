package dev.holdgate.generation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.DType;
import dev.holdgate.Decoder;
import dev.holdgate.Generation;
import dev.holdgate.Tensor;
import dev.holdgate.Vocabulary;
import dev.holdgate.testkit.Site;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A model that says what it is told to. Its vocabulary is every byte, a stop token, and the pieces that it is given. */
final class Script {
    static final int STOP = 256;

    private final List<byte[]> tokens = new ArrayList<>();
    private final Map<String, Integer> ids = new HashMap<>();

    Script(Collection<String> pieces) {
        IntStream.range(0, 256).forEach(b -> tokens.add(new byte[] {(byte) b}));
        tokens.add("<eos>".getBytes(UTF_8));
        for (String piece : pieces) {
            if (ids.putIfAbsent(piece, tokens.size()) == null) {
                tokens.add(piece.getBytes(UTF_8));
            }
        }
    }

    Vocabulary vocabulary() {
        return Vocabulary.of(tokens).stopAt(STOP);
    }

    int id(String piece) {
        return ids.get(piece);
    }

    /** Returns a row whose likeliest tokens are these, in order. The others are masked. */
    float[] row(int... likeliest) {
        float[] logits = new float[tokens.size()];
        Arrays.fill(logits, Float.NEGATIVE_INFINITY);
        for (int i = likeliest.length - 1; i >= 0; i--) {
            logits[likeliest[i]] = -0.7f * i;
        }
        return logits;
    }

    /** Gives a request one step, once it is not paused. */
    Decoder.Step step(Decoder decoder, Generation request, int... likeliest) {
        Site.await(() -> request.state() != Generation.State.PAUSED);
        return decoder.step(Tensor.of(row(likeliest), 1, tokens.size()), List.of(request), new int[1]);
    }

    /** Says some pieces, each with the alternative "?". */
    void say(Decoder decoder, Generation request, List<String> pieces) {
        for (String piece : pieces) {
            var _ = step(decoder, request, id(piece), '?');
        }
    }

    /** Gives all requests the same step. */
    int[] stepAll(Decoder decoder, List<Generation> requests, int token) {
        float[] row = row(token);
        int[] next = new int[requests.size()];
        var _ = decoder.step(
                Tensor.onHost(
                        MemorySegment.ofArray(row), DType.F32, new long[] {next.length, row.length}, new long[] {0, 1}),
                requests,
                next);
        return next;
    }
}
