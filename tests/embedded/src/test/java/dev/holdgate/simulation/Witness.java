package dev.holdgate.simulation;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.format.act.ActId;
import dev.holdgate.internal.destination.Outlet;
import dev.holdgate.internal.engine.Operation;
import dev.holdgate.internal.outcome.Arrival;
import dev.holdgate.internal.sink.Output;
import dev.holdgate.spi.Effect;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.state.Durability;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;

/** A destination that is the host's code, and that reports each tensor and each chunk of text as it arrives. */
record Witness(String name, Operation.Access access, Checker checker, HostCode code, Function<String, Request> acts)
        implements Outlet {
    @Override
    public String type() {
        return Declaration.CHANNEL;
    }

    @Override
    public String identify() {
        return name;
    }

    @Override
    public Output open(ActId id, long sizeBytes, String suffix, Durability durability) {
        Request act = acts.apply(id.toString());
        code.mayThrow(act);
        return new Output() {
            @Override
            public Effect write(MemorySegment bytes) {
                boolean text = act.kind == Request.Kind.STREAM;
                checker.require(
                        text || (bytes.get(JAVA_LONG_UNALIGNED, 0) == act.serial && bytes.byteSize() == act.bytes),
                        "bytes that are not the act's",
                        act);
                code.arrive(act, name, bytes.byteSize(), text ? new String(bytes.toArray(JAVA_BYTE), UTF_8) : "");
                return Effect.DONE;
            }

            @Override
            public Arrival finish() {
                code.mayThrow(act);
                return new Arrival.At(0);
            }

            @Override
            public void cutShort(Denied why) {
                if (access != Operation.Access.MEMORY) {
                    code.mayBlock(act);
                }
                code.harmless().run();
            }

            @Override
            public void close() {
                code.harmless().run();
            }
        };
    }
}
