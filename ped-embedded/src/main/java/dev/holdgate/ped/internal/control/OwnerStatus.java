package dev.holdgate.ped.internal.control;

import dev.holdgate.DiskHeadroom;
import dev.holdgate.Status;
import dev.holdgate.ped.internal.policy.live.Rollout;
import dev.holdgate.spi.term.Limit;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What only a running owner can tell {@code holdgate status}.
 *
 * @param whyNotReady null if it is ready
 * @param load null if its PED serves no controller in its own process
 * @param budgets the fullest first; null if the fleet's database cannot be asked
 * @param compactionProblem what keeps closed segments from being compressed, archived or deleted, if anything
 * @param checkpoint the one that its user has named, if any
 */
public record OwnerStatus(
        @Nullable String whyNotReady,
        PolicyInForce policy,
        @Nullable Load load,
        @Nullable List<BudgetUse> budgets,
        DiskHeadroom disk,
        @Nullable String compactionProblem,
        @Nullable Path checkpoint) {

    /** The policy that decides its acts. */
    public record PolicyInForce(
            Path file, String digest, int rules, int destinations, Rollout.@Nullable Problem problem) {}

    /** The parts of a {@link Status} that tell how busy a controller is. */
    public record Load(int acts, int actsInReview, long poolBytes, long poolCapacityBytes, long parkedBytes) {
        public static Load of(Status status) {
            return new Load(
                    status.acts(),
                    status.actsInReview(),
                    status.poolBytes(),
                    status.poolCapacityBytes(),
                    status.parkedBytes());
        }
    }

    /**
     * How much of one limit is used.
     *
     * @param holder the tenant, the task or the pseudonym whose budget it is; null if all of the rule's acts share it
     * @param unit {@code bytes}, {@code tokens}, {@code acts}, or the name of a term's limit
     */
    public record BudgetUse(
            String rule, Limit.Per per, @Nullable String holder, String unit, long used, long limit, Duration window) {
        /** Returns more than 1 if the limit has been lowered below the spending. */
        public double fraction() {
            return (double) used / Math.max(1, limit);
        }
    }
}
