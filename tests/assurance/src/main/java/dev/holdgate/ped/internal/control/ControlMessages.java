package dev.holdgate.ped.internal.control;

import static dev.holdgate.assurance.fuzz.Format.require;

import dev.holdgate.assurance.fuzz.Format;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.rpc.Wire;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** What goes over an owner's socket. Either end reports a value that is out of range as it does a malformed one. */
public enum ControlMessages implements Format {
    REQUEST,
    STATUS,
    SHADOW_REPORT,
    PROBLEMS;

    @Override
    public boolean read(byte[] input) throws MalformedCborException {
        if (this == REQUEST) {
            return request(input);
        }
        byte[] written;
        try {
            written = rewritten(input);
        } catch (MalformedCborException | IllegalArgumentException _) {
            return false;
        }
        require(Arrays.equals(rewritten(written), written));
        return true;
    }

    /** A request either reaches the owner once and is answered, or does neither. */
    private static boolean request(byte[] input) {
        AtomicInteger calls = new AtomicInteger();
        Owner owner = (Owner)
                Proxy.newProxyInstance(Owner.class.getClassLoader(), new Class<?>[] {Owner.class}, (_, _, _) -> {
                    calls.incrementAndGet();
                    throw new IllegalArgumentException("this owner does nothing");
                });
        ByteArrayOutputStream replies = new ByteArrayOutputStream();
        try {
            Protocol.answer(Wire.receive(input, replies), owner);
        } catch (IOException | MalformedCborException | IllegalArgumentException _) {
            require(calls.get() == 0 && replies.size() == 0);
            return false;
        }
        require(calls.get() == 1 && replies.size() > 0);
        return true;
    }

    private byte[] rewritten(byte[] reply) throws MalformedCborException {
        CborReader in = new CborReader(reply);
        CborWriter out = new CborWriter();
        switch (this) {
            case STATUS -> StatusProtocol.write(out, StatusProtocol.read(in));
            case SHADOW_REPORT -> PolicyProtocol.write(out, PolicyProtocol.shadowReport(in));
            default -> PolicyProtocol.write(out, PolicyProtocol.invalid(in));
        }
        in.end();
        return out.toBytes();
    }

    @Override
    public List<byte[]> seeds() {
        String act = new ActId(new UUID(1, 2), 3).toString();
        CborWriter out = new CborWriter();
        Stream<CborWriter> messages = switch (this) {
            case REQUEST ->
                Stream.of(
                        Wire.start(Protocol.REVOKE)
                                .array(2)
                                .text("PAYEE")
                                .text("Ann")
                                .text("bo")
                                .text("why"),
                        Wire.start(Protocol.LIFT)
                                .array(2)
                                .text("ACT")
                                .text(act)
                                .text("bo")
                                .text(""),
                        Wire.start(Protocol.RESOLVE).text(act).integer(1).text("bo"),
                        Wire.start(PolicyProtocol.START_SHADOW).text("/next.yaml"),
                        Wire.start(ReviewProtocol.APPROVE)
                                .text(act)
                                .text("bo")
                                .integer(9)
                                .integer(2)
                                .undefined(),
                        Wire.start(ReviewProtocol.DENY).text(act).text("bo").text("why"),
                        Wire.start(ReviewProtocol.SHOW).text(act),
                        Wire.start(StatusProtocol.STATUS));
            case STATUS -> {
                out.text("why")
                        .text("/policy.yaml")
                        .text("digest")
                        .integer(1)
                        .integer(2)
                        .text("EDITED")
                        .text("waits");
                out.integer(1).integer(2).integer(3).integer(4).integer(5);
                out.array(1)
                        .text("rule")
                        .text("TENANT")
                        .text("acme")
                        .text("bytes")
                        .integer(1)
                        .integer(2)
                        .integer(3);
                yield Stream.of(out.integer(1).integer(0).undefined().text("/checkpoint"));
            }
            case SHADOW_REPORT -> {
                out.text("/next.yaml").integer(3).integer(2).integer(1).array(1);
                yield Stream.of(out.array(5)
                        .text("allow")
                        .text("deny")
                        .integer(1)
                        .text(act)
                        .text("to"));
            }
            case PROBLEMS ->
                Stream.of(out.array(1)
                        .array(4)
                        .text("/policy.yaml")
                        .integer(1)
                        .integer(2)
                        .text("why"));
        };
        return messages.map(CborWriter::toBytes).toList();
    }
}
