package dev.holdgate.ped.internal.audit;

import dev.holdgate.Code;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.DescriptorCodec;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.LogPosition;
import dev.holdgate.ped.internal.log.Period;
import dev.holdgate.ped.internal.log.Scan;
import dev.holdgate.spi.state.Matches;
import dev.holdgate.spi.state.Progress;
import dev.holdgate.spi.state.ReviewApproval;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Joins the records of each act, holding only the acts that are open, and checks that they come in a possible order. */
final class ActCollector implements Scan.Visitor {
    /** Stands for the index of an outcome that there is not. */
    static final long NO_OUTCOME = -1;

    private final Map<Long, Open> open = new LinkedHashMap<>();
    private final Map<ActId, ActReport> inReview = new LinkedHashMap<>();
    private final Map<ActId, ReviewApproval> approvals = new HashMap<>();
    private final ObjLongConsumer<ActReport> out;

    private final Set<ActId> openIds = new HashSet<>();
    private final DecisionContext context = new DecisionContext();
    private @Nullable Entry previous;

    private static final class Open {
        final List<ActReport.Validation> validations = new ArrayList<>(1);
        Descriptor descriptor;
        boolean mayBeConsumed;
        Matches matches = Matches.NONE;

        @Nullable
        Instant consumed;

        @Nullable
        Progress streamed;

        Open(Descriptor descriptor) {
            this.descriptor = descriptor;
        }

        Instant at(long afterMillis) {
            return validations.getLast().recorded().plusMillis(afterMillis);
        }
    }

    private record Why(
            @Nullable Code code,
            @Nullable String rule,
            @Nullable String reason) {}

    /** Reports each act, with the index of its outcome, when it ends. */
    ActCollector(ObjLongConsumer<ActReport> out) {
        this.out = out;
    }

    @Override
    public void visit(LogPosition place, Entry entry) throws MalformedCborException {
        Entry before = previous;
        previous = entry instanceof Entry.Synced ? previous : entry;
        context.visit(entry);
        switch (entry) {
            case Entry.Validated e ->
                open(place.index(), e, before instanceof Entry.Superseded(long act) ? open.remove(act) : null);
            case Entry.Superseded e -> {
                if (!open.containsKey(e.act())) {
                    throw new MalformedCborException("the record supersedes no open act's validation");
                }
            }
            case Entry.StillOpen e -> {
                Open act = open.containsKey(e.act()) ? open.get(e.act()) : open(e.act(), e.validation(), null);
                if (act.consumed == null && e.consumedAfterMillis() != null) {
                    act.consumed = act.at(e.consumedAfterMillis());
                }
            }
            case Entry.StillValidated e -> addEarlier(e);
            case Entry.Consumed e -> {
                Open act = open.get(e.act());
                if (act == null || !act.mayBeConsumed) {
                    throw new MalformedCborException("the record consumes an act that has no unconsumed validation");
                }
                act.mayBeConsumed = false;
                act.consumed = act.consumed == null ? act.at(e.afterMillis()) : act.consumed;
            }
            case Entry.Streamed e -> advance(e);
            case Entry.Screened e -> {
                Open act = open.get(e.act());
                if (act == null || act.consumed == null) {
                    throw new MalformedCborException("the record counts the matches of no open, consumed act");
                }
                act.matches = e.matches();
            }
            case Entry.Ending e -> {
                Open act = open.remove(e.act());
                if (act == null || !fits(e, act)) {
                    throw new MalformedCborException(
                            "the record ends an act that is not open, or cannot have ended so");
                }
                openIds.remove(act.descriptor.id());
                out.accept(report(act, e), place.index());
            }
            case Entry.Refused e -> {
                Instant time = Instant.ofEpochMilli(e.wallMillis());
                Descriptor act = DescriptorCodec.decode(e.descriptor());
                inReview.remove(act.id());
                Why why = new Why(e.code(), e.rule(), e.reason());
                out.accept(refused(place.index(), act, time, time, why), place.index());
            }
            case Entry.Referred e -> refer(place.index(), e);
            case Entry.StillReferred e -> refer(e.index(), e.referral());
            case Entry.Approved e -> approvals.put(e.approval().act(), e.approval());
            case Entry.Recovered e -> {
                inReview.values().forEach(act -> out.accept(unreviewed(act, e.wallMillis()), place.index()));
                inReview.clear();
            }
            default -> {}
        }
    }

    private void refer(long index, Entry.Referred referral) throws MalformedCborException {
        Descriptor act = DescriptorCodec.decode(referral.descriptor());
        if (!openIds.contains(act.id())) {
            inReview.put(act.id(), waiting(index, act, referral));
        }
    }

    private void addEarlier(Entry.StillValidated record) throws MalformedCborException {
        Open act = open.get(record.act());
        if (act == null) {
            throw new MalformedCborException("the record restates a validation of no open act");
        }
        if (act.validations.stream().noneMatch(known -> known.index() == record.index())) {
            Instant time = Instant.ofEpochMilli(record.wallMillis());
            act.validations.add(
                    act.validations.size() - 1,
                    new ActReport.Validation(
                            record.index(), time, record.rules(), record.epochs(), record.durability()));
        }
    }

    private ActReport refused(long index, Descriptor act, Instant recorded, Instant ended, Why why) {
        return new ActReport(
                index,
                act,
                Fate.DENIED,
                recorded,
                List.of(),
                null,
                ended,
                why.code(),
                why.rule(),
                why.reason(),
                null,
                approvals.remove(act.id()),
                Matches.NONE,
                List.of(context.policyEpoch()),
                context.causeOf(act, why.rule()));
    }

