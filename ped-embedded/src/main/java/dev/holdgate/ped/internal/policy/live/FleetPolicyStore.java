package dev.holdgate.ped.internal.policy.live;

import static java.util.Objects.requireNonNull;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.ped.PolicyException.Problem;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.rename.KnownRule;
import dev.holdgate.ped.internal.rename.LoggedRules;
import dev.holdgate.ped.internal.rename.Renames;
import dev.holdgate.ped.internal.rename.RuleRecord;
import dev.holdgate.ped.internal.rename.RuleStore;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.spi.SharedState;
import dev.holdgate.ped.spi.StoredPolicy;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A node's way to offer a policy to its fleet, and to load the one that the fleet has. One thread at a time calls. */
public final class FleetPolicyStore implements PolicyStore {
    private final Path file;
    private final SharedState fleet;
    private final DirectoryState local;

    /** The last that was loaded. */
    private @Nullable Loaded last;

    /** The last that could not be loaded, which is not fetched again. */
    private @Nullable Unusable unusable;

    private record Loaded(Adopted adopted, long revision) {}

    private record Unusable(long epoch, long revision, PolicyException why) {}

    /** The fleet's policy is loaded as if it were in this file, so that its paths start at this node's directory. */
    public FleetPolicyStore(Path file, SharedState fleet, DirectoryState local) {
        this.file = file;
        this.fleet = fleet;
        this.local = local;
    }

    @Override
    public Adopted adopt(Policy policy, boolean evenIfSuperseded) {
        // Reading the log can take long, so it is done before the fleet takes its lock.
        StoredPolicy before = last == null ? fleet.policyAfter(0, 0) : null;
        LoggedRules logged = before != null && before.digest() != null && before.history() == null
                ? local.rules().logged()
                : null;
        return load(
                fleet.changePolicy(
                        (stored, hasSpending) -> offer(policy, evenIfSuperseded, stored, hasSpending, logged)),
                policy);
    }

    /** @param logged what this node's log shows, if the fleet has only what release 0.1.0 stored */
    private StoredPolicy.@Nullable Change offer(
            Policy policy,
            boolean evenIfSuperseded,
            StoredPolicy stored,
            Predicate<String> hasSpending,
            @Nullable LoggedRules logged) {
        PolicyHistory history = PolicyHistory.decode(stored.digest(), stored.history())
                .after(logged == null ? Set.of() : logged.policies());
        if (last == null && local.hasJustJoined() && history.current() != null && !history.holds(policy)) {
            // What a state ran while it stood alone is not news for the fleet.
            return new StoredPolicy.Change(
                    requireNonNull(stored.digest()),
                    history.after(Set.of(policy.document())).encode(),
                    requireNonNull(stored.rules()));
        }
        if (history.holds(policy) ? !hasMoved(policy) : history.hasLeft(policy) && !evenIfSuperseded) {
            return null;
        }
        List<KnownRule> known = stored.rules() != null
                ? rules(stored).rules()
                : logged == null ? List.of() : logged.including(Set.of());
        // Fresh keys start no epoch, even on a node whose paths give the policy another digest than the fleet's.
        Digest digest = last != null
                        && last.adopted.epoch() == stored.epoch()
                        && last.adopted.policy().digest().equals(policy.digest())
                ? last.adopted.digest()
                : policy.digest();
        boolean inForce = history.holds(policy) || digest.equals(stored.digest());
        return new StoredPolicy.Change(
                digest,
                history.then(policy, digest).encode(),
                Renames.revise(policy, new RuleStore.Past(known, hasSpending, inForce))
                        .encode());
    }

    /** Returns whether the same text now names other places on this node, as after a swap of its directory. */
    private boolean hasMoved(Policy policy) {
        return last != null
                && last.adopted.policy().hasTextOf(policy)
                && !last.adopted.policy().digest().equals(policy.digest());
    }

    @Override
    public Adopted latest() {
        Loaded own = requireNonNull(last);
        Policy policy = own.adopted.policy();
        // Within an epoch, only the files that a policy names can change.
        if (fleet.epochs().policy() <= own.adopted.epoch()
                && policy.text().files().isEmpty()) {
            return own.adopted;
        }
        StoredPolicy stored = unusable == null
                ? fleet.policyAfter(own.adopted.epoch(), own.revision)
                : fleet.policyAfter(unusable.epoch, unusable.revision);
        if (stored == null && unusable != null) {
            throw unusable.why;
        }
        return stored == null ? own.adopted : load(stored, policy);
    }

    private Adopted load(StoredPolicy stored, Policy likely) {
        try {
            Policy policy = policyOf(PolicyHistory.decode(stored.digest(), stored.history()), likely);
            Adopted adopted = new Adopted(
                    policy,
                    requireNonNull(stored.digest()),
                    stored.epoch(),
                    rules(stored).keptAs());
            last = new Loaded(adopted, stored.revision());
            unusable = null;
            return adopted;
        } catch (PolicyException why) {
            unusable = new Unusable(stored.epoch(), stored.revision(), why);
            throw why;
        }
    }

    @SuppressWarnings("UnusedException") // Its problems are all that it has.
    private Policy policyOf(PolicyHistory history, Policy likely) {
        if (history.holds(likely)) {
            return likely;
        }
        if (history.current() == null) {
            throw new PolicyException(
                    List.of(
                            new Problem(
                                    file,
                                    0,
                                    0,
                                    "the fleet has moved on from this policy, and release 0.1.0 did not store the text of its new one; give this node the fleet's current file")));
        }
        try {
            return Rollout.requireUnexposed(Policy.load(file, history.current().text()), file, local.directory());
        } catch (PolicyException invalid) {
            throw new PolicyException(invalid.problems().stream()
                    .map(problem -> new Problem(
                            file,
                            0,
                            0,
                            "the fleet has another policy, which cannot be loaded here: "
                                    + (problem.line() > 0 ? "on its line " + problem.line() + ", " : "")
                                    + problem.message()))
                    .toList());
        }
    }

    private static RuleRecord rules(StoredPolicy stored) {
        return RuleRecord.decode(requireNonNull(stored.rules()), "the fleet's database");
    }

    @Override
    public void logText(Adopted adopted) {
        local.recordPolicy(adopted.epoch(), adopted.policy().text().encode());
    }

    @Override
    public void awaitOtherNodes() {
        fleet.awaitOtherNodes();
    }
}
