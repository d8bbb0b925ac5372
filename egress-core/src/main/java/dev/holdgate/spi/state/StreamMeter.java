package dev.holdgate.spi.state;

import dev.holdgate.Code;
import dev.holdgate.Refusal;

/** Counts one stream's bytes and tokens in its budgets. One thread at a time calls it. */
public interface StreamMeter {
    /** For a stream that has no budget, and so takes no lock that other acts share. */
    StreamMeter NONE = new StreamMeter() {
        @Override
        public void take(long bytes, long tokens) {}

        @Override
        public long takeTokens(long most) {
            return most;
        }

        @Override
        public void returnTokens(long count) {}
    };

    /** {@link #returnTokens} can give back at least so many of the latest tokens. */
    int RETURNABLE_TOKENS = 32;

    /**
     * Counts the next chunk, and returns once a crash could not undo that. The chunk before it has been delivered. If
     * this one never is, and the stream is not left in doubt, its budgets get it back.
     *
     * @param tokens 0 if {@link #takeTokens} has paid for them; as many as the bytes if nobody has counted them
     * @throws Refusal with nothing counted, if a budget has no room for it or the stream has ended
     */
    void take(long bytes, long tokens) throws Refusal;

    /**
     * Counts bytes for good, whether or not they are delivered.
     *
     * @throws Refusal if a budget has no room for them. As many as there is room for are then counted.
     */
    default void takeOrExhaust(long bytes) throws Refusal {
        try {
            takeForGood(bytes);
        } catch (Refusal spent) {
            for (long part = Long.highestOneBit(bytes);
                    part > 0 && spent.denied().code() == Code.SCOPE_MISMATCH;
                    part /= 2) {
                try {
                    takeForGood(part);
                } catch (Refusal _) {
                    // Less than this is left.
                }
            }
            throw spent;
        }
    }

    /** Is {@link #take} for bytes that no budget gets back. */
    default void takeForGood(long bytes) throws Refusal {
        take(bytes, 0);
    }

    /**
     * Pays ahead for between 1 and {@code most} tokens, and returns how many once a crash could not undo that.
     *
     * @throws Refusal with nothing counted, if a budget has no room for even one or the stream has ended
     */
    long takeTokens(long most) throws Refusal;

    /**
     * Gives back tokens that were paid for and not used. Call it before the act ends: after that it does nothing. It
     * never waits for a disk or a database, and never throws.
     */
    void returnTokens(long count);
}
