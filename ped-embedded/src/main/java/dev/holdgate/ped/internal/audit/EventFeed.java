package dev.holdgate.ped.internal.audit;

import dev.holdgate.Code;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.DamageException;
import dev.holdgate.ped.internal.log.Deletion;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.LogPosition;
import dev.holdgate.ped.internal.log.LogStart;
import dev.holdgate.ped.internal.log.StateErrors;
import dev.holdgate.ped.internal.log.Tail;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A log's events in the order of its records: each act when it ends, and the records that {@link RecordFields} shows.
 *
 * <p>An event is given out only once it matches a signed checkpoint. An owner signs only what it has synced, so no crash
 * takes an event back. Each segment restates the acts that are open, so a feed resumes by reading the cursor's segment
 * alone. One thread at a time may call, and failures are {@link StateException}.
 */
public final class EventFeed implements AutoCloseable {
    /** How long to wait when there is no event. An owner signs about once a second. */
    public static final Duration PAUSE = Duration.ofMillis(200);

    /** Enough of the head's file to include its checkpoint's size and root. */
    private static final int HEAD_BYTES = 1024;

    private final LogFiles files;
    private final Heads heads;
    private @Nullable FeedCursor position;
    private @Nullable Pass pass;

    interface Heads {
        Audit.Signed latest() throws IOException;
    }

    /**
     * Something that a record made final.
     *
     * @param act the act that the record ended, if it ended one
     */
    public record Event(
            String cursor,
            long index,
            Entry record,
            @Nullable ActReport act) {
        public Map<String, Object> fields() {
            Map<String, Object> fields = act == null ? RecordFields.of(index, record) : ActFields.of(act);
            fields.put("cursor", cursor);
            return fields;
        }
    }

    private record Waiting(FeedCursor cursor, Event event) {}

    EventFeed(LogFiles files, Heads heads, @Nullable String cursor) {
        this.files = files;
        this.heads = heads;
        this.position = cursor == null ? null : FeedCursor.parse(cursor);
        var _ = read(false);
    }

    /** Returns the next event, or null if no more has been signed. It does not wait. */
    public @Nullable Event next() {
        return read(true);
    }

    private @Nullable Event read(boolean advance) {
        for (boolean retried = false; ; retried = true) {
            try {
                Pass open = pass == null ? new Pass() : pass;
                pass = open;
                open.reachCursor();
                return advance ? open.next() : null;
            } catch (IOException e) {
                close();
                // The files may have been restored or deleted meanwhile. Starting again at the cursor shows which.
                if (retried || !(e instanceof DamageException || e instanceof NoSuchFileException)) {
                    throw StateErrors.explain(files.state(), e);
                }
            } catch (RuntimeException e) {
                close();
                throw e;
            }
        }
    }

    /** Returns where a new feed would go on from, or null if this one began at the start and has not yet moved. */
    public @Nullable String cursor() {
        return position == null ? null : position.toString();
    }

    @Override
    public void close() {
        Pass open = pass;
        pass = null;
        try (Closeable _ = open == null ? null : open.tail) {
            // Closing it is all there is to do.
        } catch (IOException _) {
            // The file was only read.
        }
    }

    private byte[] headBytes() throws IOException {
        try (Disk.Source head = files.disk().read(files.head())) {
            byte[] bytes = new byte[HEAD_BYTES];
            return Arrays.copyOf(bytes, head.read(0, bytes, 0, bytes.length));
        }
    }

    /** One reading of the log, from the start of the cursor's segment. */
    private final class Pass {
        private final Deque<Waiting> waiting = new ArrayDeque<>();
        private final List<ActReport> ended = new ArrayList<>();
        private final ActCollector acts = new ActCollector((act, _) -> ended.add(act));
        private final UUID log;
        private final Tail tail;
        private Audit.Signed signed = heads.latest();
        private byte[] headSeen = new byte[0];
        private boolean atCursor;

        Pass() throws IOException {
            log = files.sink(signed.head());
            tail = new Tail(files, position == null ? firstSegment() : segmentOf(position));
        }

