package dev.holdgate.ped.internal.audit;

import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** The policy's epoch and the revocations, at the record that a reader has come to. */
final class DecisionContext {
    /** A denial is recorded a moment after it is decided, so its revocation may just have been lifted. */
    private static final int MAX_JUST_LIFTED = 64;

    private final SequencedMap<Revocation, RevocationChange> justLifted = new LinkedHashMap<>();
    private Map<Revocation, RevocationChange> revoked = new HashMap<>();

    /** Those at the end of the segment before this one. Release 0.1.0 restated a revocation without its time. */
    private Map<Revocation, RevocationChange> before = Map.of();

    private long segment;
    private long policyEpoch;

    void visit(Entry entry) {
        switch (entry) {
            case Entry.Segment e -> {
                before = e.number() == segment + 1 ? revoked : Map.of();
                revoked = new HashMap<>();
                segment = e.number();
            }
            case Entry.PolicyAdopted e -> policyEpoch = e.epoch();
            case Entry.StillInForce e -> policyEpoch = e.epochs().policy();
            case Entry.Revoked e -> revoked.putIfAbsent(e.revocation().canonical(), e.change());
            case Entry.StillRevoked e -> {
                Revocation name = e.revocation().canonical();
                RevocationChange origin =
                        e.origin() == null ? before.get(name) : e.origin().change();
                if (origin != null) {
                    revoked.putIfAbsent(name, origin);
                }
            }
            case Entry.Lifted e -> lift(e.revocation().canonical());
            default -> {}
        }
    }

    private void lift(Revocation revocation) {
        RevocationChange origin = revoked.remove(revocation);
        if (origin != null) {
            justLifted.putLast(revocation, origin);
            if (justLifted.size() > MAX_JUST_LIFTED) {
                justLifted.pollFirstEntry();
            }
        }
    }

    long policyEpoch() {
        return policyEpoch;
    }

    /** Returns the revocation behind a denial by this rule, if there is one and the log shows which. */
    @Nullable
    RevocationChange causeOf(Descriptor act, @Nullable String rule) {
        if (!Revocation.RULE.equals(rule)) {
            return null;
        }
        List<Revocation> covering = Revocation.covering(act);
        RevocationChange cause = first(covering, revoked);
        // A payment may have been denied for its payee, whom the log does not name.
        return cause != null || act.subject().consequence().equals(ConsequenceClass.PAYMENT)
                ? cause
                : first(covering, justLifted);
    }

    private static @Nullable RevocationChange first(List<Revocation> wanted, Map<Revocation, RevocationChange> among) {
        return wanted.stream()
                .filter(among::containsKey)
                .findFirst()
                .map(among::get)
                .orElse(null);
    }
}
