package dev.holdgate.format.pattern;

import java.util.List;

/** Judges what a pattern has matched. Any thread may call, and the answer must depend on the candidate alone. */
@FunctionalInterface
public interface Validator {
    /** Returns the parts of {@link Candidate#group} that are matches. */
    List<Range> validate(Candidate candidate);

    /**
     * Tells whether a text that is cut off, as at a limit on tokens, might have gone on to be accepted. If so, it is redacted.
     * Override this if the pattern fits common text, and only what comes before it makes it a match.
     *
     * @param start at least half of what the pattern needs. Its group is all of it.
     */
    default boolean mayAcceptMore(Candidate start) {
        return true;
    }
}