        /** A cursor would pass over missing segments for good, so a feed starts only where the log ought to. */
        private long firstSegment() throws IOException {
            LogStart start = new LogStart(files, signed.keys(), signed.head().segment());
            start.requireWhole();
            return start.first();
        }

        private long segmentOf(FeedCursor cursor) throws IOException {
            if (!cursor.log().equals(log)) {
                throw new IOException("the cursor is of the log " + cursor.log() + ", and this log is " + log);
            }
            Entry.Segment start =
                    files.holding(cursor.records() - 1, signed.head().segment());
            if (start != null) {
                return start.number();
            }
            Deletion deletion = Deletion.read(files, signed.keys());
            throw new IOException(
                    deletion != null && cursor.records() <= deletion.records()
                            ? "retention has deleted the segment that the cursor is in, so events may have been missed."
                                    + " Start with no cursor to read what is left"
                            : "the segment that the cursor is in is not here. Bring it back, or name its archive");
        }

        void reachCursor() throws IOException {
            FeedCursor cursor = position;
            if (cursor != null && !atCursor) {
                while (tail.size() < cursor.records()) {
                    if (!step()) {
                        throw rolledBack(
                                "has passed " + cursor.records() + " records, and the log has only " + tail.size());
                    }
                }
                if (!FeedCursor.abbreviate(tail.root()).equals(cursor.root())) {
                    throw rolledBack("was given out for other records than the log's first " + cursor.records());
                }
                tail.close();
            }
            atCursor = true;
        }

        @Nullable
        Event next() throws IOException {
            while (true) {
                Checkpoint matched = tail.matched();
                Waiting first = waiting.peek();
                if (matched != null && first != null && first.cursor.records() <= matched.size()) {
                    position = waiting.remove().cursor;
                    return first.event;
                }
                if (tail.size() < signed.head().checkpoint().size()) {
                    var _ = step();
                } else if (!takeNewHead()) {
                    passOver(matched);
                    return null;
                }
            }
        }

        /** Moves past records that have no events, so that retention does not overtake the cursor of a quiet log. */
        private void passOver(@Nullable Checkpoint matched) {
            if (matched != null && (position == null || position.records() < matched.size())) {
                position = new FeedCursor(log, matched.size(), FeedCursor.WHOLE, FeedCursor.abbreviate(matched.root()));
            }
        }

        private boolean takeNewHead() throws IOException {
            tail.close();
            byte[] bytes = headBytes();
            if (Arrays.equals(bytes, headSeen)) {
                return false;
            }
            Checkpoint last = signed.head().checkpoint();
            signed = heads.latest();
            headSeen = bytes;
            Checkpoint latest = signed.head().checkpoint();
            if (!latest.origin().equals(last.origin())
                    || (latest.size() <= last.size() && !latest.root().equals(last.root()))) {
                throw new DamageException(files.head(), "it does not continue the checkpoint that was there before");
            }
            return true;
        }

        private boolean step() throws IOException {
            return tail.step(signed.head(), signed.keys(), this::visit);
        }

        private void visit(LogPosition place, Entry entry) throws MalformedCborException {
            acts.visit(place, entry);
            if (position == null || tail.size() >= position.records()) {
                // Their order must not depend on where the reading began.
                ended.sort(Comparator.comparing(act -> act.descriptor().id().toString()));
                for (int part = 0; part < ended.size(); part++) {
                    add(place, entry, part, ended.get(part));
                }
                if (RecordFields.isShown(entry)) {
                    add(place, entry, 0, null);
                }
            }
            ended.clear();
        }

        private void add(LogPosition place, Entry entry, int part, @Nullable ActReport act) {
            FeedCursor cursor = new FeedCursor(log, tail.size(), part, FeedCursor.abbreviate(tail.root()));
            if (position == null || cursor.isAfter(position)) {
                waiting.add(new Waiting(cursor, new Event(cursor.toString(), place.index(), entry, act)));
            }
        }
    }

    private static StateException rolledBack(String problem) {
        return new StateException(
                StateException.Kind.ROLLED_BACK,
                Code.PROTECTED_STATE_MISMATCH.id() + ": the state has been rolled back: the cursor " + problem
                        + ". If the restore was meant, start with no cursor");
    }
}
