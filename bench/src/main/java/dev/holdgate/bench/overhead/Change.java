package dev.holdgate.bench.overhead;

import dev.holdgate.bench.Markdown;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** How much one sum exceeds another, as a fraction, with a margin of error of 95%. */
record Change(double fraction, double margin) {
    /** Takes at least two pairs of samples. Whatever touches both of a pair alike adds nothing to the margin. */
    static Change of(double[] values, double[] baselines) {
        int pairs = values.length;
        double baseline = DoubleStream.of(baselines).sum();
        double ratio = DoubleStream.of(values).sum() / baseline;
        double squares = IntStream.range(0, pairs)
                .mapToDouble(i -> Math.pow(values[i] - ratio * baselines[i], 2))
                .sum();
        return new Change(ratio - 1, 2 * Math.sqrt(squares / (pairs - 1) * pairs) / baseline);
    }

    @Override
    public String toString() {
        return Markdown.format("%+.1f%% ± %.1f", 100 * fraction, 100 * margin);
    }
}
