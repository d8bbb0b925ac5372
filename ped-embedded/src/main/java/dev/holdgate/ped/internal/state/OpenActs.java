package dev.holdgate.ped.internal.state;

import static dev.holdgate.ped.internal.state.DenialLog.clip;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.data.Canonical;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.ped.internal.budget.Budgets;
import dev.holdgate.ped.internal.budget.Charge;
import dev.holdgate.ped.internal.budget.StreamCharge;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.Journal;
import dev.holdgate.platform.Clock;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Evidence;
import dev.holdgate.spi.state.Matches;
import dev.holdgate.spi.state.Progress;
import dev.holdgate.spi.state.Resolution;
import dev.holdgate.spi.state.ReviewApproval;
import dev.holdgate.spi.state.ValidationRequest;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes acts from their validation to their end, in step with the records that say so. Callers hold the journal's monitor.
 *
 * <p>Each step first does all that needs memory, with its record last, and only then changes the tables. So a step that
 * runs out of memory has either not happened or left the act open, and an ending can be called again.
 */
final class OpenActs {
    private final Journal journal;
    private final Clock clock;
    private final InForce inForce;
    private final Budgets budgets;
    private final Marks marks;
    private final Map<ActId, OpenAct> open = new LinkedHashMap<>();
    private final Map<ActId, Referral> referred = new LinkedHashMap<>();

    /** Those of this run. Whoever asks has read the log for the others, but not under its monitor. */
    private final Set<ActId> resolved = new HashSet<>();

    private record Referral(Entry.StillReferred restated, Entry.@Nullable Approved approval) {}

    OpenActs(Journal journal, Clock clock, InForce inForce, Budgets budgets, Marks marks) {
        this.journal = journal;
        this.clock = clock;
        this.inForce = inForce;
        this.budgets = budgets;
        this.marks = marks;
    }

    void refer(ActId id, List<String> rules, byte[] descriptor) {
        Entry.Referred record = new Entry.Referred(clock.wallMillis(), rules, descriptor);
        referred.put(id, new Referral(new Entry.StillReferred(journal.nextIndex(), record), null));
        journal.append(record);
    }

    void approve(ReviewApproval approval) {
        Entry.Approved record = new Entry.Approved(clock.wallMillis(), approval);
        journal.append(record);
        referred.computeIfPresent(approval.act(), (_, referral) -> new Referral(referral.restated, record));
    }

    /** Returns whether an act was referred for review, and has had no record since. */
    boolean isReferred(ActId id) {
        return !referred.isEmpty() && referred.containsKey(id);
    }

    void endReferral(ActId id) {
        if (!referred.isEmpty()) {
            referred.remove(id);
        }
    }

    void requireRoom(List<Budget> wanted, long bytes) throws Refusal {
        budgets.requireRoom(wanted, bytes);
    }

    Evidence validate(ValidationRequest request, PreparedAct prepared) throws Refusal {
        Descriptor act = request.act();
        Epochs current = inForce.epochs();
        inForce.revocations.requireNoneCovers(act);
        if (request.policyEpoch() != current.policy()) {
            new Epochs(request.policyEpoch(), current.revocation()).requireSamePolicy(current);
        }
        String tenant = prepared.marks().isEmpty()
                ? ""
                : Canonical.name(act.intent().tenant().orElse(""));
        List<Entry.Marked> marked = prepared.marks().isEmpty()
                ? List.of()
                : marks.propose(act.id(), tenant, prepared.marks(), budgets.millis());
        OpenAct opened = open(request, prepared);
        Referral referral = referred.isEmpty() ? null : referred.get(act.id());
        if (referral != null && referral.approval != null) {
            opened.approval = referral.approval;
        }
        endReferral(act.id());
        if (!marked.isEmpty()) {
            budgets.recordTime();
            journal.append(marked);
            opened.marked = true;
            opened.recordsNeeded = journal.size();
            marked.forEach(mark -> marks.add(mark, tenant));
        }
        opened.consumable = true;
        return opened.evidence;
    }

