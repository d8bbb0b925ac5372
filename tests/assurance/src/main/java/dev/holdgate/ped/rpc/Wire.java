package dev.holdgate.ped.rpc;

import dev.holdgate.format.cbor.CborWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;

/** Lets the fuzzer send a request without a socket. */
public final class Wire {
    private Wire() {}

    /** Returns a writer for a request's arguments. */
    public static CborWriter start(String method) {
        return Message.start(1, method);
    }

    /** Receives a message, whose replies go to a stream. */
    public static Request receive(byte[] message, OutputStream replies) throws IOException {
        ByteBuffer framed = ByteBuffer.allocate(Integer.BYTES + message.length).putInt(message.length);
        Connection connection =
                new Connection(new ByteArrayInputStream(framed.put(message).array()), replies, replies);
        return new Request(connection.receive(Connection.MAX_BYTES), connection, Duration.ofMinutes(1));
    }
}
