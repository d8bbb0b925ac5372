package dev.holdgate.internal.sink;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Outcome.InDoubt;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.authority.Trust;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.internal.outcome.Delivered;
import dev.holdgate.platform.Clock;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.ProtectedState;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The only way for a byte to leave: {@link #observe}, {@link #consume}, {@link #commit}, {@link #measure}, {@link #move}
 * and {@link #conclude}, in that order, which the {@link Permit} enforces.
 *
 * <p>Only the ring consumes and renews, and neither waits. The rest runs on whichever thread has the act.
 */
public final class Sink {
    private final Verifier verifier;
    private final ProtectedState state;
    private final Latch latch;
    private final Clock clock;
    private final long deliveryNanos;

    public Sink(Trust trust, UUID run, ProtectedState state, Latch latch, Clock clock, long deliveryNanos) {
        this.verifier = new Verifier(trust, run, state, clock);
        this.state = state;
        this.latch = latch;
        this.clock = clock;
        this.deliveryNanos = deliveryNanos;
    }

    /**
     * Asks the payload what it is and the target who it is.
     *
     * @param routed the destination as the policy declares it, which gives its type and jurisdiction
     */
    public Observation observe(ActId id, Intent intent, Endpoint routed, Payload payload, Target target)
            throws Refusal {
        Subject subject = payload.describe();
        Endpoint found = new Endpoint(routed.type(), identify(target, payload.sealedFor()), routed.jurisdiction());
        return new Observation(new Descriptor(id, intent, found, subject), payload, target);
    }

    /** Asks a target who it is. The key that an output is sealed for counts as part of that. */
    public static String identify(Target target, @Nullable String sealedFor) throws Refusal {
        try {
            return Endpoint.identity(target.identify(), sealedFor);
        } catch (Throwable thrown) {
            throw new Refusal(destinationFailed(thrown));
        }
    }

    /**
     * Checks authority against what the sink has observed, and spends it.
     *
     * @param content the rules that the authority must name, and that the act's text will pass
     */
    public Permit consume(Observation act, byte[] authority, ContentRules content, Permit.Renewal renewal)
            throws Refusal {
        latch.requireOpen();
        Freshness.require(act.descriptor.intent().circumstances(), clock);
        long lifetimeNanos =
                act.descriptor.subject().attributes().get(Subject.STREAM_MILLIS) instanceof Value.Whole(long millis)
                        ? TimeUnit.MILLISECONDS.toNanos(millis)
                        : deliveryNanos;
        return new Permit(
                this,
                act,
                verifier.consume(act.descriptor, act.payload.holder(), content, authority),
                clock.nanos() + lifetimeNanos,
                renewal);
    }

    /**
     * Checks and spends new authority for an act that is under way, in place of authority from an earlier epoch. An attestation
     * or a delegation had to be fresh when the act began, and is not asked to outlast it.
     */
    public void renew(Permit permit, byte[] authority, ContentRules content) throws Refusal {
        permit.requireNotStopped();
        permit.renewed(verifier.consume(permit.descriptor(), permit.payload().holder(), content, authority));
    }

    /** Makes a batch's evidence and consumption durable, in one write. */
    public void commit(List<Permit> permits) {
        Durability durability = Durability.PROCESS;
        long syncedRecords = 0;
        for (Permit permit : permits) {
            durability = durability.strongest(permit.durability());
            syncedRecords = Math.max(syncedRecords, permit.consumption().syncedRecords());
        }
        state.commit(durability, syncedRecords);
        permits.forEach(Permit::committed);
    }

    void commit(Verifier.Consumption renewed) {
        state.commit(renewed.evidence().durability(), renewed.syncedRecords());
    }

    /** Measures payloads that share a measurer, and stops every permit whose payload has changed. */
    public void measure(List<Permit> permits) {
        List<Measurement> found = permits.getFirst().payload().measurer().measure(permits);
        for (int i = 0; i < permits.size(); i++) {
            permits.get(i).measured(found.get(i));
        }
    }

    /** Copies a payload to its target, unless its permit has been stopped. What happened is kept in the permit. */
    public void move(Permit permit) {
        Transfer transfer = new Transfer(permit, permit.observation().target);
        try {
            permit.begin();
            permit.payload().read(permit, transfer);
            transfer.finish();
        } catch (IOException failure) {
            permit.stop(destinationFailed(failure));
        } catch (Throwable thrown) {
            permit.stop(latch.denialFor(thrown));
        } finally {
            transfer.close();
            permit.end();
        }
    }

    /**
     * Takes the place of {@link #move} for text that is still to come.
     *
     * @param onEnd run once, when no more of it can leave
     */
    public TextTransfer stream(Permit permit, Runnable onEnd) {
        return new TextTransfer(state, latch, permit, onEnd);
    }

    /**
     * Records and returns the outcome of an act that has arrived or been stopped, even if its delivery is stuck. Call it
     * again only if it ran out of memory.
     */
    public Outcome conclude(Permit permit) {
        Permit.Result result = permit.result();
        if (permit.receipt == null) {
            record(() -> permit.content.record(state));
        }
        StreamProgress text = permit.progress;
        if (text != null) {
            record(() -> text.seal(result.arrival() != null));
        }
        if (result.arrival() != null) {
            Digest content = text == null
                    ? permit.authorised().digest()
                    : text.progress().digest();
            return new Delivered(
                    permit.descriptor(),
                    result.arrival(),
                    content,
                    permit.payload().key(),
                    receipt(permit));
        }
        String id = permit.id().toString();
        Denied why =
                requireNonNull(result.stopped(), "an act ended in mid-delivery").withId(id);
        if (text != null) {
            text.cut(why, result.stepOpen());
        }
        if (!result.stepOpen() && !result.anyStepDone()) {
            return deny(permit.descriptor(), why);
        }
        InDoubt inDoubt = new InDoubt(id, why.reason());
        if (text != null && !result.stepOpen()) {
            record(() -> state.cutShort(permit.id(), why));
        } else {
            record(() -> state.inDoubt(permit.id(), inDoubt));
        }
        return inDoubt;
    }

    /** Records that nothing of an act left. Any thread may call. */
    public Denied deny(Descriptor act, Denied why) {
        record(() -> state.denied(act, why));
        return why;
    }

    /** An ending stands whether or not it can be recorded. */
    private void record(Runnable write) {
        try {
            write.run();
        } catch (RuntimeException failure) {
            var _ = latch.denialFor(failure);
        }
    }

    /** The bytes have left whether or not that can be recorded, so a failure here spoils only the receipt. */
    private Supplier<CompletableFuture<byte[]>> receipt(Permit permit) {
        if (permit.receipt == null) {
            try {
                permit.receipt = state.released(permit.id());
            } catch (RuntimeException failure) {
                var _ = latch.denialFor(failure);
                permit.receipt = () -> CompletableFuture.failedFuture(failure);
            }
        }
        return permit.receipt;
    }

    Denied denialFor(Throwable thrown) {
        return latch.denialFor(thrown);
    }

    boolean isCurrent(Permit permit) {
        return state.epochs().equals(permit.consumption().evidence().epochs());
    }

    void requireNotRevoked(Permit permit) throws Refusal {
        state.requireNotRevoked(permit.descriptor());
    }

    void requireRunning(Permit permit) throws Refusal {
        latch.requireOpen();
        state.requireCurrent();
        if (clock.nanos() - permit.deadlineNanos() >= 0) {
            throw new Refusal(overdue(permit));
        }
    }

    /** Returns why a delivery is stopped at its deadline. */
    public static Denied overdue(Permit permit) {
        return (permit.descriptor().subject().isStream() ? Check.STREAM_IN_TIME : Check.IN_TIME).denial;
    }

    /** Returns the denial of an act that was allowed, and expired before its destination was ready. */
    public static Denied expired() {
        return Check.UNEXPIRED.denial;
    }

    /** Returns the denial of held bytes that no longer measure what they did. */
    public static Denied altered() {
        return Check.UNCHANGED.denial;
    }

    /** Returns the denial of a payload that is no longer what was consumed. */
    public static Denied changed() {
        return Check.SAME_ACT.denial;
    }

    /** Returns the denial for what a target threw. It may have seen the payload, so most failures give only their type. */
    public static Denied destinationFailed(Throwable thrown) {
        return thrown instanceof Refusal refusal
                ? refusal.denied()
                : new Denied(
                        Code.FAIL_CLOSED,
                        "destination:io",
                        "the destination failed: "
                                + (thrown instanceof IOException
                                        ? thrown
                                        : thrown.getClass().getName()),
                        "Mend the destination, then hold the output again.");
    }
}
