package dev.holdgate.internal.sink;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.digest.Pieces;
import dev.holdgate.internal.outcome.Arrival;
import dev.holdgate.spi.backend.CopyPermit;
import dev.holdgate.spi.state.Durability;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Proof that the sink has consumed authority: good once, for one act and one target. Only the sink makes one, and every
 * copy and effect demands it. Using it out of turn is a broken invariant, and throws.
 *
 * <p>One thread at a time takes it through its stages, while another may {@link #stop} it. Its monitor orders the two,
 * so an act is denied only if no step of its effect was or will be let through.
 */
public final class Permit implements CopyPermit {
    private enum Stage {
        CONSUMED,
        COMMITTED,
        MEASURED,
        EFFECTING,
        ENDED
    }

    /** Gets the act new authority after a change of epoch, and has {@link Sink#renew} consume it. */
    public interface Renewal {
        void renew() throws Refusal;
    }

    private final Sink sink;
    private final Observation act;
    private final long deadlineNanos;
    private final Renewal renewal;

    /** Held while an interrupt is sent, which may run the host's code. Nothing that other acts need takes it. */
    private final Object interrupting = new Object();

    private volatile Verifier.Consumption consumption;

    private Stage stage = Stage.CONSUMED;
    private boolean copySpent;

    /** The node of each piece, once the sink has found that together they give the authorised measurement. */
    private @Nullable List<Measurement> nodes;

    private int checkedPieces;

    /** How many bytes have passed their check and are still to be sent. */
    private long verifiedBytes;

    private long deliveredBytes;
    private boolean stepOpen;
    private boolean anyStepDone;
    private @Nullable Arrival arrival;
    private volatile @Nullable Denied stopped;

    private @Nullable Thread inTarget;
    private boolean interrupted;

    final ContentCheck content = new ContentCheck(this);

    /** A stream's, from its opening on. */
    volatile @Nullable StreamProgress progress;

    /** Set once the release is recorded, so that it is recorded only once. */
    @Nullable
    Supplier<CompletableFuture<byte[]>> receipt;

    Permit(Sink sink, Observation act, Verifier.Consumption consumption, long deadlineNanos, Renewal renewal) {
        this.sink = sink;
        this.act = act;
        this.consumption = consumption;
        this.deadlineNanos = deadlineNanos;
        this.renewal = renewal;
    }

    public ActId id() {
        return act.descriptor.id();
    }

    public Payload payload() {
        return act.payload;
    }

    /** Tells whether this is a stream that was stopped between two chunks. */
    public boolean wasCutCleanly() {
        StreamProgress text = progress;
        return text != null && text.wasCutCleanly();
    }

    /** Returns when the delivery is overdue. New authority does not move it. */
    public long deadlineNanos() {
        return deadlineNanos;
    }

    @Override
    public synchronized Measurement expected(long holder) {
        require(stage == Stage.COMMITTED && holder == payload().holder());
        return authorised();
    }

    @Override
    public synchronized Measurement settle(long holder, List<Measurement> found) {
        Measurement authorised = expected(holder);
        List<Measurement> kept = List.copyOf(found);
        require(kept.size() == Pieces.count(descriptor().subject().bytes()));
        Measurement whole = Pieces.merge(payload().key(), kept);
        nodes = kept;
        stopUnlessEqual(whole, authorised);
        return whole;
    }

    @Override
    public synchronized void requireUnchanged(int piece, Measurement found) throws Refusal {
        require(stage == Stage.EFFECTING && copySpent && (nodes == null || piece <= checkedPieces));
        stopUnlessEqual(found, nodes == null ? authorised() : nodes.get(piece));
        requireNotStopped();
        // A piece that lies across two windows of ciphertext is staged twice, and counts once.
        if (nodes != null && piece == checkedPieces) {
            checkedPieces++;
            verifiedBytes += Pieces.sizeBytes(piece, descriptor().subject().bytes());
        }
    }

    @Override
    public boolean isSealed() {
        return payload().sealedFor() != null;
    }

    @Override
    public synchronized void spend(long holder) {
        require(!isSealed());
        spendSealed(holder);
    }

    @Override
    public synchronized void spendSealed(long holder) {
        require(stage == Stage.EFFECTING && !copySpent && holder == payload().holder());
        copySpent = true;
    }

    @Override
    public synchronized void stop(Denied why) {
        if (stopped == null) {
            stopped = why;
        }
    }

    /**
     * Refuses unless the act may go on now. After a change of epoch its old authority is void, so this first gets it new
     * authority, and commits that. A payload that is whole must pass the content rules of the authority that it then has.
     */
    public void requireCurrent() throws Refusal {
        requireNotStopped();
        while (!isCurrent()) {
            try {
                renewal.renew();
                sink.commit(consumption);
            } catch (Refusal | RuntimeException | OutOfMemoryError thrown) {
                stop(sink.denialFor(thrown));
            }
            requireNotStopped();
        }
        content.requirePassed(consumption.content());
    }

    /** Refuses if the permit is stopped or overdue, or the controller has latched shut or lost its lease. It never waits. */
    public void requireNotStopped() throws Refusal {
        Denied why = stopped;
        if (why != null) {
            throw new Refusal(why);
        }
        sink.requireRunning(this);
    }

    /** Returns how many matches each content rule has had, by name. */
    public Map<String, Long> matches() {
        return content.matches();
    }

    public synchronized long deliveredBytes() {
        return deliveredBytes;
    }

    /**
     * Interrupts a call into the target, and cannot reach whatever its thread does next. An interrupt closes a channel on
     * the thread that sends it, so call this on one that may block.
     */
    @SuppressWarnings("Interruption") // The only way out of a blocked write; detach() clears it.
    public void interrupt() {
        synchronized (interrupting) {
            Thread blocked;
            synchronized (this) {
                blocked = inTarget;
                interrupted |= blocked != null;
            }
            if (blocked != null) {
                blocked.interrupt();
            }
        }
    }

    boolean isCurrent() {
        return sink.isCurrent(this);
    }

    /** Also refuses an act that was revoked after its authority was issued. It never waits. */
    void requireNotRevoked() throws Refusal {
        requireNotStopped();
        if (!isCurrent()) {
            sink.requireNotRevoked(this);
        }
    }

    synchronized void attach() {
        inTarget = Thread.currentThread();
    }

    /** Returns whether the call into the target was interrupted. */
    boolean detach() {
        boolean clear;
        synchronized (this) {
            inTarget = null;
            clear = interrupted;
            interrupted = false;
        }
        if (clear) {
            synchronized (interrupting) {
                Thread.interrupted();
            }
        }
        return clear;
    }

    void renewed(Verifier.Consumption next) {
        consumption = next;
    }

    synchronized void committed() {
        advance(Stage.CONSUMED, Stage.COMMITTED);
    }

    /** Takes the second measurement. A payload that was settled from its nodes must still have each piece checked. */
    synchronized void measured(Measurement found) {
        advance(Stage.COMMITTED, Stage.MEASURED);
        stopUnlessEqual(found, authorised());
        verifiedBytes = nodes == null ? descriptor().subject().bytes() : 0;
    }

    private void stopUnlessEqual(Measurement found, Measurement expected) {
        if (!Verifier.isWithin(found, consumption.maxMantissaBits())) {
            stop(Check.PRECISION.denial);
        } else if (!found.equals(expected)) {
            stop(Check.UNCHANGED.denial);
        }
    }

    synchronized void begin() throws Refusal {
        requireNotStopped();
        advance(Stage.MEASURED, Stage.EFFECTING);
    }

    /** No byte goes out in the clear that has not passed its check. Ciphertext is made from checked pieces, and is longer. */
    synchronized void spendVerified(long bytes) {
        require(copySpent && (isSealed() || bytes <= verifiedBytes));
        verifiedBytes -= bytes;
    }

    /** A payload that gave less than it announced has not been released. */
    synchronized void requireSent(long bytes) {
        require(copySpent && deliveredBytes == bytes && (nodes == null || checkedPieces == nodes.size()));
    }

    /** Consumes a stream's next chunk, out of the size that its authority permits. */
    synchronized void consumeChunk(long bytes) throws Refusal {
        require(stage == Stage.EFFECTING && !stepOpen);
        Check.STREAM_SIZE.require(bytes <= verifiedBytes);
        verifiedBytes -= bytes;
    }

    /** Lets one step through. Until it is known to be done or not started, the act is in doubt. */
    synchronized void beginStep(long bytes) throws Refusal {
        require(stage == Stage.EFFECTING);
        if (stopped != null) {
            throw new Refusal(stopped);
        }
        stepOpen = true;
        deliveredBytes += bytes;
        inTarget = Thread.currentThread();
    }

    synchronized void stepDone() {
        stepOpen = false;
        anyStepDone = true;
    }

    synchronized void stepNotStarted(long bytes) {
        stepOpen = false;
        deliveredBytes -= bytes;
    }

    synchronized Arrival arrived(Arrival where) {
        require(stepOpen || anyStepDone);
        arrival = where;
        return where;
    }

    synchronized void end() {
        stage = Stage.ENDED;
    }

    synchronized Result result() {
        return new Result(arrival, stopped, stepOpen, anyStepDone);
    }

    Observation observation() {
        return act;
    }

    Descriptor descriptor() {
        return act.descriptor;
    }

    Verifier.Consumption consumption() {
        return consumption;
    }

    Durability durability() {
        return consumption.evidence().durability();
    }

    Measurement authorised() {
        return requireNonNull(descriptor().subject().measurement());
    }

    private void advance(Stage from, Stage to) {
        require(stage == from);
        stage = to;
    }

    private void require(boolean inTurn) {
        if (!inTurn) {
            throw new IllegalStateException("the permit of act " + id() + " was misused while " + stage);
        }
    }

    /** How far the effect got. Nobody knows what came of a step that is still open. */
    record Result(@Nullable Arrival arrival, @Nullable Denied stopped, boolean stepOpen, boolean anyStepDone) {}
}
