package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;

/** Puts lines in the order of their times, and of their arrival. What does not fit in memory waits in temporary files. */
final class SortedLines implements Closeable {
    private static final long MAX_CHARS_IN_MEMORY = 32L << 20;
    private static final Comparator<Line> ORDER = Comparator.comparingLong(Line::millis);

    private final long maxChars;
    private final List<Line> lines = new ArrayList<>();
    private final List<Spill> spills = new ArrayList<>();
    private long chars;

    private record Line(long millis, String text) {}

    /** A file of sorted lines. On Linux it has no name, so not even a kill leaves it behind. */
    private record Spill(FileChannel file, int lines) {}

    /** The next line of a spill, and the way to the rest. */
    private record Next(Line line, int spill, DataInputStream in, int left) {}

    SortedLines() {
        this(MAX_CHARS_IN_MEMORY);
    }

    SortedLines(long maxChars) {
        this.maxChars = maxChars;
    }

    void add(long millis, String text) throws IOException {
        lines.add(new Line(millis, text));
        chars += text.length();
        if (chars > maxChars) {
            spill();
        }
    }

    private void spill() throws IOException {
        FileChannel file = FileChannel.open(Files.createTempFile("holdgate", ".lines"), READ, WRITE, DELETE_ON_CLOSE);
        spills.add(new Spill(file, lines.size()));
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
        lines.sort(ORDER);
        for (Line line : lines) {
            byte[] bytes = line.text.getBytes(UTF_8);
            out.writeLong(line.millis);
            out.writeInt(bytes.length);
            out.write(bytes);
        }
        out.flush();
        lines.clear();
        chars = 0;
    }

    /** Gives out every line. Call it once. */
    void drain(Consumer<String> out) throws IOException {
        if (spills.isEmpty()) {
            lines.sort(ORDER);
            lines.forEach(line -> out.accept(line.text));
            return;
        }
        spill();
        Queue<Next> heads =
                new PriorityQueue<>(Comparator.comparing(Next::line, ORDER).thenComparingInt(Next::spill));
        for (int i = 0; i < spills.size(); i++) {
            FileChannel file = spills.get(i).file.position(0);
            read(
                    heads,
                    i,
                    new DataInputStream(new BufferedInputStream(Channels.newInputStream(file))),
                    spills.get(i).lines);
        }
        for (Next next = heads.poll(); next != null; next = heads.poll()) {
            out.accept(next.line.text);
            read(heads, next.spill, next.in, next.left);
        }
    }

    private static void read(Queue<Next> heads, int spill, DataInputStream in, int left) throws IOException {
        if (left > 0) {
            Line line = new Line(in.readLong(), new String(in.readNBytes(in.readInt()), UTF_8));
            heads.add(new Next(line, spill, in, left - 1));
        }
    }

    @Override
    public void close() throws IOException {
        for (Spill spill : spills) {
            spill.file.close();
        }
    }
}
