package dev.holdgate.ped.internal.log;

import dev.holdgate.Code;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Matches;
import dev.holdgate.spi.state.Progress;
import dev.holdgate.spi.state.Resolution;
import dev.holdgate.spi.state.ReviewApproval;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A record of the log, and so a leaf of its tree. {@link EntryCodec} gives its one encoding. A field named {@code act}
 * is the index of that act's latest {@link Validated}, and {@code afterMillis} is wall time since then.
 */
@SuppressWarnings("ArrayRecordComponent") // Entries are encoded or read, and never compared.
public sealed interface Entry {
    /**
     * The first record of a segment. Those that follow it restate what a recovery needs from earlier segments.
     *
     * @param index its own place in the log
     * @param frontier the roots of the perfect subtrees over all earlier records, largest first
     */
    record Segment(long version, UUID sink, long number, long index, byte[] frontier) implements Entry {
        public Segment(UUID sink, long number, long index, byte[] frontier) {
            this(EntryCodec.SEGMENT_VERSION, sink, number, index, frontier);
        }
    }

    /** The policy allowed an act, whose canonical descriptor this holds. */
    record Validated(long wallMillis, Epochs epochs, Durability durability, List<String> rules, byte[] descriptor)
            implements Entry {}

    /**
     * The {@link Validated} that comes next is of this open act, and replaces its evidence. If any other record but a
     * {@link Synced} comes next, a crash came between the two, and this one means nothing.
     */
    record Superseded(long act) implements Entry {}

    /** An act began to wait for review. A {@link Validated} or {@link Refused} of the same act follows, unless its run ends. */
    record Referred(long wallMillis, List<String> rules, byte[] descriptor) implements Entry {}

    record Approved(long wallMillis, ReviewApproval approval) implements Entry {}

    record Consumed(long act, long afterMillis) implements Entry {}

    /** All that a consumed stream had released by then. A new segment repeats the last one after its {@link StillOpen}. */
    record Streamed(long act, long afterMillis, Progress progress) implements Entry {}

    /** What content rules found in a consumed act. Its ending follows. */
    record Screened(long act, Matches matches) implements Entry {}

    /** The end of an open act. */
    sealed interface Ending extends Entry {
        long act();

        long afterMillis();
    }

    /**
     * The act was delivered whole.
     *
     * @param streamed a stream's whole text, which its descriptor could not know; null for any other act
     */
    record Released(long act, long afterMillis, @Nullable Progress streamed) implements Ending {
        public Released(long act, long afterMillis) {
            this(act, afterMillis, null);
        }
    }

    /** A stream released what its last {@link Streamed} says, and was denied the rest. From version 2 on, that record comes just before this one. */
    record CutShort(long act, long afterMillis, Code code, String rule, String reason) implements Ending {}

    record InDoubt(long act, long afterMillis, String reason) implements Ending {}

    record Denied(long act, long afterMillis, Code code, String rule, String reason) implements Ending {}

    /** The act's run ended before its authority was spent. */
    record NeverConsumed(long act, long afterMillis) implements Ending {}

    /** The denial of an act that was never validated. */
    record Refused(long wallMillis, Code code, String rule, String reason, byte[] descriptor) implements Entry {}

    /**
     * Denials that came too fast for a record each.
     *
     * @param tenant null for acts with no tenant, and for tenants beyond the table's size
     */
    record RefusedMany(long wallMillis, @Nullable String tenant, Code code, long count) implements Entry {}

    record PolicyAdopted(long wallMillis, long epoch, Digest policy) implements Entry {}

    /**
     * A piece of the files of the policy in an epoch, as {@link PolicyTexts} joins them. A new segment repeats them.
     *
     * @param size that of all the pieces together
     */
    record PolicyPiece(long epoch, long offset, long size, byte[] piece) implements Entry {}

    /** A change of the revocations. Release 0.1.0 recorded no attribution. */
    sealed interface RevokedOrLifted extends Entry {
        long wallMillis();

        long epoch();

        Revocation revocation();

        @Nullable
        Attribution attribution();

        default RevocationChange change() {
            return new RevocationChange(wallMillis(), epoch(), this instanceof Lifted, revocation(), attribution());
        }

