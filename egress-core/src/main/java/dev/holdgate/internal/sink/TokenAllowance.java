package dev.holdgate.internal.sink;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Refusal;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.spi.backend.Samples.RowPermit;
import dev.holdgate.spi.state.StreamMeter;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Consumes a generation's authority a token at a time, each before it leaves its device, and pays its budgets. Tokens are paid
 * for a few ahead. Only a {@link TextTransfer.Feed} may pay. Any thread may call the other methods, which never wait.
 */
public final class TokenAllowance {
    /** It pays for this many once no more than this many are left, and a meter can give back twice as many. */
    private static final int PAID_AHEAD = 16;

    private final Permit permit;
    private final long maxTokens;
    private final LongSupplier count;

    // Changed only under the transfer's lock.
    private StreamMeter meter = StreamMeter.NONE;
    private long paidBeforeMeter;
    private long prepaidBytes;

    // Changed under this object's lock too. The counts are from the answer's first token.
    private Verifier.@Nullable Consumption terms;
    private long paid;
    private long consumed;

    /** @param count gives how many tokens the answer has */
    TokenAllowance(Permit permit, LongSupplier count) {
        this.permit = permit;
        this.count = count;
        Value limit = permit.descriptor().subject().attributes().get(Subject.MAX_TOKENS);
        this.maxTokens = ((Value.Whole) requireNonNull(limit)).number();
    }

    /** Refuses if the generation is stopped or revoked, and otherwise returns which log probabilities it may have. */
    public LogprobLimit requireLive() throws Refusal {
        permit.requireNotRevoked();
        return permit.consumption().content().logprobs();
    }

    /**
     * Consumes one token, or returns null if that must wait for {@link #payAhead}.
     *
     * @param drawn the log probabilities that the row was made with
     */
    @SuppressWarnings("ReferenceEquality") // Each consumption is one object.
    public synchronized @Nullable RowPermit tryConsume(int row, Measurement found, LogprobLimit drawn) throws Refusal {
        LogprobLimit limit = requireLive();
        if (consumed >= paid || !permit.isCurrent() || permit.consumption() != terms) {
            return null;
        }
        consumed++;
        return new RowPermit(row, found, limit.covers(drawn) && found.mantissaBits() <= limit.mantissaBits());
    }

    /** Pays for the tokens after those that the answer has, and refuses unless the next one is paid for. */
    @SuppressWarnings("ReferenceEquality") // There is one meter that counts nothing.
    public void payAhead() throws Refusal {
        long answerTokens = count.getAsLong();
        Check.STREAM_SIZE.require(answerTokens < maxTokens);
        if (paid == maxTokens || paid - answerTokens > PAID_AHEAD) {
            return;
        }
        try {
            long more =
                    meter.takeTokens(Math.min(maxTokens - paid, meter == StreamMeter.NONE ? maxTokens : PAID_AHEAD));
            synchronized (this) {
                paid += more;
            }
        } catch (Refusal spent) {
            if (paid == answerTokens) {
                throw spent;
            }
        }
    }

    /** Pays for a first token and a first byte, so that a model is not asked for an answer that could not leave. */
    public void payToStart() throws Refusal {
        payAhead();
        meter.take(1, 0);
        prepaidBytes = 1;
    }

    /** Pays for bytes that the model has made. If they do not fit, they use up what is left, so that it is not asked again in vain. */
    public void payBytes(long bytes) throws Refusal {
        meter.takeOrExhaust(bytes - prepaidBytes);
        prepaidBytes = 0;
    }

    /** Gives back what is not among the answer's tokens. Those that wait for their receiver are then paid for under any next terms. */
    void settle(Verifier.@Nullable Consumption next, StreamMeter nextMeter) {
        long answerTokens = count.getAsLong();
        long unused = paid - Math.max(answerTokens, paidBeforeMeter);
        synchronized (this) {
            paid = answerTokens;
            terms = next;
        }
        meter.returnTokens(unused);
        meter = nextMeter;
        prepaidBytes = 0;
        paidBeforeMeter = answerTokens;
    }
}
