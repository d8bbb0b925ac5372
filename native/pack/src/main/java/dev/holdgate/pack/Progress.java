package dev.holdgate.pack;

import java.io.PrintStream;
import java.util.ArrayDeque;
import java.util.Deque;

/** Prints and counts results as they come. A failure comes with the last of what its test printed. */
final class Progress {
    private static final int MAX_LINES = 60;
    private static final int MAX_COLUMNS = 240;
    private static final String SANITIZER_PREFIX = "=========";

    private final Deque<String> recent = new ArrayDeque<>();
    private final PrintStream out;
    private int passed;
    private int failed;
    private int skipped;

    Progress(PrintStream out) {
        this.out = out;
    }

    void output(String line) {
        if (line.startsWith(SANITIZER_PREFIX)) {
            print("", line);
            return;
        }
        if (recent.size() == MAX_LINES) {
            recent.removeFirst();
        }
        recent.addLast(line);
    }

    void pass(String name) {
        passed++;
        print("ok", name);
        recent.clear();
    }

    void skip(String nameAndReason) {
        skipped++;
        print("skipped", nameAndReason);
        recent.clear();
    }

    void fail(String nameAndReason) {
        failed++;
        print("FAILED", nameAndReason);
        recent.forEach(line -> print("", line));
        recent.clear();
    }

    Result result() {
        String counts = "%d passed, %d failed, %d skipped".formatted(passed, failed, skipped);
        if (failed > 0) {
            return Result.failed(counts);
        }
        return passed == 0 ? Result.notRun("no test ran: " + counts) : new Result(Result.Status.PASSED, counts);
    }

    private void print(String label, String text) {
        out.printf("  %-8s%s%n", label, text.length() > MAX_COLUMNS ? text.substring(0, MAX_COLUMNS) + "..." : text);
    }
}
