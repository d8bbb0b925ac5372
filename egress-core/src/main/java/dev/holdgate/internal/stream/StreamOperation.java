package dev.holdgate.internal.stream;

import static java.util.Objects.requireNonNull;

import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.digest.RunningDigest;
import dev.holdgate.internal.destination.Route;
import dev.holdgate.internal.engine.FairShare;
import dev.holdgate.internal.engine.Operation;
import dev.holdgate.internal.sink.Permit;
import dev.holdgate.internal.sink.Sink;
import dev.holdgate.internal.sink.Target;
import dev.holdgate.internal.sink.TextTransfer;
import dev.holdgate.internal.sink.Transfer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The opening of a text stream. Its size is the most that it may release, and its digest that of no text yet. */
final class StreamOperation implements Operation {
    private static final Measurer MEASURER = permits -> permits.stream()
            .map(permit -> measureNothing(permit.payload().key()))
            .toList();
    private static final CompletableFuture<?> MEASURED = CompletableFuture.completedFuture(true);

    private final long holder;
    private final DigestKey key;
    private final Route route;
    private final Subject subject;
    private final FairShare.Ticket ticket;
    private volatile @Nullable TextTransfer transfer;
    private volatile boolean open;

    StreamOperation(long holder, DigestKey key, Route route, Subject unmeasured, FairShare.Ticket ticket) {
        this.holder = holder;
        this.key = key;
        this.route = route;
        this.subject = new Subject(
                unmeasured.consequence(),
                unmeasured.custody(),
                unmeasured.bytes(),
                measureNothing(key),
                unmeasured.attributes());
        this.ticket = ticket;
    }

    private static Measurement measureNothing(DigestKey key) {
        return new Measurement(new RunningDigest(key).digest(), Measurement.NO_PRECISION);
    }

    /** Returns the way for its text, once the sink has opened that or failed to. */
    @Nullable
    TextTransfer opened() {
        return open ? transfer : null;
    }

    /** Returns how a stream that is in doubt ended. It may be stuck in its opening. */
    TextTransfer.Cut cut() {
        return requireNonNull(transfer).cut();
    }

    @Override
    public void deliver(Sink sink, Permit permit, Runnable onEnd) {
        TextTransfer text = sink.stream(permit, onEnd);
        transfer = text;
        text.open();
        open = true;
    }

    @Override
    public void read(Permit permit, Transfer unused) {
        throw new IllegalStateException("a stream's text comes from its writer");
    }

    @Override
    public void onStop(Executor workers) {
        TextTransfer text = transfer;
        if (text != null) {
            text.endStopped(workers);
        }
    }

    @Override
    public void recordProgress() {
        TextTransfer text = transfer;
        if (text != null) {
            text.recordProgress();
        }
    }

    @Override
    public boolean isOpenEnded() {
        return true;
    }

    @Override
    public long holder() {
        return holder;
    }

    @Override
    public DigestKey key() {
        return key;
    }

    @Override
    public CompletableFuture<?> measured() {
        return MEASURED;
    }

    @Override
    public Subject subject() {
        return subject;
    }

    @Override
    public Subject describe() {
        return subject;
    }

    @Override
    public Target target() {
        return route.outlet();
    }

    @Override
    public Endpoint endpoint() {
        return route.endpoint();
    }

    /** Opening writes nothing, so the writer can always do it. */
    @Override
    public Access access() {
        Access access = route.outlet().access();
        return access == Access.SERIAL_ON_WORKER ? Access.SERIAL : access;
    }

    @Override
    public Object turn() {
        return route.outlet().turn();
    }

    @Override
    public Measurer measurer() {
        return MEASURER;
    }

    @Override
    public void close() {
        ticket.giveBack();
    }
}
