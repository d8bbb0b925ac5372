package dev.holdgate.bench;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Times benchmarks with JMH, each once and after a warm-up. JMH's own output goes to standard error. */
final class Stopwatch {
    /** On two cores, the compiler works on a small act's path for nearly 20 seconds. */
    private static final Pattern SLOW_TO_COMPILE =
            Pattern.compile("cpu\\.(SmallAct\\..*|(BatchRow|SparseAct)\\.governed)");

    private final Map<String, Double> timed = new HashMap<>();
    private final boolean quick;

    Stopwatch(boolean quick) {
        this.quick = quick;
    }

    /** Returns the mean time of one operation. */
    double nanos(String benchmark) throws RunnerException {
        Double nanos = timed.get(benchmark);
        if (nanos == null) {
            nanos = new Runner(
                            options(benchmark),
                            OutputFormatFactory.createFormatInstance(System.err, VerboseMode.NORMAL))
                    .runSingle()
                    .getPrimaryResult()
                    .getScore();
            timed.put(benchmark, nanos);
        }
        return nanos;
    }

    private Options options(String benchmark) {
        return new OptionsBuilder()
                .include("^" + Pattern.quote(getClass().getPackageName() + "." + benchmark) + "$")
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(quick ? 1 : 3)
                .warmupIterations(SLOW_TO_COMPILE.matcher(benchmark).matches() ? 22 : 12)
                .warmupTime(TimeValue.seconds(1))
                .measurementIterations(5)
                .measurementTime(TimeValue.seconds(1))
                .shouldFailOnError(true)
                .build();
    }
}
