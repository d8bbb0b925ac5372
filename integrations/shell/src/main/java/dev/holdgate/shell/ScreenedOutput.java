package dev.holdgate.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Refusal;
import dev.holdgate.format.pattern.Screen;
import dev.holdgate.spi.ResultScreen;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a process writes, as far as content rules let it through. A refusal closes the pipe, and every later read throws. */
final class ScreenedOutput extends InputStream {
    /** A process closes its output just before it exits. */
    private static final Duration EXIT = Duration.ofSeconds(1);

    private final Process process;
    private final Reader source;
    private final ResultScreen results;
    private final char[] piece = new char[8192];
    private @Nullable Screen screen;
    private ByteBuffer ready = ByteBuffer.allocate(0);
    private boolean ended;
    private @Nullable Refusal refusal;

    ScreenedOutput(InputStream source, Process process, ResultScreen results) {
        this.process = process;
        this.source = new InputStreamReader(source, UTF_8.newDecoder());
        this.results = results;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public synchronized int read(byte[] into, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, into.length);
        while (length > 0 && !ready.hasRemaining()) {
            if (refusal != null) {
                throw new IOException(
                        "Holdgate withholds the rest of the output. "
                                + refusal.denied().outward(),
                        refusal);
            } else if (ended) {
                return -1;
            }
            fill();
        }
        int count = Math.min(length, ready.remaining());
        ready.get(into, offset, count);
        return count;
    }

    private void fill() throws IOException {
        Screen open = screen == null ? new Screen(results.rules()) : screen;
        screen = open;
        try {
            String text = next();
            if (text == null) {
                ended = true;
                if (succeeded()) {
                    open.end();
                } else {
                    open.endEarly("");
                }
            } else {
                open.read(text);
            }
        } catch (Refusal why) {
            refusal = why;
        }
        ready = ByteBuffer.wrap(open.take().toString().getBytes(UTF_8));
        if (ended || refusal != null) {
            close();
        }
    }

    /** One that was killed may have stopped just short of a secret's end. */
    private boolean succeeded() {
        try {
            return process.waitFor(EXIT) && process.exitValue() == 0;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private @Nullable String next() throws IOException, Refusal {
        try {
            int count = source.read(piece);
            return count < 0 ? null : new String(piece, 0, count);
        } catch (CharacterCodingException _) {
            throw results.unreadable("output that is not UTF-8");
        }
    }

    @Override
    public synchronized int available() throws IOException {
        while (!ready.hasRemaining() && !ended && refusal == null && source.ready()) {
            fill();
        }
        return ready.remaining();
    }

    @Override
    public void close() throws IOException {
        source.close();
        synchronized (this) {
            ended = true;
            if (screen != null) {
                screen.close();
                screen = null;
            }
        }
    }
}
