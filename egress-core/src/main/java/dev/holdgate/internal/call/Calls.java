package dev.holdgate.internal.call;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Refusal;
import dev.holdgate.StreamCutException;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.json.Json;
import dev.holdgate.internal.destination.Routes;
import dev.holdgate.internal.engine.Engine;
import dev.holdgate.internal.engine.Operation;
import dev.holdgate.internal.stream.Streams;
import dev.holdgate.spi.Action;
import dev.holdgate.spi.AnswerStream;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.Gate;
import dev.holdgate.spi.Performed;
import dev.holdgate.spi.ped.PolicyDomain;
import dev.holdgate.spi.state.Store;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Brings calls into the engine. Any thread may call. */
public final class Calls implements Gate {
    static final ActId NO_ACT = new ActId(new UUID(0, 0), 1);

    private final Engine engine;
    private final Routes routes;
    private final PolicyDomain ped;
    private final Streams streams;

    /** Counts up from the far end, apart from regions and streams. */
    private final AtomicLong holders = new AtomicLong(Long.MIN_VALUE);

    public Calls(Engine engine, Routes routes, PolicyDomain ped, Streams streams) {
        this.streams = streams;
        this.ped = ped;
        this.engine = engine;
        this.routes = routes;
    }

    @Override
    public Performed perform(Action action, Intent intent) {
        Proposal proposal =
                new Proposal(action, requireNonNull(action.outline(), "outline"), requireNonNull(intent, "intent"));
        Outcome outcome = engine.hold(intent, proposal).releaseHere();
        return new Performed(outcome, proposal.operation == null ? null : proposal.operation.failure());
    }

    @Override
    public @Nullable Json termValue(String key, Call outline, Intent intent) throws Refusal {
        Endpoint endpoint = routes.resolve(intent.destination(), outline.type(), outline.address());
        Subject subject =
                new Subject(outline.consequence(), Custody.HOST, 0, null, outline.attributes(), outline.arguments());
        return ped.termValue(key, new Descriptor(NO_ACT, intent, endpoint, subject));
    }

    @Override
    public AnswerStream answer(
            Intent intent, AnswerStream.Request request, Consumer<? super AnswerStream.Piece> receiver)
            throws StreamCutException {
        return streams.answer(requireNonNull(intent, "intent"), request, requireNonNull(receiver, "receiver"));
    }

    @Override
    public Optional<Outcome.Denied> precheck(DType dtype, long @Nullable [] shape, Intent intent) {
        return new Precheck(dtype, shape, requireNonNull(intent, "intent")).run(engine, routes, ped);
    }

    @Override
    public Store store() {
        return ped.state().store();
    }

    @Override
    public byte[] derivedKey(String use) throws Refusal {
        return ped.state().derivedKey(requireNonNull(use, "use"));
    }

    @Override
    public boolean awaitListeners(Duration timeout) {
        return engine.watchers().awaitTold(timeout.toNanos());
    }

    private final class Proposal implements Engine.Proposal {
        private final Action action;
        private final Call outline;
        private final Intent intent;
        private @Nullable CallOperation operation;

        Proposal(Action action, Call outline, Intent intent) {
            this.action = action;
            this.outline = outline;
            this.intent = intent;
        }

        @Override
        public Operation hold(DigestKey key) throws Refusal {
            CallOperation held = new CallOperation(action, outline, holders.incrementAndGet(), key);
            operation = held;
            held.hold(routes, intent);
            return held;
        }

        @Override
        public Subject refused() {
            return operation == null ? outline.unmeasured() : operation.subject();
        }
    }

    @Override
    public boolean isPolicyStale() {
        return ped.policyProblem().isPresent();
    }
}
