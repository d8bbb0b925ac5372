package dev.holdgate.data;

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
}
