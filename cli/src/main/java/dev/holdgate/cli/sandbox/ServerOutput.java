package dev.holdgate.cli.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Logs what the model server prints while it knows nothing of any client, and drops the rest. */
final class ServerOutput {
    static final int MAX_LINE_BYTES = 1000;
    static final int MAX_STARTUP_LINES = 2000;
    private static final Pattern COLOUR = Pattern.compile("\\e\\[[0-9;]*m");
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private final Consumer<String> log;
    private final boolean keep;
    private volatile boolean dropping;

    ServerOutput(Consumer<String> log, boolean keep) {
        this.log = log;
        this.keep = keep;
    }

    /** Nothing that the server prints after this returns is logged, unless its output is to be kept. */
    void serverIsReady() {
        dropping = !keep;
    }

    /** Reads one process's output to its end. */
    void drain(InputStream in) {
        byte[] chunk = new byte[8192];
        byte[] line = new byte[MAX_LINE_BYTES];
        int length = 0;
        long lines = 0;
        try (in) {
            for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
                for (int i = 0; i < count && !dropping; i++) {
                    if (chunk[i] != '\n' && chunk[i] != '\r') {
                        if (length < line.length) {
                            line[length++] = chunk[i];
                        }
                    } else if (length > 0) {
                        print(line, length, ++lines);
                        length = 0;
                    }
                }
            }
        } catch (IOException e) {
            // The pipe is closed when the server is killed.
        }
        if (length > 0 && !dropping) {
            print(line, length, lines + 1);
        }
    }

    private void print(byte[] line, int length, long number) {
        if (keep || number <= MAX_STARTUP_LINES) {
            log.accept("model server: " + printable(new String(line, 0, length, UTF_8)));
        } else if (number == MAX_STARTUP_LINES + 1) {
            log.accept("the model server has printed " + MAX_STARTUP_LINES + " lines, and the rest is dropped");
        }
    }

    static String printable(String text) {
        return CONTROL.matcher(COLOUR.matcher(text).replaceAll("")).replaceAll(" ");
    }
}
