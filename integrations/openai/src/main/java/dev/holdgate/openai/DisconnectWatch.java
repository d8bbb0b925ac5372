package dev.holdgate.openai;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CancellationException;
import org.eclipse.jetty.io.AbstractEndPoint;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;

/**
 * Notices a client that leaves while nothing is being written to it. Jetty does not read an HTTP/1.1 connection during a
 * response, so an answer that is not streamed would otherwise be generated to its end for nobody.
 */
final class DisconnectWatch implements Callback {
    private final AbstractEndPoint socket;
    private final Runnable onDisconnect;
    private boolean watching;
    private boolean stopped;

    DisconnectWatch(AbstractEndPoint socket, Runnable onDisconnect) {
        this.socket = socket;
        this.onDisconnect = onDisconnect;
    }

    synchronized void start() {
        if (!stopped) {
            watching = true;
            socket.tryFillInterested(this);
        }
    }

    /** Gives the reading side back to Jetty. Call it before the last write, after which the next request may come. */
    synchronized void stop() {
        stopped = true;
        if (watching) {
            watching = false;
            socket.getFillInterest().onFail(new CancellationException());
        }
    }

    /** The socket can be read. */
    @Override
    public void succeeded() {
        if (isAtEnd()) {
            onDisconnect.run();
        }
    }

    /** The socket was closed, or the watch was stopped. */
    @Override
    public void failed(Throwable cause) {
        synchronized (this) {
            if (stopped) {
                return;
            }
        }
        onDisconnect.run();
    }

    private synchronized boolean isAtEnd() {
        if (stopped) {
            return false;
        }
        try {
            ByteBuffer next = BufferUtil.allocate(1);
            int count = socket.fill(next);
            // Some clients end a body with a line break that they do not count.
            if (count == 0 || (count > 0 && (next.get(0) == '\r' || next.get(0) == '\n'))) {
                start();
            } else if (count > 0) {
                // The client is there, and has sent its next request early. Jetty gets the byte back.
                ((Connection.UpgradeTo) socket.getConnection()).onUpgradeTo(next);
            }
            return count < 0;
        } catch (IOException | RuntimeException e) {
            return true;
        }
    }
}
