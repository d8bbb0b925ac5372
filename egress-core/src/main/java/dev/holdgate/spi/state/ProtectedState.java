package dev.holdgate.spi.state;

import dev.holdgate.DiskHeadroom;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Outcome.InDoubt;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.authority.Epochs;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Epochs, revocations, budgets and the evidence log.
 *
 * <p>Any thread may call, even an interrupted one. Calls that record take effect in one total order, the log's, so a
 * consumption is wholly before or wholly after a change of epoch. A record is only sure to last after {@link #commit},
 * but is synced within 10 ms without one.
 *
 * <p>During a shortage, such as a full disk, calls that would let an act through throw {@link
 * java.io.UncheckedIOException}. Endings and revocations are still taken, and the state recovers by itself. A call that
 * runs out of memory leaves it consistent: end the act, or call the ending again.
 *
 * <p>{@link #validate} of a prepared request, {@link #evidence}, {@link #consume} and the endings never wait for a disk
 * or a database.
 *
 * <p>An act that has been validated is open until exactly one of {@link #released}, {@link #inDoubt}, {@link
 * #cutShort} and {@link #denied} ends it.
 */
public interface ProtectedState {
    /** Returns the lasting identity of the sink that this state belongs to. */
    UUID sinkId();

    /**
     * Records that the sink has started under a fresh identity.
     *
     * @param onFault told, from any thread, of a broken invariant, from which there is no recovery
     * @throws IllegalStateException if a run has already begun
     */
    void begin(UUID run, Consumer<Throwable> onFault);

    /** Returns the current epochs. It never blocks. */
    Epochs epochs();

    /** Refuses unless {@link #epochs} are known to be current, which shared state can fail to know. It never blocks. */
    default void requireCurrent() throws Refusal {}

    /** Revokes, in a new epoch. Once it has returned, no act that it covers is consumed. */
    Epochs revoke(Revocation revocation, Attribution attribution);

    /** Revokes in the name of this process's user. */
    default Epochs revoke(Revocation revocation) {
        return revoke(revocation, Attribution.ofThisUser());
    }

    /** Lifts a revocation, in a new epoch. */
    Epochs lift(Revocation revocation, Attribution attribution);

    /** Lifts in the name of this process's user. */
    default Epochs lift(Revocation revocation) {
        return lift(revocation, Attribution.ofThisUser());
    }

    /** Refuses an act that a revocation covers. It never blocks. */
    void requireNotRevoked(Descriptor act) throws Refusal;

    /** Records that an act waits for review under these rules. Its denial is then recorded whatever the rate. */
    void referred(Descriptor act, List<String> rules) throws Refusal;

    /** Records an approval, which lets nothing through by itself, and returns the epochs that it was given under. */
    Epochs approved(ReviewApproval approval);

    /**
     * Does the part of a validation that grows with an act's size or may wait, so that the ring need not. It records
     * nothing. Give the result to {@link #validate}, which otherwise does this itself.
     */
    default ValidationRequest prepare(ValidationRequest request) throws Refusal {
        return request;
    }

    /** Returns whether acts can be recorded now. It never blocks. */
    default boolean isReady() {
        return whyNotReady() == null;
    }

    /** Returns why acts cannot be recorded now, or null if they can. It never blocks. */
    default @Nullable String whyNotReady() {
        return null;
    }

    /** Returns the room that is left for evidence, or null if that is not on a disk. */
    default @Nullable DiskHeadroom diskHeadroom() {
        return null;
    }

    /**
     * Records a validation, and sets the act's size aside in its budgets. A stream is counted as an act of no bytes.
     *
     * <p>For an act that is open, the new evidence replaces the old, and must be consumed in its turn. The act keeps its
     * progress, its marks and what it has been charged, and is charged only in budgets that are new to it. One that was
     * ever consumed can end as any consumed act can. After a refusal it is open as before.
     *
     * @throws Refusal with nothing recorded, if the act is revoked or a duplicate, a budget is spent or the policy has
     *     been replaced. It is a {@link dev.holdgate.spi.state.Deferral} if the state must first ask elsewhere.
     */
    Evidence validate(ValidationRequest request) throws Refusal;

    /** Refuses unless each budget has room for one more act of this size. It sets nothing aside, and may wait. */
    default void requireRoom(List<Budget> budgets, long bytes) throws Refusal {}

    /** Returns an open act's latest evidence, unless that has been consumed. */
    @Nullable
    Evidence evidence(ActId act);

    /**
     * Records the consumption of an open act's authority.
     *
     * @return how many of the log's records must be synced before its effect, whatever its durability
     * @throws Refusal with nothing recorded, if the act's evidence is not under the current epochs
     * @throws IllegalStateException if the act has no {@link #evidence}
     */
    long consume(ActId act) throws Refusal;

    /** Returns once everything recorded so far is as durable as asked, and at least this many records are synced. */
    void commit(Durability durability, long syncedRecords);

    /** Returns what counts a consumed stream's chunks in its budgets. Ask again after each validation. */
    StreamMeter meter(ActId stream);

    /** Records all that a consumed stream has released so far. */
    void streamed(ActId stream, Progress progress);

    /** Records what content rules have found in a consumed act, just before its end. */
    void screened(ActId act, Matches matches);

    /** Records that a stream released what its last progress says, and was denied the rest. */
    void cutShort(ActId stream, Denied why);

    /** Records that a consumed act was delivered whole, and returns the way to its receipt. */
    Supplier<CompletableFuture<byte[]>> released(ActId act);

    /** Records that some or all of a consumed act may have left. It stays counted in its budgets. */
    void inDoubt(ActId act, InDoubt outcome);

    /** Records that nothing of an act left, whether or not it was open. Its budgets get their share back. */
    void denied(Descriptor act, Denied outcome);

    /** Records how an act in doubt ended, and returns once that is on disk. If it had no effect, its marks are cleared. */
    void resolve(Resolution resolution);

    /** Returns where an integration keeps what it must remember. */
    Store store();

    /** Returns what {@link dev.holdgate.spi.Gate#derivedKey} does. */
    byte[] derivedKey(String use) throws Refusal;
}