    private ActReport waiting(long index, Descriptor act, Entry.Referred referral) {
        Instant time = Instant.ofEpochMilli(referral.wallMillis());
        String rule = String.join(", ", referral.rules());
        return new ActReport(
                index,
                act,
                Fate.OPEN,
                time,
                List.of(),
                null,
                null,
                Code.HUMAN_REVIEW_REQUIRED,
                rule,
                "it waits for review",
                null,
                null,
                Matches.NONE,
                List.of(context.policyEpoch()),
                null);
    }

    private ActReport unreviewed(ActReport act, long endedMillis) {
        Why why = new Why(act.code(), "review:closed", "its owner stopped while it was in review");
        return refused(act.index(), act.descriptor(), act.recorded(), Instant.ofEpochMilli(endedMillis), why);
    }

    /** Reports the acts that are still open. */
    void finish() {
        inReview.values().forEach(act -> out.accept(act, NO_OUTCOME));
        open.values().forEach(act -> out.accept(report(act, null), NO_OUTCOME));
    }

    private Open open(long index, Entry.Validated validation, @Nullable Open earlier) throws MalformedCborException {
        Descriptor descriptor = DescriptorCodec.decode(validation.descriptor());
        Open act = earlier == null ? new Open(descriptor) : earlier;
        if (!act.descriptor.id().equals(descriptor.id())) {
            throw new MalformedCborException("the record replaces the validation of another act");
        }
        act.descriptor = descriptor;
        act.mayBeConsumed = true;
        act.validations.add(new ActReport.Validation(
                index,
                Instant.ofEpochMilli(validation.wallMillis()),
                validation.rules(),
                validation.epochs(),
                validation.durability()));
        inReview.remove(descriptor.id());
        openIds.add(descriptor.id());
        open.put(index, act);
        return act;
    }

    private void advance(Entry.Streamed record) throws MalformedCborException {
        Open act = open.get(record.act());
        if (act == null || act.consumed == null || !act.descriptor.subject().isStream()) {
            throw new MalformedCborException("the record gives the progress of no open, consumed stream");
        }
        if (act.streamed != null && record.progress().bytes() < act.streamed.bytes()) {
            throw new MalformedCborException("the record takes back bytes that a stream had released");
        }
        act.streamed = record.progress();
    }

    private static boolean fits(Entry.Ending ending, Open act) {
        return switch (ending) {
            case Entry.Released e -> act.consumed != null && Objects.equals(e.streamed(), act.streamed);
            case Entry.CutShort _ -> act.streamed != null;
            case Entry.Denied _, Entry.NeverConsumed _ -> act.streamed == null;
            case Entry.InDoubt _ -> true;
        };
    }

    private ActReport report(Open act, Entry.@Nullable Ending ending) {
        Why why = switch (ending) {
            case Entry.Denied e -> new Why(e.code(), e.rule(), e.reason());
            case Entry.CutShort e -> new Why(e.code(), e.rule(), e.reason());
            case Entry.InDoubt e -> new Why(null, null, e.reason());
            case null, default -> new Why(null, null, null);
        };
        return new ActReport(
                act.validations.getLast().index(),
                act.descriptor,
                ending == null ? Fate.OPEN : fate(ending),
                act.validations.getFirst().recorded(),
                List.copyOf(act.validations),
                act.consumed,
                ending == null ? null : act.at(ending.afterMillis()),
                why.code(),
                why.rule(),
                why.reason(),
                act.streamed,
                approvals.remove(act.descriptor.id()),
                act.matches,
                policyEpochs(act, why),
                context.causeOf(act.descriptor, why.rule()));
    }

    /** A denial by one of the policy's rules came from the policy in force, which may be later than any validation. */
    private List<Long> policyEpochs(Open act, Why why) {
        List<Long> epochs = new ArrayList<>(1);
        act.validations.forEach(each -> addIfNew(epochs, each.epochs().policy()));
        String rule = why.rule();
        if (rule != null && (!rule.contains(":") || rule.startsWith("policy:"))) {
            addIfNew(epochs, context.policyEpoch());
        }
        return List.copyOf(epochs);
    }

    private static void addIfNew(List<Long> epochs, long epoch) {
        if (epochs.isEmpty() || epochs.getLast() != epoch) {
            epochs.add(epoch);
        }
    }

    private static Fate fate(Entry.Ending ending) {
        return switch (ending) {
            case Entry.Released _ -> Fate.RELEASED;
            case Entry.CutShort _ -> Fate.CUT_SHORT;
            case Entry.InDoubt _ -> Fate.IN_DOUBT;
            case Entry.Denied _ -> Fate.DENIED;
            case Entry.NeverConsumed _ -> Fate.NEVER_CONSUMED;
        };
    }

    /** Returns whether an act that was first recorded in a period is open, or waits for review. */
    boolean hasOpen(Period period) {
        return inReview.values().stream().anyMatch(act -> period.contains(act.recorded()))
                || open.values().stream()
                        .anyMatch(act ->
                                period.contains(act.validations.getFirst().recorded()));
    }

    /** Drops the acts that have not ended, because the records that follow will not be read. */
    void forgetOpen() {
        open.clear();
        openIds.clear();
        inReview.clear();
        approvals.clear();
        previous = null;
    }
}
