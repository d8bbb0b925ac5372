package dev.holdgate.format.sampling;

/** Philox4x32-10, the counter-based generator of Salmon and others (2011). {@code weights.cuh} has its twin. */
final class Philox {
    private static final int ROUNDS = 10;

    private Philox() {}

    /** Returns the first two words of the block whose key is the seed and whose counter is the position, the first lowest. */
    static long random(long seed, int position) {
        int key0 = (int) seed;
        int key1 = (int) (seed >>> Integer.SIZE);
        int a = position;
        int b = 0;
        int c = 0;
        int d = 0;
        for (int round = 0; round < ROUNDS; round++) {
            long first = 0xD2511F53L * Integer.toUnsignedLong(a);
            long second = 0xCD9E8D57L * Integer.toUnsignedLong(c);
            a = (int) (second >>> Integer.SIZE) ^ b ^ key0;
            b = (int) second;
            c = (int) (first >>> Integer.SIZE) ^ d ^ key1;
            d = (int) first;
            key0 += 0x9E3779B9;
            key1 += 0xBB67AE85;
        }
        return (long) b << Integer.SIZE | Integer.toUnsignedLong(a);
    }
}
