package dev.holdgate.internal.call;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Intent;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.json.Json;
import dev.holdgate.internal.destination.Routes;
import dev.holdgate.internal.engine.Operation;
import dev.holdgate.internal.outcome.Arrival;
import dev.holdgate.internal.sink.Output;
import dev.holdgate.internal.sink.Permit;
import dev.holdgate.internal.sink.Sink;
import dev.holdgate.internal.sink.Target;
import dev.holdgate.internal.sink.Transfer;
import dev.holdgate.spi.Action;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.Effect;
import dev.holdgate.spi.ResultScreen;
import dev.holdgate.spi.state.Durability;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An {@link Action} on its way through the PED and the sink. It is its own target, since only the action can say who
 * that is. Only the thread that performs it touches the action.
 */
final class CallOperation implements Operation, Target {
    private static final Measurer MEASURER = permits -> permits.stream()
            .map(permit -> ((CallOperation) permit.payload()).measureAgain(permit))
            .toList();
    private static final CompletableFuture<?> MEASURED = CompletableFuture.completedFuture(true);

    private final Action action;
    private final long holder;
    private final DigestKey key;

    /** The call as it was first seen, which is what the PED decides. */
    private volatile Subject subject;

    private volatile @Nullable Endpoint endpoint;

    /** The call as it was last seen, and its description. */
    private Call latest;

    private @Nullable Subject described;
    private @Nullable Permit permit;
    private @Nullable Throwable failure;

    CallOperation(Action action, Call outline, long holder, DigestKey key) {
        this.action = action;
        this.holder = holder;
        this.key = key;
        this.latest = outline;
        this.subject = outline.unmeasured();
    }

    /** Looks at the action for the first time, and finds its destination. */
    void hold(Routes routes, Intent intent) throws Refusal {
        subject = describe();
        endpoint = routes.resolve(intent.destination(), latest.type(), latest.address());
    }

    @Override
    public Subject describe() throws Refusal {
        try {
            Call call = action.observe();
            if (described == null || !call.equals(latest)) {
                described = call.measure(key);
                latest = call;
            }
            return described;
        } catch (Throwable thrown) {
            throw new Refusal(Sink.destinationFailed(withoutPayload("reading the pending operation", thrown)));
        }
    }

    /** Keeps what the action threw for its caller, and returns what the log may be told. */
    private Throwable withoutPayload(String step, Throwable thrown) {
        if (thrown instanceof Refusal) {
            return thrown;
        }
        failure = thrown;
        return new IOException(step + " threw " + thrown.getClass().getName());
    }

    /** Returns what the action threw, if that is what ended it. */
    @Nullable
    Throwable failure() {
        return failure;
    }

    @Override
    public String identify() {
        return latest.address();
    }

    private Measurement measureAgain(Permit consumed) {
        Call before = latest;
        try {
            var _ = describe();
            if (!latest.equals(before)) {
                consumed.stop(Sink.changed());
            }
        } catch (Refusal refusal) {
            consumed.stop(refusal.denied());
        }
        return requireNonNull(requireNonNull(described).measurement());
    }

    @Override
    public Json readable() throws Refusal {
        try {
            return action.readable(latest);
        } catch (Throwable thrown) {
            throw new Refusal(Sink.destinationFailed(withoutPayload("reading the arguments", thrown)));
        }
    }

    @Override
    public void screenAnswer(ResultScreen screen) throws Refusal {
        try {
            action.screenResult(screen);
        } catch (Throwable thrown) {
            throw new Refusal(Sink.destinationFailed(withoutPayload("preparing for the result", thrown)));
        }
    }

    @Override
    public void read(Permit given, Transfer transfer) throws Refusal {
        permit = given;
        given.spend(holder);
        transfer.accept(MemorySegment.ofArray(latest.arguments().utf8()), latest.sizeBytes());
    }

    @Override
    public Output open(ActId act, long sizeBytes, String suffix, Durability durability) {
        return new CallOutput();
    }

    private final class CallOutput implements Output {
        /** The action gets the arguments as the call that they were read from, which cannot change. */
        @Override
        public Effect write(MemorySegment arguments) {
            Effect effect;
            try {
                effect = requireNonNull(action.effect(latest, requireNonNull(permit)::requireCurrent));
            } catch (Throwable thrown) {
                effect = new Effect.Unknown(thrown);
            }
            return switch (effect) {
                case Effect.Done _ -> effect;
                case Effect.NotStarted(Throwable cause) ->
                    new Effect.NotStarted(withoutPayload("the operation", cause));
                case Effect.Unknown(Throwable cause) -> new Effect.Unknown(withoutPayload("the operation", cause));
            };
        }

        @Override
        public Arrival finish() {
            return new Arrival.Done();
        }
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
    public Target target() {
        return this;
    }

    @Override
    public Endpoint endpoint() {
        return requireNonNull(endpoint);
    }

    @Override
    public Access access() {
        return Access.CONCURRENT;
    }

    @Override
    public Measurer measurer() {
        return MEASURER;
    }

    @Override
    public void close() {}
}
