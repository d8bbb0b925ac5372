package dev.holdgate.ped.internal.state;

import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.LogPosition;
import dev.holdgate.ped.internal.log.PolicyTexts;
import dev.holdgate.ped.internal.log.Scan;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The state that a run of records leads to, apart from budgets. Restating what is already known changes nothing. */
final class Replay implements Scan.Visitor {
    final Revocations revocations = new Revocations();
    final Marks marks = new Marks();
    final PolicyTexts policyTexts = new PolicyTexts();

    final NavigableMap<Long, Entry.StillOpen> open = new TreeMap<>();
    final NavigableMap<Long, Entry.Streamed> streamed = new TreeMap<>();
    Epochs epochs = new Epochs(0, 0);

    @Nullable
    Digest policy;

    /** Whether a recovery found the tail unknown, and was itself cut short before it had ended the open acts. */
    boolean tailUnknown;

    private @Nullable Entry previous;

    @Override
    public void visit(LogPosition place, Entry entry) {
        Entry.StillOpen earlier = previous instanceof Entry.Superseded(long act) ? open.get(act) : null;
        previous = entry instanceof Entry.Synced ? previous : entry;
        switch (entry) {
            case Entry.Validated e -> {
                open.put(place.index(), new Entry.StillOpen(place.index(), e, null));
                if (earlier != null) {
                    carryOver(earlier, place.index(), e);
                }
                tailUnknown = false;
            }
            case Entry.Consumed e ->
                open.computeIfPresent(
                        e.act(),
                        (_, act) -> act.consumedAfterMillis() != null
                                ? act
                                : new Entry.StillOpen(e.act(), act.validation(), e.afterMillis()));

            case Entry.Streamed e -> streamed.put(e.act(), e);
            case Entry.Ending e -> {
                open.remove(e.act());
                streamed.remove(e.act());
            }
            case Entry.StillOpen e -> open.put(e.act(), e);
            case Entry.Recovered e -> tailUnknown = e.tailUnknown();
            case Entry.PolicyAdopted e -> {
                epochs = new Epochs(e.epoch(), epochs.revocation());
                policy = e.policy();
            }
            case Entry.StillInForce e -> {
                epochs = e.epochs();
                policy = e.policy();
            }
            case Entry.Revoked e -> revoke(e);
            case Entry.Lifted e -> {
                epochs = new Epochs(epochs.policy(), e.epoch());
                revocations.remove(e.revocation());
            }
            case Entry.StillRevoked e -> {
                if (e.origin() == null) {
                    revocations.add(e.revocation());
                } else {
                    revocations.add(e.origin());
                }
            }
            case Entry.PolicyPiece e -> policyTexts.add(e);
            case Entry.Marked e -> marks.add(e, Marks.EARLIER_RUN);
            case Entry.Unmarked e -> marks.clear(e.act());
            case Entry.Resolved e
            when !e.resolution().effected() -> marks.clear(e.resolution().act());

            default -> {}
        }
    }

    /** Moves an act's consumption and progress to its new validation. */
    private void carryOver(Entry.StillOpen earlier, long index, Entry.Validated validation) {
        long shift = earlier.validation().wallMillis() - validation.wallMillis();
        open.remove(earlier.act());
        if (earlier.consumedAfterMillis() != null) {
            open.put(index, new Entry.StillOpen(index, validation, earlier.consumedAfterMillis() + shift));
        }
        Entry.Streamed text = streamed.remove(earlier.act());
        if (text != null) {
            streamed.put(index, new Entry.Streamed(index, text.afterMillis() + shift, text.progress()));
        }
    }

    void revoke(Entry.Revoked revoked) {
        epochs = new Epochs(epochs.policy(), revoked.epoch());
        revocations.add(revoked);
    }
}
