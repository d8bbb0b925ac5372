package dev.holdgate.format.sampling;

import static dev.holdgate.format.sampling.Passes.STRIPES;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Goes down a row's tokens from the likeliest, until their number or their weight passes a target. Most walks end among the
 * leaders. For the others it puts the tokens in bins by likelihood, and searches one bin, so the row is never sorted.
 */
final class Walk {
    private static final int BINS_PER_HALVING = 96;
    private static final int BINS = (int) (Weights.MAX_HALVINGS * BINS_PER_HALVING) + 1;
    private static final int END = -1;

    private final Row row;
    private final long[] binWeights = new long[BINS];
    private final int[] binCounts = new int[BINS];

    /** Each bin's last token, and for each token the one before it in its bin. */
    private final int[] heads = new int[BINS];

    private int[] links = new int[0];
    private long[] ranks = new long[0];
    private boolean binned;
    private boolean dirty;
    private float scale;

    // Where the latest walk ended, and what it had passed.
    private long rank;
    private long count;
    private long weight;

    Walk(Row row) {
        this.row = row;
    }

    /** Starts on a row whose leaders have been found. */
    void start(float scale) {
        this.scale = scale;
        binned = false;
    }

    /** Returns the weight of the k likeliest tokens. The row has more than k. */
    long weightOfTop(int k) {
        walk(k - 1L, Long.MAX_VALUE);
        return weight;
    }

    /** Returns the weight of the fewest tokens that weigh more than the target. The whole row does. */
    long weightPast(long target) {
        walk(Long.MAX_VALUE, target);
        return weight;
    }

    /** Returns the rank of the last of those tokens. */
    long rankPast(long target) {
        walk(Long.MAX_VALUE, target);
        return rank;
    }

    private void walk(long mostCount, long mostWeight) {
        count = 0;
        weight = 0;
        for (int place = 0; place < row.leaders(); place++) {
            rank = row.leader(place);
            weight += row.weight(rank, scale);
            if (++count > mostCount || weight > mostWeight) {
                return;
            }
        }
        if (!binned) {
            fillBins();
        }
        count = 0;
        weight = 0;
        int bin = 0;
        for (; count + binCounts[bin] <= mostCount && weight + binWeights[bin] <= mostWeight; bin++) {
            count += binCounts[bin];
            weight += binWeights[bin];
        }
        int size = 0;
        for (int token = heads[bin]; token != END; token = links[token]) {
            ranks[size++] = row.rank(token);
        }
        select(size, mostCount, mostWeight);
    }

    private void fillBins() {
        if (links.length < row.length()) {
            wipe();
            ranks = new long[row.length()];
            links = new int[row.length()];
        }
        binned = true;
        dirty = true;
        Arrays.fill(binWeights, 0);
        Arrays.fill(binCounts, 0);
        Arrays.fill(heads, END);
        for (int start = 0; start < row.length(); start += STRIPES) {
            row.weigh(start, scale);
            for (int i = 0; i < STRIPES; i++) {
                int bin = (int) (row.halvings(start + i, scale) * BINS_PER_HALVING);
                binWeights[bin] += row.parts.weight(i);
                binCounts[bin]++;
                links[start + i] = heads[bin];
                heads[bin] = start + i;
            }
        }
    }

    /** Quickselect, among ranks that all differ. Its pivots are random, so that no order of logits is always slow. */
    private void select(int size, long mostCount, long mostWeight) {
        int from = 0;
        int to = size;
        while (true) {
            swap(ThreadLocalRandom.current().nextInt(from, to), to - 1);
            rank = ranks[to - 1];
            int split = from;
            long above = 0;
            for (int i = from; i < to - 1; i++) {
                if (ranks[i] > rank) {
                    above += row.weight(ranks[i], scale);
                    swap(i, split++);
                }
            }
            if (count + split - from > mostCount || weight + above > mostWeight) {
                to = split;
                continue;
            }
            count += split - from + 1;
            weight += above + row.weight(rank, scale);
            if (count > mostCount || weight > mostWeight) {
                return;
            }
            from = split;
            to--;
        }
    }

    private void swap(int one, int other) {
        long kept = ranks[one];
        ranks[one] = ranks[other];
        ranks[other] = kept;
    }

    void wipe() {
        if (dirty) {
            Arrays.fill(binWeights, 0);
            Arrays.fill(binCounts, 0);
            Arrays.fill(heads, 0);
            Arrays.fill(links, 0);
            Arrays.fill(ranks, 0);
            dirty = false;
        }
        rank = 0;
        count = 0;
        weight = 0;
    }
}