    /** Charges an act and records its validation, or does neither. */
    private OpenAct open(ValidationRequest request, PreparedAct prepared) throws Refusal {
        ActId id = request.act().id();
        Subject subject = request.act().subject();
        OpenAct earlier = open.get(id);
        Charge before = earlier == null ? Charge.NONE : earlier.charge;
        StreamCharge chunks = earlier == null ? null : earlier.chunks;
        if (chunks == null && subject.isStream() && !request.budgets().isEmpty()) {
            chunks = new StreamCharge(budgets, earlier == null ? 0 : earlier.streamedBytes());
        }
        Entry.Validated validation = new Entry.Validated(
                clock.wallMillis(), inForce.epochs(), request.durability(), request.rules(), prepared.descriptor());
        List<Entry> records =
                earlier == null ? List.of(validation) : List.of(new Entry.Superseded(earlier.index()), validation);
        boolean consumed = earlier != null && earlier.consumedAfterMillis != null;
        Charge charge = budgets.charge(before, consumed, prepared.budgets(), subject);
        OpenAct opened;
        try {
            long index = journal.nextIndex() + records.size() - 1;
            Evidence evidence = new Evidence(index, prepared.digest(), validation.epochs(), request.durability());
            opened = new OpenAct(evidence, validation, charge, chunks);
            if (earlier != null) {
                opened.carryOver(earlier);
            }
            open.put(id, opened);
            journal.append(records);
        } catch (RuntimeException | Error e) {
            var _ = earlier == null ? open.remove(id) : open.put(id, earlier);
            charge.refund();
            before.take();
            throw e;
        }
        if (chunks != null) {
            chunks.countIn(charge, prepared.budgets().size());
        }
        return opened;
    }

    @Nullable
    Evidence evidence(ActId id) {
        OpenAct act = open.get(id);
        return act == null || !act.consumable ? null : act.evidence;
    }

    /** Returns how many records must be synced before the act's effect. */
    long consume(ActId id) throws Refusal {
        OpenAct act = open.get(id);
        if (act == null || !act.consumable) {
            throw new IllegalStateException("act " + id + " has no unconsumed evidence");
        }
        act.evidence.epochs().requireCurrent(inForce.epochs());
        Long afterMillis = millisSince(act.validation);
        journal.append(new Entry.Consumed(act.index(), afterMillis));
        act.consumable = false;
        if (act.consumedAfterMillis == null) {
            act.consumedAfterMillis = afterMillis;
        }
        return Math.max(act.recordsNeeded, inForce.recordsNeeded());
    }

    OpenAct consumed(ActId id) {
        OpenAct act = open.get(id);
        if (act == null || act.consumedAfterMillis == null) {
            throw new IllegalStateException("act " + id + " is not open and consumed");
        }
        return act;
    }

    void streamed(ActId id, Progress progress) {
        OpenAct stream = consumed(id);
        if (stream.chunks != null) {
            stream.chunks.delivered(progress.bytes());
        }
        Entry.Streamed record = new Entry.Streamed(stream.index(), millisSince(stream.validation), progress);
        journal.append(record);
        stream.streamed = record;
    }

    void screened(ActId id, Matches matches) {
        String withheld = matches.withheld() == null ? null : clip(matches.withheld());
        OpenAct act = consumed(id);
        Entry.Screened record = new Entry.Screened(act.index(), new Matches(matches.counts(), withheld));
        journal.append(record);
        act.screened = record;
    }

    void cutShort(ActId id, Denied why) {
        OpenAct act = consumed(id);
        long after = millisSince(act.validation);
        spend(id, act, new Entry.CutShort(act.index(), after, why.code(), clip(why.rule()), clip(why.reason())));
    }

    void released(ActId id) {
        OpenAct act = consumed(id);
        Progress text = act.streamed == null ? null : act.streamed.progress();
        spend(id, act, new Entry.Released(act.index(), millisSince(act.validation), text));
    }

