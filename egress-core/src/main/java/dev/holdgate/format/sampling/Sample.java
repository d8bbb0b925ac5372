package dev.holdgate.format.sampling;

import dev.holdgate.DType;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.tensor.FloatFormat;
import java.util.List;

/**
 * One row's result, in private host memory.
 *
 * @param token {@link #NO_TOKEN} if the row had NaN, plus infinity or nothing to choose, or was given a token that is not in it
 * @param logprob NaN if none was asked for or let out; minus infinity for a masked token that the engine chose
 * @param alternatives likeliest first, the lower ID first in a tie, and never a masked token
 */
public record Sample(int token, float logprob, List<Alternative> alternatives) {
    public static final int NO_TOKEN = -1;

    private static final FloatFormat F32 = FloatFormat.of(DType.F32);

    public record Alternative(int token, float logprob) {}

    /** Returns the bits of a log probability that is rounded as a limit says. */
    public static int roundedBits(float logprob, LogprobLimit limit) {
        return (int) F32.convert(Integer.toUnsignedLong(Float.floatToRawIntBits(logprob)), F32, limit.mantissaBits());
    }

    /** Returns whether it has no more log probabilities than a limit allows, and none that is more precise. */
    public boolean isWithin(LogprobLimit limit) {
        int ones = Float.floatToRawIntBits(logprob);
        for (Alternative each : alternatives) {
            ones |= Float.floatToRawIntBits(each.logprob);
        }
        return alternatives.size() <= limit.top()
                && Integer.numberOfTrailingZeros(ones) >= LogprobLimit.FULL_PRECISION - limit.mantissaBits();
    }

    @Override
    public String toString() {
        return "Sample[hidden]";
    }
}
