package dev.holdgate.openai;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.eclipse.jetty.io.ManagedSelector;
import org.eclipse.jetty.io.SocketChannelEndPoint;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/** A connection that is closed if a request takes too long to arrive. Jetty's own timeout starts again at every byte. */
final class ClientSocket extends SocketChannelEndPoint {
    private final Scheduler scheduler;
    private final Duration timeout;
    private final Object lock = new Object();
    private Scheduler.@Nullable Task deadline;
    private boolean answering;

    ClientSocket(
            SocketChannel channel, ManagedSelector selector, SelectionKey key, Scheduler scheduler, Duration timeout) {
        super(channel, selector, key, scheduler);
        this.scheduler = scheduler;
        this.timeout = timeout;
    }

    @Override
    public int fill(ByteBuffer buffer) throws IOException {
        int count = super.fill(buffer);
        synchronized (lock) {
            if (count > 0 && deadline == null && !answering) {
                deadline = scheduler.schedule(this::close, timeout);
            }
        }
        return count;
    }

    void requestArrived() {
        stopClock(true);
    }

    /** The next byte starts the clock again. */
    void responseSent() {
        stopClock(false);
    }

    @Override
    public void onClose(@Nullable Throwable cause) {
        stopClock(true);
        super.onClose(cause);
    }

    private void stopClock(boolean nowAnswering) {
        synchronized (lock) {
            answering = nowAnswering;
            if (deadline != null) {
                deadline.cancel();
                deadline = null;
            }
        }
    }
}
