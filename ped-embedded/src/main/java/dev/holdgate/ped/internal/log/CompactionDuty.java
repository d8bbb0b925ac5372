package dev.holdgate.ped.internal.log;

import dev.holdgate.platform.Clock;
import dev.holdgate.platform.Platform;
import dev.holdgate.platform.Scheduler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the {@link Compactor} on a thread of its own, for at most a quarter of the time. No act waits for it, and its
 * failures are only warnings, so an archive that is slow or away costs acts nothing. Any thread may call.
 */
final class CompactionDuty implements Scheduler.Duty {
    private static final long POLL_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long MIN_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long HOUR_NANOS = TimeUnit.HOURS.toNanos(1);
    private static final int PAUSE_PER_WORK = 3;

    private final LogFiles files;
    private final Scheduler scheduler;
    private final Clock clock;
    private final LongSupplier headSegment;
    private final Runnable recordTime;

    /** Held to use the compactor. It guards the fields that are not volatile. */
    private final ReentrantLock working = new ReentrantLock();

    private final Compactor compactor;
    private final Set<String> warned = new HashSet<>();
    private long hourNanos;
    private boolean stepped;

    private volatile Scheduler.@Nullable Loop loop;
    private volatile boolean stopped;

    /** Why the compactor could not take its last step. */
    private volatile @Nullable String failure;

    /**
     * Makes a duty that has yet to be started.
     *
     * @param headSegment gives the segment that the head on disk names
     * @param recordTime logs budget time, so that the age of an idle log's segments outlasts a crash
     */
    CompactionDuty(
            LogSettings settings,
            Platform platform,
            LongSupplier headSegment,
            LongSupplier certainMillis,
            Runnable recordTime) {
        this.files = settings.files();
        this.scheduler = platform.scheduler();
        this.clock = platform.clock();
        this.headSegment = headSegment;
        this.recordTime = recordTime;
        this.compactor = new Compactor(settings, clock, new Retention(settings, clock, certainMillis), () -> stopped);
        this.hourNanos = clock.nanos();
    }

    /** Starts its thread once the log has a closed segment. One thread at a time calls it, and none after {@link #stop}. */
    void startIfNeeded() {
        if (loop == null && headSegment.getAsLong() > 1) {
            try {
                Scheduler.Loop started = scheduler.start("log-compact", this);
                loop = started;
                started.wake();
            } catch (RuntimeException | Error _) {
                // No thread can be had. The next call tries again.
            }
        }
    }

    @Override
    public long step() {
        if (!working.tryLock()) {
            return POLL_NANOS;
        }
        try {
            // A command that owns the directory for a moment would only begin work to drop it.
            if (!stepped) {
                stepped = true;
                return POLL_NANOS;
            }
            long startNanos = clock.nanos();
            return work(this::warn)
                    ? Math.clamp(PAUSE_PER_WORK * (clock.nanos() - startNanos), MIN_PAUSE_NANOS, POLL_NANOS)
                    : POLL_NANOS;
        } catch (RuntimeException | OutOfMemoryError e) {
            fail("The closed segments of " + files.directory() + " cannot be compacted: " + e, this::warn);
            return POLL_NANOS;
        } finally {
            working.unlock();
        }
    }

    private boolean work(Consumer<String> problems) {
        if (stopped) {
            return false;
        }
        // The head is read first, so that a change of archive covers every segment that still goes to the old one.
        long head = headSegment.getAsLong();
        boolean hourly = clock.nanos() - hourNanos >= HOUR_NANOS;
        if (hourly) {
            hourNanos = clock.nanos();
            warned.clear();
        }
        try {
            StorageSettings storage = StorageSettings.read(files);
            if (hourly && storage.retention() != null) {
                recordTime.run();
            }
            boolean more = compactor.step(storage, head, problems);
            failure = null;
            return more;
        } catch (IOException e) {
            fail("The log's settings cannot be read: " + StateErrors.detail(e), problems);
            return false;
        }
    }

    private void fail(String problem, Consumer<String> problems) {
        failure = problem;
        problems.accept(problem);
    }

    /** Returns what keeps closed segments from being compressed, archived or deleted, if anything. It never blocks. */
    @Nullable
    String problem() {
        String last = failure;
        return last != null ? last : compactor.problem();
    }

    private void warn(String problem) {
        if (warned.add(problem)) {
            Warnings.log(problem);
        }
    }

    /** Does all that is due on this thread, with no pause, and returns what went wrong. */
    List<String> finishNow() {
        working.lock();
        try {
            List<String> problems = new ArrayList<>();
            while (work(problems::add)) {}
            return problems;
        } finally {
            working.unlock();
        }
    }

    /** It does not wait for long. A step that is stuck in an archive leaves a draft, which the next owner deletes. */
    void stop() {
        stopped = true;
        Scheduler.Loop running = loop;
        if (running != null) {
            running.stop();
        }
        if (working.tryLock()) {
            try {
                compactor.close();
            } catch (IOException _) {
                // The next owner deletes the draft.
            } finally {
                working.unlock();
            }
        }
    }
}
