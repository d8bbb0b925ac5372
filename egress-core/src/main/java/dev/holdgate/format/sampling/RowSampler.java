package dev.holdgate.format.sampling;

import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.digest.Blake3;
import java.lang.foreign.MemorySegment;

/**
 * Samples rows of logits on the CPU. {@code sample.cuh} gives the same results on a GPU, bit for bit.
 *
 * <p>Tokens are in order of logit, and in a tie of ID. Each has a whole-number {@linkplain Weights weight} at the draw's
 * temperature. Top k keeps the first k, and top p then keeps the fewest that have that share of their weight. The token is the
 * first at which the running weight passes a random share of what is kept.
 *
 * <p>One thread at a time may call. It keeps a copy of the latest row until {@link #wipe}.
 */
public final class RowSampler {
    /** How many of the likeliest tokens are put in order, if the draw may reach any. Real models seldom pass them. */
    private static final int USUAL_LEADERS = 64;

    private final Row row;
    private final Walk walk;

    public RowSampler() {
        this(Blake3.usesVectors());
    }

    RowSampler(boolean vectors) {
        this.row = new Row(vectors);
        this.walk = new Walk(row);
    }

    /** Returns the halvings of probability for each unit of logit, or 0 for a greedy draw. */
    public static float scale(Draw draw) {
        return draw.temperature() == 0 || draw.topK() == 1 ? 0 : Weights.scale(draw.temperature());
    }

    /** Returns a draw's top k, or 0 if that cuts nothing from a row of this length. */
    public static int topK(Draw draw, int columns) {
        return draw.topK() < columns ? draw.topK() : 0;
    }

    /** Returns a draw's top p as an unsigned fraction of 2<sup>32</sup>, in which 0 cuts nothing. */
    public static int topP(Draw draw) {
        return draw.topP() >= 1 ? 0 : (int) Math.max(1, (long) (draw.topP() * 0x1p32));
    }

    /**
     * Samples one row, and writes its {@link Share} at an offset into {@code shares}.
     *
     * @return the token, or {@link Sample#NO_TOKEN}
     */
    public int sample(Logits logits, MemorySegment memory, int index, Draw draw, MemorySegment shares, long at) {
        if (!row.read(logits, memory, index)) {
            return accept(Sample.NO_TOKEN, 0, draw, shares, at);
        }
        float scale = scale(draw);
        int topK = topK(draw, logits.columns());
        int needed = scale == 0 ? 1 : topK > 0 && topK <= Row.MAX_LEADERS ? topK : USUAL_LEADERS;
        row.findLeaders(Math.max(needed, draw.logprobs().top()));
        return write(scale == 0 ? row.leader(0) : choose(draw, scale, topK), draw, shares, at);
    }

    private long choose(Draw draw, float scale, int topK) {
        walk.start(scale);
        long kept = topK == 0 ? row.totalWeight(scale) : walk.weightOfTop(topK);
        long topP = (long) topP(draw) << Integer.SIZE;
        if (topP != 0) {
            kept = walk.weightPast(Weights.share(kept, topP) - 1);
        }
        return walk.rankPast(Weights.share(kept, Philox.random(draw.seed(), draw.position())));
    }

    /** Writes the share of a token that the engine chose from a row, and returns it or {@link Sample#NO_TOKEN}. */
    public int accept(
            long token, Logits logits, MemorySegment memory, int index, Draw draw, MemorySegment shares, long at) {
        if (token < 0 || token >= logits.columns() || !row.read(logits, memory, index)) {
            return accept(Sample.NO_TOKEN, 0, draw, shares, at);
        }
        if (draw.logprobs().top() > 0) {
            row.findLeaders(draw.logprobs().top());
        }
        return write(row.rank((int) token), draw, shares, at);
    }

    /** Writes the share of a token that came with no logits, and returns it or {@link Sample#NO_TOKEN}. */
    public static int accept(long token, int vocabularySize, Draw draw, MemorySegment shares, long at) {
        int accepted = token >= 0 && token < vocabularySize ? (int) token : Sample.NO_TOKEN;
        Share.start(shares, at, accepted, draw.position());
        return accepted;
    }

    private int write(long chosen, Draw draw, MemorySegment shares, long at) {
        int token = Rank.token(chosen);
        Share.start(shares, at, token, draw.position());
        LogprobLimit limit = draw.logprobs();
        if (!limit.isNone()) {
            float logTotal = Weights.log(row.totalWeight(Weights.scale(1)));
            Share.add(shares, at, token, logprobBits(chosen, logTotal, limit));
            for (int place = 0; place < Math.min(limit.top(), row.leaders()); place++) {
                long leader = row.leader(place);
                Share.add(shares, at, Rank.token(leader), logprobBits(leader, logTotal, limit));
            }
        }
        return token;
    }

    /** Only a masked token gets minus infinity, even where the difference overflows. */
    private int logprobBits(long rank, float logTotal, LogprobLimit limit) {
        float logit = Rank.logit(rank);
        float logprob = Float.isInfinite(logit) ? logit : Math.max((logit - row.max()) - logTotal, -Float.MAX_VALUE);
        return Sample.roundedBits(logprob, limit);
    }

    /** Zeroes all that it keeps of the rows that it has read. */
    public void wipe() {
        row.wipe();
        walk.wipe();
    }
}
