package dev.holdgate.internal.call;

import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Destination;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.internal.destination.Routes;
import dev.holdgate.internal.engine.Engine;
import dev.holdgate.internal.engine.Operation;
import dev.holdgate.spi.ped.PolicyDomain;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Judges a tensor that a model has yet to make, by what is known of it. */
final class Precheck {
    private final Subject subject;
    private final Intent intent;

    Precheck(DType dtype, long @Nullable [] shape, Intent intent) {
        this.intent = intent;
        long bytes = shape == null ? 0 : Arrays.stream(shape).reduce(dtype.bits(), Math::multiplyExact) / Byte.SIZE;
        Value known = shape == null
                ? Value.UNKNOWN
                : new Value.Wholes(Arrays.stream(shape).boxed().toList());
        subject = new Subject(
                ConsequenceClass.ACCELERATOR_EGRESS,
                Custody.HOST,
                bytes,
                null,
                Map.of(
                        "dtype",
                        new Value.Text(dtype.name()),
                        "shape",
                        known,
                        "tensor",
                        Value.UNKNOWN,
                        "format",
                        Value.UNKNOWN));
    }

    Optional<Outcome.Denied> run(Engine engine, Routes routes, PolicyDomain ped) {
        try {
            engine.requireOpen();
            Endpoint endpoint = routes.resolve(intent.into(Destination.buffer(ByteBuffer.allocate(0))))
                    .endpoint();
            Descriptor outline = new Descriptor(Calls.NO_ACT, intent, endpoint, subject);
            ped.state().requireNotRevoked(outline);
            ped.precheck(outline);
            return Optional.empty();
        } catch (Refusal refusal) {
            return Optional.of(
                    (Outcome.Denied) engine.hold(intent, refusing(refusal)).join());
        } catch (UncheckedIOException shortage) {
            // The tensor's own act reports this, if it lasts.
            return Optional.empty();
        }
    }

    private Engine.Proposal refusing(Refusal why) {
        return new Engine.Proposal() {
            @Override
            public Operation hold(DigestKey key) throws Refusal {
                throw why;
            }

            @Override
            public Subject refused() {
                return subject;
            }
        };
    }
}
