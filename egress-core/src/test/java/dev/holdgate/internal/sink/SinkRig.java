package dev.holdgate.internal.sink;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.authority.RunKey;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.internal.engine.Operation;
import dev.holdgate.spi.ped.Candidate;
import dev.holdgate.spi.ped.Issuer;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Evidence;
import dev.holdgate.spi.state.Matches;
import dev.holdgate.spi.state.StreamMeter;
import dev.holdgate.spi.state.ValidationRequest;
import dev.holdgate.testing.MemoryState;
import dev.holdgate.testing.SteppedPlatform;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A sink with no engine. The test plays the PED, which may be wrong or lying. */
abstract class SinkRig {
    static final Duration LIFE = Duration.ofSeconds(10);

    final SteppedPlatform time = new SteppedPlatform();
    final MemoryState state = new MemoryState() {
        @Override
        public void requireCurrent() throws Refusal {
            if (leaseLost) {
                throw new Refusal(Code.FAIL_CLOSED, "test:lease", "the lease is lost", "Wait.");
            }
        }

        @Override
        public StreamMeter meter(ActId stream) {
            return meter;
        }

        @Override
        public synchronized void commit(Durability durability, long syncedRecords) {
            super.commit(durability, syncedRecords);
            mustBeSynced = syncedRecords;
        }

        @Override
        public synchronized long consume(ActId act) throws Refusal {
            return super.consume(act) + act.sequence();
        }

        @Override
        public synchronized void screened(ActId act, Matches matches) {
            screened.add(matches);
        }
    };
    final RunKey key = new RunKey(time.platform.random());
    final Issuer issuer = new Issuer(state.sinkId(), key);
    final Latch latch = new Latch(time);
    final Sink sink = new Sink(key, key.run(), state, latch, time, LIFE.toNanos());
    boolean leaseLost;
    long mustBeSynced;
    final List<Matches> screened = new ArrayList<>();
    StreamMeter meter = StreamMeter.NONE;
    ContentRules content = ContentRules.NONE;

    /** A meter of bytes alone. */
    interface ChunkMeter extends StreamMeter {
        void take(long bytes) throws Refusal;

        @Override
        default void take(long bytes, long tokens) throws Refusal {
            take(bytes);
        }

        @Override
        default long takeTokens(long most) {
            return most;
        }

        @Override
        default void returnTokens(long count) {}
    }

    record Act(ActId id, Intent intent, Operation operation, Endpoint endpoint, long deadlineNanos) {
        Descriptor describe() {
            return new Descriptor(id, intent, endpoint, operation.subject());
        }

        Candidate candidate() {
            return new Candidate(describe(), operation.holder(), deadlineNanos);
        }
    }

    Act act(long sequence, Intent intent, Operation what, Endpoint where) {
        return new Act(new ActId(key.run(), sequence), intent, what, where, time.nanos() + LIFE.toNanos());
    }

    Evidence validate(Act subject, Durability durability) throws Refusal {
        return state.validate(new ValidationRequest(
                subject.describe(), state.epochs().policy(), List.of("r"), durability, List.of()));
    }

    byte[] authorise(Act subject) throws Refusal {
        return issuer.issue(subject.candidate(), validate(subject, Durability.PROCESS), 7, content);
    }

    /** After a change of epoch, the act is allowed again unless it is revoked. */
    Permit consume(Act subject, byte[] authority) throws Refusal {
        Operation operation = subject.operation();
        Permit[] permit = new Permit[1];
        permit[0] = sink.consume(
                sink.observe(subject.id(), subject.intent(), subject.endpoint(), operation, operation.target()),
                authority,
                content,
                () -> sink.renew(permit[0], authorise(subject), content));
        return permit[0];
    }

    Outcome finish(Permit permit) {
        sink.commit(List.of(permit));
        sink.measure(List.of(permit));
        sink.move(permit);
        return sink.conclude(permit);
    }
}
