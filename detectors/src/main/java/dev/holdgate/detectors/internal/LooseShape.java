package dev.holdgate.detectors.internal;

import dev.holdgate.format.pattern.Candidate;
import dev.holdgate.format.pattern.Range;
import dev.holdgate.format.pattern.Validator;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The validator of a pattern that is much looser than what it finds, so that half of the pattern may be any short number.
 *
 * @param start what a text that is cut off must have to count as half of a match
 */
record LooseShape(Pattern start, Validator whole) implements Validator {
    private static final Pattern FIVE_DIGITS = Pattern.compile("(?:\\D*+\\d){5}");

    /** Returns one for numbers of about ten digits. */
    static LooseShape ofDigits(Validator whole) {
        return new LooseShape(FIVE_DIGITS, whole);
    }

    @Override
    public List<Range> validate(Candidate candidate) {
        return whole.validate(candidate);
    }

    @Override
    public boolean mayAcceptMore(Candidate cutOff) {
        return start.matcher(cutOff.match()).lookingAt();
    }
}
