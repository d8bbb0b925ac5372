package dev.holdgate.fleet.internal.remote;

import dev.holdgate.internal.cbor.CborReader;
import dev.holdgate.internal.cbor.CborWriter;
import dev.holdgate.internal.cbor.MalformedCborException;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** Messages of CBOR items, each after its length and the protocol's version. One thread reads, and any may send. */
public final class Wire implements Closeable {
    static final int MAX_BYTES = 64 << 20;
    private static final int VERSION = 2;

    private final DataInputStream in;
    private final OutputStream out;
    private final Closeable socket;

    private Wire(InputStream in, OutputStream out, Closeable socket) {
        this.in = new DataInputStream(new BufferedInputStream(in));
        this.out = out;
        this.socket = socket;
    }

    static Wire over(SocketChannel channel) {
        return new Wire(Channels.newInputStream(channel), Channels.newOutputStream(channel), channel);
    }

    /** Each end must show a certificate. Closing goes to the plain socket, since TLS would wait for a write that is stuck. */
    static Wire secured(Socket plain, SSLSocket tls, Duration patience) throws IOException {
        SSLParameters parameters = tls.getSSLParameters();
        parameters.setProtocols(new String[] {"TLSv1.3"});
        parameters.setNeedClientAuth(true);
        parameters.setEndpointIdentificationAlgorithm(tls.getUseClientMode() ? "HTTPS" : "");
        tls.setSSLParameters(parameters);
        plain.setTcpNoDelay(true);
        plain.setKeepAlive(true);
        plain.setSoTimeout((int) patience.toMillis());
        tls.startHandshake();
        plain.setSoTimeout(0);
        return new Wire(tls.getInputStream(), tls.getOutputStream(), plain);
    }

    /** Starts a request, or the reply to the request with this number. */
    static CborWriter message(long number) {
        return new CborWriter().integer(VERSION).integer(number);
    }

    synchronized void send(CborWriter message) throws IOException {
        out.write(ByteBuffer.allocate(Integer.BYTES + message.size())
                .putInt(message.size())
                .put(message.buffer(), 0, message.size())
                .array());
    }

    /** Returns the next message, at its number. */
    CborReader receive() throws IOException, MalformedCborException {
        int length = in.readInt();
        if (length < 0 || length > MAX_BYTES) {
            throw new IOException("a message is longer than " + MAX_BYTES + " bytes");
        }
        CborReader message = new CborReader(in.readNBytes(length));
        long version = message.integer();
        if (version != VERSION) {
            throw new IOException("the other side speaks version " + version + " of the protocol, and this one version "
                    + VERSION + ": run the same release on the PED and its sinks");
        }
        return message;
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException _) {
            // It is of no more use either way.
        }
    }
}
