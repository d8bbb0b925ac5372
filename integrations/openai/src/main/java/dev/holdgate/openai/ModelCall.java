package dev.holdgate.openai;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serial;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpParser;
import org.eclipse.jetty.http.HttpVersion;
import org.jspecify.annotations.Nullable;

/** One request to a model server, whose answer's body it reads. One thread reads, and any may close. */
final class ModelCall extends InputStream {
    private static final String NOT_HTTP = "its answer is not HTTP";
    private static final int BUFFER_BYTES = 8192;
    private static final int MAX_HEAD_BYTES = 16 << 10;

    /** How much a server may send that adds nothing to its answer, such as comments or empty events. */
    private static final long MAX_IDLE_BYTES = 256 << 20;

    private static final ScheduledThreadPoolExecutor TIMER = timer();

    /** @param socket closing it ends any read or write at once */
    record Connection(InputStream in, OutputStream out, Closeable socket) {
        static Connection of(SocketChannel channel) {
            return new Connection(Channels.newInputStream(channel), Channels.newOutputStream(channel), channel);
        }
    }

    /** The connection was reset, as it is when a server closes it with the request unread. */
    static final class NotReadException extends IOException {
        @Serial
        private static final long serialVersionUID = 1;

        NotReadException(IOException cause) {
            super("it closed the connection", cause);
        }
    }

    private final Connection connection;
    private final Response response = new Response();
    private final HttpParser parser = new HttpParser(response, MAX_HEAD_BYTES);
    private final ByteBuffer received = ByteBuffer.allocate(BUFFER_BYTES).limit(0);
    private final Duration maxSilence;
    private final ScheduledFuture<?> watch;
    private volatile long progressNanos = System.nanoTime();
    private volatile boolean silent;
    private long idleBytes;
    private boolean atEnd;
    private Runnable beforeWait = () -> {};

    ModelCall(Connection connection, Duration maxSilence) {
        this.connection = connection;
        this.maxSilence = maxSilence;
        // Jetty would otherwise build a cache of headers for each connection.
        parser.setHeaderCacheSize(0);
        long periodNanos = maxSilence.toNanos() / 10;
        watch = TIMER.scheduleWithFixedDelay(this::closeIfSilent, periodNanos, periodNanos, TimeUnit.NANOSECONDS);
    }

    private static ScheduledThreadPoolExecutor timer() {
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(
                1, Thread.ofPlatform().name("holdgate-model-timer").daemon().factory());
        timer.setRemoveOnCancelPolicy(true);
        return timer;
    }

    /** Sends the request, and returns the answer's status. */
    int send(byte[] head, byte[] body) throws IOException {
        try {
            // One write, since some servers read only once.
            OutputStream out =
                    new BufferedOutputStream(connection.out(), Math.min(head.length + body.length, 64 << 10));
            out.write(head);
            out.write(body);
            out.flush();
            receive();
        } catch (SocketException e) {
            throw new NotReadException(e);
        }
        while (!response.headComplete) {
            parse();
        }
        return response.status;
    }

    boolean isEventStream() {
        return response.type.toLowerCase(Locale.ROOT).startsWith("text/event-stream");
    }

    /** Sets what to do each time that all which has arrived has been read. */
    void beforeWait(Runnable action) {
        beforeWait = action;
    }

    /** Notes that the answer has grown. */
    void progressed() {
        idleBytes = 0;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    /** Returns -1 only at the proper end of the body. */
    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        while (!response.content.hasRemaining() && length > 0) {
            if (response.complete) {
                return -1;
            }
            parse();
        }
        int count = Math.min(length, response.content.remaining());
        response.content.get(into, offset, count);
        return count;
    }

    private void parse() throws IOException {
        boolean paused = false;
        try {
            paused = parser.parseNext(received);
        } catch (AssertionError _) {
            // With assertions on, Jetty trips over one of its own while it reports some malformed answers.
            response.failure = NOT_HTTP;
        }
        if (response.failure != null) {
            throw new BadAnswerException(response.failure);
        }
        if (!paused && !received.hasRemaining()) {
            if (atEnd) {
                throw new BadAnswerException("it closed the connection before the end of its answer");
            }
            receive();
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // For a virtual thread it is no mere hint.
    private void receive() throws IOException {
        beforeWait.run();
        if (idleBytes == 0) {
            progressNanos = System.nanoTime();
        } else if (idleBytes > MAX_IDLE_BYTES) {
            throw new BadAnswerException("it sent " + (MAX_IDLE_BYTES >> 20) + " MiB with nothing in them");
        }
        int count;
        try {
            count = connection.in().read(received.array());
        } catch (IOException e) {
            throw silent ? new BadAnswerException("it sent nothing for " + maxSilence.toSeconds() + " seconds") : e;
        }
        received.position(0).limit(Math.max(0, count));
        idleBytes += received.remaining();
        if (count == BUFFER_BYTES) {
            // A virtual thread keeps its carrier until it waits, which it never does for a server that is faster than
            // it.
            Thread.yield();
        }
        if (count < 0) {
            atEnd = true;
            parser.atEOF();
        }
    }

    private void closeIfSilent() {
        if (System.nanoTime() - progressNanos > maxSilence.toNanos()) {
            silent = true;
            close();
        }
    }

    @Override
    public void close() {
        watch.cancel(false);
        try {
            connection.socket().close();
        } catch (IOException _) {
            // The descriptor is free whatever is reported.
        }
    }

    /** Returning true pauses the parser. */
    private static final class Response implements HttpParser.ResponseHandler {
        int status;
        String type = "";
        ByteBuffer content = ByteBuffer.allocate(0);
        boolean headComplete;
        boolean complete;

        @Nullable
        String failure;

        @Override
        public void startResponse(HttpVersion version, int given, String reason) {
            status = given;
        }

        @Override
        public void parsedHeader(HttpField field) {
            if (field.getHeader() == HttpHeader.CONTENT_TYPE) {
                type = field.getValue();
            }
        }

        @Override
        public boolean headerComplete() {
            headComplete = true;
            return true;
        }

        @Override
        public boolean content(ByteBuffer part) {
            content = part;
            return true;
        }

        @Override
        public boolean contentComplete() {
            return false;
        }

        @Override
        public boolean messageComplete() {
            complete = true;
            return true;
        }

        @Override
        public void earlyEOF() {
            failure = "it closed the connection before the end of its answer";
        }

        @Override
        public void badMessage(HttpException why) {
            failure = NOT_HTTP;
        }
    }
}
