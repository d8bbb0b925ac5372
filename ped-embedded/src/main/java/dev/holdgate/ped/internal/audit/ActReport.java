package dev.holdgate.ped.internal.audit;

import dev.holdgate.Code;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.ped.internal.review.Warrant;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Matches;
import dev.holdgate.spi.state.Progress;
import dev.holdgate.spi.state.ReviewApproval;
import dev.holdgate.spi.state.RevocationChange;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the log says of one act. Times are the wall clock's, which may have stepped.
 *
 * @param index the place in the log of its latest validation, or of its first record if it has none
 * @param recorded when it was first validated, or denied without a validation
 * @param validations oldest first, each replacing the last; none if it was denied without one, or waits for review
 * @param consumed when it was first consumed
 * @param ended null while it is open
 * @param code set if it was denied or cut short, or waits for review
 * @param rule what denied it, if anything did
 * @param reason why it was denied, was cut short or is in doubt
 * @param approval that of its own review. The rules of an act that only came under an envelope name the reviewer.
 * @param streamed what a stream is known to have released, if anything. More may have left one that is open or in doubt.
 * @param policyEpochs those of the policies that decided it, oldest first, and at least one
 * @param revocation the one that denied it or cut it short, if the log says which
 */
public record ActReport(
        long index,
        Descriptor descriptor,
        Fate fate,
        Instant recorded,
        List<Validation> validations,
        @Nullable Instant consumed,
        @Nullable Instant ended,
        @Nullable Code code,
        @Nullable String rule,
        @Nullable String reason,
        @Nullable Progress streamed,
        @Nullable ReviewApproval approval,
        Matches matches,
        List<Long> policyEpochs,
        @Nullable RevocationChange revocation) {
    /** How an act ended. */
    public enum Fate {
        /** Nothing left. */
        DENIED,
        /** Nothing left: its run ended before its authority was spent. */
        NEVER_CONSUMED,
        RELEASED,
        /** A stream left in part, and the rest was denied. */
        CUT_SHORT,
        /** Some or all of it may have left. */
        IN_DOUBT,
        /** It is in flight, or its owner has crashed and no other has yet recovered the log. */
        OPEN
    }

    /** The allows that applied to an act, and the terms on which they did. */
    public record Validation(long index, Instant recorded, List<String> rules, Epochs epochs, Durability durability) {}

    /** Returns the allows that applied last, or none if it was never validated. */
    public List<String> rules() {
        return validations.isEmpty() ? List.of() : validations.getLast().rules();
    }

    /**
     * Returns whether all of its {@link #matches} were redacted. A content rule that stopped it, or withheld its result,
     * has its matches among them, and the log does not say which those are.
     */
    public boolean matchesAreRedactions() {
        return fate != Fate.DENIED && code != Code.SCOPE_MISMATCH && matches.withheld() == null;
    }

    /** Returns how many matches are known to have been redacted. */
    public long redactions() {
        return matchesAreRedactions()
                ? matches.counts().values().stream().mapToLong(Long::longValue).sum()
                : 0;
    }

    public Content content() {
        return Content.of(descriptor.subject(), streamed);
    }

    /** Returns who approved it, by itself or through an envelope. */
    public Optional<String> reviewer() {
        return Optional.ofNullable(approval).map(ReviewApproval::reviewer).or(() -> Warrant.reviewerIn(rules()));
    }
}
