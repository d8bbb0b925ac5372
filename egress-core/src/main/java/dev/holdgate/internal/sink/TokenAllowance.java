package dev.holdgate.internal.sink;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Refusal;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.spi.backend.Samples;
import dev.holdgate.spi.backend.Samples.RowPermit;
import dev.holdgate.spi.state.StreamMeter;
import org.jspecify.annotations.Nullable;

/**
 * Consumes a generation's authority a token at a time, each before it leaves its device. Tokens are paid for a few ahead,
 * under the {@link TextTransfer}'s lock, so that the public methods never wait. Any thread may call those.
 */
public final class TokenAllowance {
    private static final int PAID_AHEAD = 16;

    private final Permit permit;
    private final long maxTokens;

    // Guarded by this.
    private Verifier.@Nullable Consumption terms;
    private StreamMeter meter = StreamMeter.NONE;
    private long credit;
    private long consumed;
    private long consumedUnderTerms;

    TokenAllowance(Permit permit) {
        this.permit = permit;
        this.maxTokens = ((Value.Whole) requireNonNull(
                        permit.descriptor().subject().attributes().get(Subject.MAX_TOKENS)))
                .number();
    }

    /** Refuses if the generation is stopped or revoked, and otherwise returns which log probabilities it may have. */
    public LogprobLimit requireLive() throws Refusal {
        permit.requireNotRevoked();
        return permit.consumption().content().logprobs();
    }

    /**
     * Consumes one token, or returns null if that must wait for {@link TextTransfer#payAhead}.
     *
     * @param drawn the log probabilities that the row was made with
     */
    @SuppressWarnings("ReferenceEquality") // Each consumption is one object.
    public synchronized Samples.@Nullable RowPermit tryConsume(int row, Measurement found, LogprobLimit drawn)
            throws Refusal {
        LogprobLimit limit = requireLive();
        if (credit == 0 || !permit.isCurrent() || permit.consumption() != terms) {
            return null;
        }
        credit--;
        consumed++;
        consumedUnderTerms++;
        return new Samples.RowPermit(row, found, limit.covers(drawn) && found.mantissaBits() <= limit.mantissaBits());
    }

    /** Pays for the next tokens, and refuses if one is needed and none is left. */
    @SuppressWarnings("ReferenceEquality") // There is one meter that counts nothing.
    void payAhead(boolean needed) throws Refusal {
        long wanted;
        StreamMeter paying;
        synchronized (this) {
            Check.STREAM_SIZE.require(!needed || consumed < maxTokens);
            paying = meter;
            wanted = credit > PAID_AHEAD / 2
                    ? 0
                    : Math.min(maxTokens - consumed - credit, paying == StreamMeter.NONE ? maxTokens : PAID_AHEAD);
        }
        try {
            long paid = wanted == 0 ? 0 : paying.takeTokens(wanted);
            synchronized (this) {
                credit += paid;
            }
        } catch (Refusal spent) {
            synchronized (this) {
                if (needed && credit == 0) {
                    throw spent;
                }
            }
        }
    }

    /** Gives back what was paid for and is not among the answer's tokens, and goes on under other terms or none. */
    void settle(long answerTokens, Verifier.@Nullable Consumption next, StreamMeter nextMeter) {
        StreamMeter paid;
        long unused;
        synchronized (this) {
            paid = meter;
            unused = credit + (next == null ? Math.min(consumedUnderTerms, consumed - answerTokens) : 0);
            credit = 0;
            consumedUnderTerms = 0;
            terms = next;
            meter = nextMeter;
        }
        paid.returnTokens(unused);
    }
}
