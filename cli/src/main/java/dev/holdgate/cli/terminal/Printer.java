package dev.holdgate.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Prints whole lines in UTF-8, each flushed at once. No text that it is given can forge a line or steer a terminal. */
public final class Printer {
    private final PrintWriter writer;
    private final Progress progress;

    private final AtomicReference<@Nullable Notice> waiting = new AtomicReference<>();

    private record Notice(String text, String key, String value) {}

    Printer(OutputStream stream, Progress progress) {
        this.writer = utf8(stream);
        this.progress = progress;
    }

    static PrintWriter utf8(OutputStream stream) {
        return new PrintWriter(stream, true, UTF_8);
    }

    /** Prints one line, with line breaks and other control characters written as escapes. */
    public void line(String text) {
        flushNotice();
        progress.clear();
        writer.println(Text.visible(text));
    }

    /** Prints one JSON object on one line. */
    public void line(JsonLine json) {
        Notice notice = waiting.getAndSet(null);
        line((notice == null ? json : json.put(notice.key, notice.value)).toString());
    }

    /** Says something without spoiling lines of JSON: as a member of the next line if that is JSON, and else as text. */
    public void notice(String text, String key, String value) {
        waiting.set(new Notice(text, key, value));
    }

    /** Prints, as text, a notice that no line has taken up. */
    public void flushNotice() {
        Notice notice = waiting.getAndSet(null);
        if (notice != null) {
            line(notice.text);
        }
    }

    /** Returns whether any write has failed. */
    public boolean isBroken() {
        return writer.checkError();
    }

    /** Returns the stream without escaping, for text that is the command's own, such as its help. */
    public PrintWriter writer() {
        return writer;
    }
}
