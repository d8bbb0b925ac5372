package dev.holdgate.pack.worker;

import java.util.Optional;

/**
 * A line that a worker prints among its other output: the marker, kind, id and text, with tabs between them. {@code
 * pack_pytest.py} prints the same lines.
 *
 * @param id names a test or a group of tests, and is the same in every process
 * @param text the name to show, and for a skip the reason too
 */
public record Event(Kind kind, String id, String text) {
    /** The variable that names a file of the ids that earlier workers have dealt with. */
    public static final String FINISHED_FILE = "HOLDGATE_PACK_FINISHED";

    /** The variable that says after how many seconds a test should print where it is stuck. */
    public static final String STUCK_SECONDS = "HOLDGATE_PACK_STUCK_SECONDS";

    private static final String MARKER = "@@pack\t";

    /** A worker exits after {@code FAIL}, since a CUDA error may stick to its process. */
    public enum Kind {
        START,
        PASS,
        FAIL,
        SKIP,
        END_OF_GROUP,
        END_OF_RUN
    }

    /** Finds an event in a line, which may begin with the unfinished line of another writer. */
    public static Optional<Event> parse(String line) {
        int start = line.indexOf(MARKER);
        if (start < 0) {
            return Optional.empty();
        }
        String[] fields = line.substring(start + MARKER.length()).split("\t", 3);
        return Optional.of(new Event(Kind.valueOf(fields[0]), fields[1], fields[2]));
    }

    void print() {
        System.out.print(MARKER + kind + "\t" + id + "\t" + text.replaceAll("\\p{Cntrl}", " ") + "\n");
    }
}
