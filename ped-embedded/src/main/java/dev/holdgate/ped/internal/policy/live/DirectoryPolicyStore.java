package dev.holdgate.ped.internal.policy.live;

import static java.util.Objects.requireNonNull;

import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.rename.Renames;
import dev.holdgate.ped.internal.rename.RuleStore;
import dev.holdgate.ped.internal.state.DirectoryState;
import org.jspecify.annotations.Nullable;

/** The policy of a state directory that stands alone, which is whichever it was given last. One thread at a time calls. */
public final class DirectoryPolicyStore implements PolicyStore {
    private final DirectoryState state;
    private @Nullable Adopted last;

    public DirectoryPolicyStore(DirectoryState state) {
        this.state = state;
    }

    @Override
    public Adopted adopt(Policy policy, boolean evenIfSuperseded) {
        RuleStore.Adopted adopted = state.rules().adoptPolicy(policy.digest(), past -> Renames.revise(policy, past));
        last = new Adopted(
                policy,
                policy.digest(),
                adopted.epochs().policy(),
                adopted.rules().keptAs());
        return last;
    }

    @Override
    public Adopted latest() {
        return requireNonNull(last);
    }

    @Override
    public void logText(Adopted adopted) {
        state.recordPolicy(adopted.epoch(), adopted.policy().text().encode());
    }

    @Override
    public void awaitOtherNodes() {}
}
