package dev.holdgate.ped.internal.state;

import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.rename.KnownRule;
import dev.holdgate.ped.internal.rename.RuleRecord;
import dev.holdgate.ped.internal.rename.RuleStore;
import dev.holdgate.ped.spi.SharedState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The record of rules that a fleet stores. If it has none, as after release 0.1.0, the node's own log gives the rules. */
public record FleetRules(SharedState fleet, DirectoryState local) implements RuleStore {
    /** Reads a record as a fleet stores it. */
    public static RuleRecord decode(byte[] stored) {
        return RuleRecord.decode(stored, "the fleet's database");
    }

    @Override
    public Adopted adoptPolicy(Digest policy, Function<Past, RuleRecord> revision) {
        // Reading the log can take long, so it is done before the fleet takes its lock.
        List<KnownRule> logged = fleet.ruleRecord() == null ? local.rules().loggedRules() : List.of();
        List<RuleRecord> revised = new ArrayList<>();
        Epochs epochs = fleet.adoptPolicy(policy, (stored, hasSpending, inForce) -> {
            revised.add(revision.apply(
                    new Past(stored == null ? logged : decode(stored).rules(), hasSpending, inForce)));
            return revised.getLast().encode();
        });
        return new Adopted(epochs, revised.getLast());
    }

    @Override
    public List<KnownRule> knownRules() {
        byte[] stored = fleet.ruleRecord();
        return stored == null ? List.of() : decode(stored).rules();
    }
}