        static RevokedOrLifted of(RevocationChange change) {
            return change.lifted()
                    ? new Lifted(change.wallMillis(), change.epoch(), change.revocation(), change.attribution())
                    : new Revoked(change.wallMillis(), change.epoch(), change.revocation(), change.attribution());
        }
    }

    record Revoked(
            long wallMillis,
            long epoch,
            Revocation revocation,
            @Nullable Attribution attribution) implements RevokedOrLifted {
        public Revoked(long wallMillis, long epoch, Revocation revocation) {
            this(wallMillis, epoch, revocation, null);
        }
    }

    record Lifted(
            long wallMillis,
            long epoch,
            Revocation revocation,
            @Nullable Attribution attribution) implements RevokedOrLifted {
        public Lifted(long wallMillis, long epoch, Revocation revocation) {
            this(wallMillis, epoch, revocation, null);
        }
    }

    record RunBegan(long wallMillis, UUID run) implements Entry {}

    /** The owner closed the log, with no act open and no budget reserved. */
    record Stopped(long wallMillis) implements Entry {}

    /**
     * The last owner did not close the log.
     *
     * @param tailUnknown whether records that were written but not synced may be lost
     */
    record Recovered(long wallMillis, boolean tailUnknown) implements Entry {}

    /**
     * The state was restored from a backup, and has forgotten all between that and {@code wallMillis}.
     *
     * @param lostRecords how many more records a checkpoint showed that the log had; null if none did
     */
    record Restored(
            long wallMillis, long backupMillis, @Nullable Long lostRecords) implements Entry {}

    /** A signed checkpoint of earlier records. */
    record Signed(byte[] note) implements Entry {}

    /** The first {@code records} records were on disk before this one was written, so no crash can have torn them. */
    record Synced(long records) implements Entry {}

    /**
     * Ties budget time to the machine's clocks.
     *
     * @param boot empty if the machine does not say
     * @param uncertainMillis how much of budget time lies between runs in different boots, where a wrong clock can add to it
     */
    record Time(long budgetMillis, long wallMillis, String boot, long uptimeMillis, long uncertainMillis)
            implements Entry {
        public Time(long budgetMillis, long wallMillis, String boot, long uptimeMillis) {
            this(budgetMillis, wallMillis, boot, uptimeMillis, 0);
        }

        /** Returns the part of budget time that has surely passed. */
        public long certainMillis() {
            return budgetMillis - uncertainMillis;
        }
    }

    /**
     * All that is known of one budget, which replaces what earlier records said.
     *
     * @param spent triples of budget time, bytes and acts, oldest first
     * @param reservedBytes what may be spent besides, before the budget's next record is on disk
     */
    record Balance(
            String rule,
            @Nullable String tenant,
            long windowMillis,
            long[] spent,
            long reservedBytes,
            long reservedActs)
            implements Entry {}

    /** An act has a mark, until that budget time. A new segment repeats those in force. */
    record Marked(ActId act, Digest mark, long untilMillis) implements Entry {}

    /** A marked act had no effect. */
    record Unmarked(ActId act) implements Entry {}

    record Resolved(long wallMillis, Resolution resolution) implements Entry {}

    /** Restates the epochs, and the policy if there is one. */
    record StillInForce(Epochs epochs, @Nullable Digest policy) implements Entry {}

    /** Restates a revocation, with the record that put it in force unless that is no longer known. */
    record StillRevoked(Revocation revocation, @Nullable Revoked origin) implements Entry {
        public StillRevoked(Revocation revocation) {
            this(revocation, null);
        }
    }

    /** Restates an act that waits for review, whose referral's place was {@code index}. Any approval is repeated next. */
    record StillReferred(long index, Referred referral) implements Entry {}

    /** Restates an open act's first validation under an earlier epoch, whose place was {@code index}. */
    record StillValidated(
            long act, long index, long wallMillis, Epochs epochs, Durability durability, List<String> rules)
            implements Entry {}

    /** Restates an open act, with the {@code afterMillis} of its first consumption if it has had one. */
    record StillOpen(
            long act, Validated validation, @Nullable Long consumedAfterMillis) implements Entry {}
}
