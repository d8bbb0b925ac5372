package dev.holdgate.internal.stream;

import dev.holdgate.Custody;
import dev.holdgate.Intent;
import dev.holdgate.Refusal;
import dev.holdgate.StreamCutException;
import dev.holdgate.TextStream;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.data.StreamLimits;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.internal.destination.Route;
import dev.holdgate.internal.destination.Routes;
import dev.holdgate.internal.engine.Engine;
import dev.holdgate.internal.engine.FairShare;
import dev.holdgate.internal.engine.Operation;
import dev.holdgate.spi.AnswerStream;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Brings text streams into the engine. Any thread may call. */
public final class Streams {
    /** Streams last, so they may take only half of the places for acts. */
    static final int MAX_OPEN = 4096;

    private final Engine engine;
    private final Routes routes;
    private final StreamLimits limits;
    private final FairShare places = new FairShare(MAX_OPEN);

    /** Counts down, apart from the leases of regions. */
    private final AtomicLong holders = new AtomicLong();

    public Streams(Engine engine, Routes routes, StreamLimits limits) {
        this.engine = engine;
        this.routes = routes;
        this.limits = limits;
    }

    public TextStream open(Intent intent, @Nullable Receiver receiver) {
        return open(intent, Custody.HOST, Map.of(), receiver);
    }

    public AnswerStream answer(
            Intent intent, AnswerStream.Request request, Consumer<? super AnswerStream.Piece> receiver)
            throws StreamCutException {
        return new AnswerWriter(this, intent, request, receiver);
    }

    /** Opens a stream whose description has these attributes too. */
    public TextWriter open(Intent intent, Custody custody, Map<String, Value> more, @Nullable Receiver receiver) {
        Map<String, Value> attributes = new HashMap<>(more);
        attributes.put("format", new Value.Text("text"));
        attributes.put(Subject.STREAM_MILLIS, new Value.Whole(limits.lifetime().toMillis()));
        Proposal proposal = new Proposal(
                intent,
                new Subject(ConsequenceClass.DATA_EXPORT, custody, limits.maxBytes(), null, attributes),
                receiver);
        return TextWriter.start(engine.hold(intent, proposal), proposal.operation, receiver);
    }

    private final class Proposal implements Engine.Proposal {
        private final Intent intent;
        private final Subject unmeasured;
        private final @Nullable Receiver receiver;
        private @Nullable StreamOperation operation;

        Proposal(Intent intent, Subject unmeasured, @Nullable Receiver receiver) {
            this.intent = intent;
            this.unmeasured = unmeasured;
            this.receiver = receiver;
        }

        @Override
        public Operation hold(DigestKey key) throws Refusal {
            Route route = receiver == null ? routes.resolve(intent) : routes.resolve(intent.destination(), receiver);
            if (route.sealer() != null) {
                throw new Refusal(StreamDenials.SEALED);
            }
            FairShare.Ticket ticket = places.take(intent, StreamDenials.FULL);
            try {
                operation = new StreamOperation(holders.decrementAndGet(), key, route, unmeasured, ticket);
                return operation;
            } catch (OutOfMemoryError shortage) {
                ticket.giveBack();
                throw shortage;
            }
        }

        @Override
        public Subject refused() {
            return unmeasured;
        }
    }
}
