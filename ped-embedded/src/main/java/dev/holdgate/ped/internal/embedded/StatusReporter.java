package dev.holdgate.ped.internal.embedded;

import dev.holdgate.Status;
import dev.holdgate.ped.internal.control.OwnerStatus;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.PolicyPed;
import dev.holdgate.ped.internal.policy.live.LivePolicy;
import dev.holdgate.ped.internal.policy.live.Rollout;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.spi.SharedState;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gathers an owner's status from its state, its policy and its controller. Any thread may call. */
final class StatusReporter implements Supplier<OwnerStatus> {
    private final Rollout rollout;
    private final LivePolicy policy;
    private final DirectoryState state;
    private final @Nullable SharedState member;
    private volatile @Nullable Host host;

    private record Host(Supplier<Optional<String>> whyNotReady, Supplier<Status> load) {}

    StatusReporter(Rollout rollout, LivePolicy policy, DirectoryState state, @Nullable SharedState member) {
        this.rollout = rollout;
        this.policy = policy;
        this.state = state;
        this.member = member;
    }

    void reportFrom(Supplier<Optional<String>> whyNotReady, Supplier<Status> load) {
        host = new Host(whyNotReady, load);
    }

    @Override
    public OwnerStatus get() {
        Host from = host;
        PolicyPed current = policy.current();
        Policy inForce = current.policy();
        Path checkpoint = state.namedCheckpoint();
        return new OwnerStatus(
                from == null
                        ? (member == null ? state : member).whyNotReady()
                        : from.whyNotReady.get().orElse(null),
                new OwnerStatus.PolicyInForce(
                        rollout.file(),
                        policy.adopted().digest().toString(),
                        inForce.ruleCount(),
                        inForce.destinations().size(),
                        rollout.problem()),
                from == null ? null : OwnerStatus.Load.of(from.load.get()),
                budgets(new FullestBudgets(current)),
                state.diskHeadroom(),
                state.compactionProblem(),
                checkpoint == null ? null : checkpoint.toAbsolutePath());
    }

    private @Nullable List<OwnerStatus.BudgetUse> budgets(FullestBudgets fullest) {
        try {
            return fullest.among(
                    member == null ? state.spending(fullest.windows()) : member.spending(fullest.windows()));
        } catch (UncheckedIOException _) {
            // The rest of the status matters most when the database is away.
            return null;
        }
    }
}
