package dev.holdgate.ped.internal.state;

import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.Journal;
import dev.holdgate.platform.Clock;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The epochs, the policy and the revocations, changed in step with the records that say so. Callers hold the journal's
 * monitor, except to read the epochs. If memory runs out partway, more may be revoked than the log says, but never less.
 */
final class InForce {
    final Revocations revocations;
    private final Journal journal;
    private final Clock clock;
    private volatile Epochs epochs;
    private @Nullable Digest policy;
    private long recordsNeeded;

    InForce(Journal journal, Clock clock, Replay found) {
        this.journal = journal;
        this.clock = clock;
        this.revocations = found.revocations;
        this.epochs = found.epochs;
        this.policy = found.policy;
    }

    Epochs epochs() {
        return epochs;
    }

    boolean hasPolicy(Digest digest) {
        return digest.equals(policy);
    }

    /** Returns how many records must be synced before any act takes effect under these epochs. */
    long recordsNeeded() {
        return recordsNeeded;
    }

    private void enter(Epochs next, List<? extends Entry> records) {
        journal.append(records);
        recordsNeeded = journal.size();
        epochs = next;
    }

    void adopt(Digest next) {
        if (!next.equals(policy)) {
            Epochs after = new Epochs(epochs.policy() + 1, epochs.revocation());
            enter(after, List.of(new Entry.PolicyAdopted(clock.wallMillis(), after.policy(), next)));
            policy = next;
        }
    }

    Entry.Revoked revoke(Revocation revocation, Attribution attribution) {
        Epochs after = new Epochs(epochs.policy(), epochs.revocation() + 1);
        Entry.Revoked revoked = new Entry.Revoked(clock.wallMillis(), after.revocation(), revocation, attribution);
        revocations.requireRoomFor(revocation);
        revocations.add(revoked);
        enter(after, List.of(revoked));
        return revoked;
    }

    void lift(Revocation revocation, Attribution attribution) {
        Epochs after = new Epochs(epochs.policy(), epochs.revocation() + 1);
        List<Revocation> spellings = revocations.spellingsOf(revocation);
        enter(
                after,
                spellings.stream()
                        .map(spelling ->
                                new Entry.Lifted(clock.wallMillis(), after.revocation(), spelling, attribution))
                        .toList());
        spellings.forEach(revocations::remove);
    }

    /**
     * Takes on a fleet's. They last in the fleet, so no act needs these records synced.
     *
     * @param history the changes since this node's epoch, oldest first. What they do not explain has no attribution.
     */
    void follow(Epochs next, @Nullable Digest nextPolicy, Set<Revocation> revoked, List<RevocationChange> history) {
        Set<Revocation> had = new LinkedHashSet<>(revocations.stored());
        List<Entry.RevokedOrLifted> changes = new ArrayList<>();
        for (RevocationChange change : history) {
            changes.add(Entry.RevokedOrLifted.of(change));
            var _ = change.lifted() ? had.remove(change.revocation()) : had.add(change.revocation());
        }
        long now = clock.wallMillis();
        revoked.stream()
                .filter(each -> !had.contains(each))
                .forEach(each -> changes.add(new Entry.Revoked(now, next.revocation(), each)));
        had.stream()
                .filter(each -> !revoked.contains(each))
                .forEach(each -> changes.add(new Entry.Lifted(now, next.revocation(), each)));
        List<Entry> records = new ArrayList<>(changes);
        if (nextPolicy != null && next.policy() != epochs.policy()) {
            records.add(new Entry.PolicyAdopted(now, next.policy(), nextPolicy));
        }
        records.add(new Entry.StillInForce(next, nextPolicy));
        journal.append(records);
        revocations.become(revoked, changes);
        policy = nextPolicy;
        epochs = next;
    }

    void restate(List<Entry> opening) {
        opening.add(new Entry.StillInForce(epochs, policy));
        revocations
                .stored()
                .forEach(revocation -> opening.add(new Entry.StillRevoked(revocation, revocations.origin(revocation))));
    }
}
