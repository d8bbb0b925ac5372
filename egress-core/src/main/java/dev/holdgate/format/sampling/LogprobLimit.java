package dev.holdgate.format.sampling;

/**
 * Which log probabilities of a token may leave.
 *
 * @param top how many alternatives, beside the token's own; -1 if none leave at all
 * @param mantissaBits that each is rounded to, as an F32
 */
public record LogprobLimit(int top, int mantissaBits) {
    public static final int FULL_PRECISION = 23;
    public static final LogprobLimit NONE = new LogprobLimit(-1, 0);

    public boolean isNone() {
        return top < 0;
    }

    /** Returns what both limits allow. */
    public LogprobLimit and(LogprobLimit other) {
        return isNone() || other.isNone()
                ? NONE
                : new LogprobLimit(Math.min(top, other.top), Math.min(mantissaBits, other.mantissaBits));
    }

    /** Returns whether this allows all that another does. */
    public boolean covers(LogprobLimit other) {
        return other.isNone() || (other.top <= top && other.mantissaBits <= mantissaBits);
    }

    /** Returns whether a sample has no more log probabilities than this allows, and none that is more precise. */
    public boolean allows(Sample sample) {
        int ones = Float.floatToRawIntBits(sample.logprob());
        for (Sample.Alternative each : sample.alternatives()) {
            ones |= Float.floatToRawIntBits(each.logprob());
        }
        return sample.alternatives().size() <= top
                && Integer.numberOfTrailingZeros(ones) >= FULL_PRECISION - mantissaBits;
    }
}
