package dev.holdgate.chat;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.StreamCutException;
import dev.holdgate.TextStream;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.spi.Gate;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Flow;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * One channel of a model's text, such as its answer or its thinking. It is a stream of its own, opened by its first
 * text. Every method that gives text throws {@link NotReleasedException} once the stream is denied.
 *
 * <p>One thread at a time writes. Any thread may close.
 */
public final class ScreenedText implements AutoCloseable {
    private final Egress egress;
    private final Intent intent;
    private final Place place;

    // What was written may be held back or redacted, so only its checksum and length are kept here.
    private final Checksum written = new CRC32C();
    private int writtenChars;

    private final StringBuilder released = new StringBuilder();
    private @Nullable TextStream stream;
    private boolean closed;

    public ScreenedText(Egress egress, Intent intent, Place place) {
        this.place = place;
        this.egress = egress;
        this.intent = intent;
    }

    /** Returns what the policy lets through of a whole text. */
    public static String whole(Egress egress, Intent intent, Place place, String text) {
        try (ScreenedText passage = new ScreenedText(egress, intent, place)) {
            return passage.write(text) + passage.finish();
        }
    }

    /** Tells whether a provider's metadata under this key is a signature, which it wants back with the next request. */
    public static boolean isSignature(String key) {
        return key.toLowerCase(Locale.ROOT).contains("signature");
    }

    /** Adds a piece, and returns whatever that releases. */
    public String write(String piece) {
        update(written, piece, piece.length());
        writtenChars += piece.length();
        return piece.isEmpty() ? "" : releasedBy(open -> open.write(piece));
    }

    /** Returns what a text has beyond all that has been written, if its start has the same checksum. */
    public Optional<String> beyond(String text) {
        if (text.length() < writtenChars) {
            return Optional.empty();
        }
        Checksum start = new CRC32C();
        update(start, text, writtenChars);
        return start.getValue() == written.getValue() ? Optional.of(text.substring(writtenChars)) : Optional.empty();
    }

    private static void update(Checksum sum, String text, int chars) {
        for (int i = 0; i < chars; i++) {
            sum.update(text.charAt(i) >>> Byte.SIZE);
            sum.update(text.charAt(i));
        }
    }

    /** Ends the text cleanly, and returns what had been held back. */
    public String finish() {
        return writtenChars == 0 ? "" : releasedBy(TextStream::finish);
    }

    /** Returns what the policy lets through of another whole text from the same place. */
    public String apart(String text) {
        return whole(egress, intent, place, text);
    }

    /** Returns all that has been released. */
    public String released() {
        return released.toString();
    }

    private String releasedBy(Step step) {
        int from = released.length();
        try {
            step.on(open());
        } catch (StreamCutException cut) {
            throw new NotReleasedException(cut.denial(), cut);
        }
        return released.substring(from);
    }

    private synchronized TextStream open() {
        if (closed) {
            throw new CancellationException("the response has been cancelled");
        }
        if (stream == null) {
            stream = Gate.of(egress).stream(intent, place, new Collector());
        }
        return stream;
    }

    /** Drops whatever is held back. */
    @Override
    public synchronized void close() {
        closed = true;
        if (stream != null) {
            stream.close();
        }
    }

    private interface Step {
        void on(TextStream stream) throws StreamCutException;
    }

    /** The writer learns of the end from the stream itself. */
    private final class Collector implements Flow.Subscriber<String> {
        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            subscription.request(Long.MAX_VALUE);
        }

        @Override
        public void onNext(String text) {
            released.append(text);
        }

        @Override
        public void onError(Throwable cut) {}

        @Override
        public void onComplete() {}
    }
}
