package dev.holdgate.format.sampling;

/** A token and its logit as one number, which is greater for a greater logit, and in a tie for a lower ID. */
final class Rank {
    static final int TOKEN_BITS = 18;
    private static final int TOKEN_MASK = (1 << TOKEN_BITS) - 1;

    private Rank() {}

    static long of(float logit, int token) {
        int bits = Float.floatToRawIntBits(logit + 0f); // The two zeros are one value.
        return Integer.toUnsignedLong(bits < 0 ? ~bits : bits | Integer.MIN_VALUE) << TOKEN_BITS | (TOKEN_MASK - token);
    }

    static int token(long rank) {
        return TOKEN_MASK - ((int) rank & TOKEN_MASK);
    }

    static float logit(long rank) {
        int key = (int) (rank >>> TOKEN_BITS);
        return Float.intBitsToFloat(key < 0 ? key & Integer.MAX_VALUE : ~key);
    }
}