    void inDoubt(ActId id, String reason) {
        OpenAct act = consumed(id);
        spend(id, act, new Entry.InDoubt(act.index(), millisSince(act.validation), clip(reason)));
    }

    /** Ends an act that has left, or may have, and counts it in its budgets from now on. */
    private void spend(ActId id, OpenAct act, Entry.Ending ending) {
        long now = budgets.millis();
        act.charge.makeRoom(now);
        if (ending instanceof Entry.CutShort && act.streamed != null) {
            // A receipt shows that this progress was the last by its place, just before the ending.
            journal.append(List.of(act.streamed, ending));
        } else {
            journal.append(ending);
        }
        act.endChunks(!(ending instanceof Entry.CutShort), now);
        act.charge.spend(now);
        open.remove(id);
        endReferral(id);
    }

    /** Ends an act that had no effect, so that it can be tried again. */
    private void refund(ActId id, OpenAct act, Entry.Ending ending) {
        long now = budgets.millis();
        if (act.chunks != null) {
            act.charge.makeRoom(now); // Its tokens stay spent.
        }
        journal.append(act.marked ? List.of(new Entry.Unmarked(id), ending) : List.of(ending));
        marks.clear(id);
        act.endChunks(false, now);
        act.charge.refund();
        open.remove(id);
        endReferral(id);
    }

    /** Records the denial of an act if it is open, and returns whether it was. */
    boolean denyIfOpen(ActId id, Denied why) {
        OpenAct act = open.get(id);
        if (act != null) {
            long after = millisSince(act.validation);
            refund(id, act, new Entry.Denied(act.index(), after, why.code(), clip(why.rule()), clip(why.reason())));
        }
        return act != null;
    }

    void resolve(Resolution resolution) {
        if (open.containsKey(resolution.act())) {
            throw new IllegalArgumentException("act " + resolution.act() + " has not ended");
        }
        if (resolved.contains(resolution.act())) {
            throw new IllegalArgumentException("act " + resolution.act() + " has been resolved already");
        }
        journal.append(new Entry.Resolved(clock.wallMillis(), resolution));
        if (!resolution.effected()) {
            marks.clear(resolution.act());
        }
        resolved.add(resolution.act());
    }

    /** Returns how an act ended that its run left open. Under an unknown tail, only a synced act's silence is sure. */
    Entry.Ending abandoned(Entry.StillOpen act, boolean tailUnknown) {
        long afterMillis = millisSince(act.validation());
        if (act.consumedAfterMillis() != null) {
            return new Entry.InDoubt(act.act(), afterMillis, "the run ended between consumption and outcome");
        }
        return tailUnknown && act.validation().durability() == Durability.PROCESS
                ? new Entry.InDoubt(act.act(), afterMillis, "its consumption may be in the log's lost tail")
                : new Entry.NeverConsumed(act.act(), afterMillis);
    }

    /** Ends the acts that are still open. */
    void abandonAll() {
        new LinkedHashMap<>(open).forEach((id, act) -> {
            Entry.Ending ending = abandoned(act.restated(), false);
            if (ending instanceof Entry.NeverConsumed) {
                refund(id, act, ending);
            } else {
                spend(id, act, ending);
            }
        });
    }

    void restate(List<Entry> opening) {
        open.values().forEach(act -> act.restate(opening));
        for (Referral referral : referred.values()) {
            opening.add(referral.restated);
            if (referral.approval != null) {
                opening.add(referral.approval);
            }
        }
    }

    /** Returns the policy epochs that the open acts have been validated in. */
    Set<Long> policyEpochs() {
        Set<Long> epochs = new HashSet<>();
        open.values().forEach(act -> act.addPolicyEpochs(epochs));
        return epochs;
    }

    private long millisSince(Entry.Validated validation) {
        return clock.wallMillis() - validation.wallMillis();
    }
}
