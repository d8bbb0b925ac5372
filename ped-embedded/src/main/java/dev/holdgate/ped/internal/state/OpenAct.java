package dev.holdgate.ped.internal.state;

import dev.holdgate.ped.internal.budget.Charge;
import dev.holdgate.ped.internal.budget.StreamCharge;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Evidence;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An act that has been validated and has not ended, under its latest validation. The journal's monitor guards it. */
final class OpenAct {
    final Evidence evidence;
    final Entry.Validated validation;
    final Charge charge;

    /** Only a stream with a budget has one. */
    final @Nullable StreamCharge chunks;

    /** When it was first consumed, which may be before this validation. */
    @Nullable
    Long consumedAfterMillis;

    Entry.@Nullable Streamed streamed;

    Entry.@Nullable Screened screened;

    Entry.@Nullable Approved approval;

    /** Its first validation, and its first under each later policy, apart from the latest validation. */
    private List<Earlier> earlierValidations = List.of();

    private record Earlier(long index, Entry.Validated validation) {}

    /** Whether its validation is complete, and its evidence not yet consumed. */
    boolean consumable;

    /** Whether the log may have a mark of it. */
    boolean marked;

    /** How many records must be synced before its effect, for its own sake. */
    long recordsNeeded;

    OpenAct(Evidence evidence, Entry.Validated validation, Charge charge, @Nullable StreamCharge chunks) {
        this.evidence = evidence;
        this.validation = validation;
        this.charge = charge;
        this.chunks = chunks;
        this.recordsNeeded = charge.recordsNeeded();
    }

    /** Takes over from the same act under its last validation. */
    void carryOver(OpenAct earlier) {
        long shift = earlier.validation.wallMillis() - validation.wallMillis();
        consumedAfterMillis = earlier.consumedAfterMillis == null ? null : earlier.consumedAfterMillis + shift;
        streamed = earlier.streamed == null
                ? null
                : new Entry.Streamed(index(), earlier.streamed.afterMillis() + shift, earlier.streamed.progress());
        marked = earlier.marked;
        approval = earlier.approval;
        earlierValidations = earlier.earlierValidations;
        if (earlierValidations.isEmpty()
                || earlierValidations.getLast().validation.epochs().policy()
                        != earlier.validation.epochs().policy()) {
            earlierValidations = new ArrayList<>(earlierValidations);
            earlierValidations.add(new Earlier(earlier.index(), earlier.validation));
        }
        // A recovery that found only an earlier validation under "disk" would be sure that nothing had left.
        long superseding = earlier.evidence.durability() == Durability.DISK ? index() + 1 : 0;
        recordsNeeded = Math.max(recordsNeeded, Math.max(earlier.recordsNeeded, superseding));
    }

    long index() {
        return evidence.index();
    }

    long streamedBytes() {
        return streamed == null ? 0 : streamed.progress().bytes();
    }

    /** Ends the counting of its chunks. The last one counts if it may have left. */
    void endChunks(boolean mayHaveLeft, long budgetMillis) {
        if (chunks != null) {
            chunks.end(mayHaveLeft, budgetMillis);
        }
    }

    Entry.StillOpen restated() {
        return new Entry.StillOpen(index(), validation, consumedAfterMillis);
    }

    /** Adds all that an auditor who starts at a new segment must know of it. */
    void restate(List<Entry> opening) {
        opening.add(restated());
        for (Earlier each : earlierValidations) {
            Entry.Validated then = each.validation;
            opening.add(new Entry.StillValidated(
                    index(), each.index, then.wallMillis(), then.epochs(), then.durability(), then.rules()));
        }
        Stream.<@Nullable Entry>of(streamed, screened, approval)
                .filter(Objects::nonNull)
                .forEach(opening::add);
    }

    /** Adds the policy epochs that it has been validated in. */
    void addPolicyEpochs(Set<Long> epochs) {
        epochs.add(validation.epochs().policy());
        earlierValidations.forEach(each -> epochs.add(each.validation.epochs().policy()));
    }
}
