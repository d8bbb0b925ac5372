package dev.holdgate.ped.internal.log;

import static java.util.stream.Collectors.joining;

import dev.holdgate.platform.Clock;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Deletes, archives and compresses the segments before the head's, oldest first and a short step at a time. A failure
 * of one of the three puts that one off for a while, and the others go on. One thread at a time calls.
 */
final class Compactor implements Closeable {
    private static final long RETRY_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final LogSettings settings;
    private final LogFiles files;
    private final Clock clock;
    private final Retention retention;
    private final BooleanSupplier stopped;
    private final Task deleting;
    private final Task archiving;
    private final Task compressing;

    /** These stay as they are, for an audit to report. */
    private final Set<Long> damaged = new HashSet<>();

    private @Nullable Compression current;
    private Task currentTask;

    /** The segments up to this one need no compressing. Only a file's first bytes show that. */
    private long compressedUpTo;

    private volatile @Nullable String damage;

    private final class Task {
        private final String failure;
        private long retryNanos = clock.nanos();
        private volatile @Nullable String problem;

        Task(String failure) {
            this.failure = failure;
        }

        boolean isDue() {
            return clock.nanos() - retryNanos >= 0;
        }

        void failed(IOException cause, Consumer<String> problems) {
            retryNanos = clock.nanos() + RETRY_NANOS;
            String text = describe(cause);
            problem = text;
            problems.accept(text);
        }

        String describe(IOException cause) {
            return "The closed segments of " + files.directory() + " " + failure + ": " + StateErrors.detail(cause);
        }
    }

    /** Once {@code stopped} holds, another process may own the directory. */
    Compactor(LogSettings settings, Clock clock, Retention retention, BooleanSupplier stopped) {
        this.settings = settings;
        this.files = settings.files();
        this.clock = clock;
        this.retention = retention;
        this.stopped = stopped;
        this.deleting = new Task("cannot be deleted");
        this.archiving = new Task("cannot be moved to the archive");
        this.compressing = new Task("cannot be compressed");
        this.currentTask = compressing;
    }

    /** Takes a step, and returns whether there may be more to do at once. */
    boolean step(StorageSettings storage, long headSegment, Consumer<String> problems) {
        if (storage.retention() == null) {
            deleting.problem = null;
        }
        if (storage.archive() == null) {
            archiving.problem = null;
        }
        if (current == null && storage.retention() != null && deleting.isDue()) {
            try {
                boolean deleted = retention.deleteOldest(storage.retention(), headSegment);
                deleting.problem = null;
                if (deleted) {
                    return true;
                }
            } catch (IOException e) {
                deleting.failed(e, problems);
            }
        }
        long number = current == null ? 0 : current.number();
        try {
            if (current == null) {
                Path archive = archiving.isDue() ? storage.archive() : null;
                currentTask = archive == null ? compressing : archiving;
                if (!currentTask.isDue()) {
                    return false;
                }
                number = next(archive, headSegment);
                if (number == 0) {
                    succeeded();
                    return false;
                }
                current = new Compression(settings, number, archive == null ? files.directory() : archive);
            }
            if (!current.step()) {
                current.finish();
                if (!stopped.getAsBoolean()) {
                    current.commit();
                }
                close();
                succeeded();
            }
        } catch (DamageException e) {
            damaged.add(number);
            String text = currentTask.describe(e);
            damage = text;
            problems.accept(text);
            abandon();
        } catch (IOException e) {
            currentTask.failed(e, problems);
            abandon();
        } catch (RuntimeException | Error e) {
            abandon();
            throw e;
        }
        return true;
    }

    /** Returns the oldest segment that has yet to be archived, or with no archive to be compressed, or else 0. */
    private long next(@Nullable Path archive, long headSegment) throws IOException {
        for (long number : files.segmentsHere().headSet(headSegment)) {
            if (damaged.contains(number)) {
                continue;
            }
            if (archive != null) {
                if (!files.disk().exists(archive)) {
                    throw new IOException(archive + " does not exist");
                }
                return number;
            }
            if (number > compressedUpTo) {
                if (files.hasPlain(number)) {
                    return number;
                }
                compressedUpTo = number;
            }
        }
        return 0;
    }

    /** Archiving compresses too. */
    private void succeeded() {
        currentTask.problem = null;
        compressing.problem = null;
    }

    /** Returns the failures that no success has followed, or null if there are none. Any thread may call. */
    @Nullable
    String problem() {
        String all = Stream.of(deleting.problem, archiving.problem, compressing.problem, damage)
                .filter(Objects::nonNull)
                .collect(joining("; "));
        return all.isEmpty() ? null : all;
    }

    private void abandon() {
        try {
            close();
        } catch (IOException _) {
            // The next attempt deletes the draft.
        }
    }

    /** Drops the segment that it is working on. It can take more steps afterwards. */
    @Override
    public void close() throws IOException {
        try (Compression _ = current) {
            current = null;
        }
    }
}
