package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.EventFeed;
import dev.holdgate.ped.internal.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code audit list} that feed another system, and the loop that does so. */
final class Follower {
    /** After a kill, at most this many events are repeated. */
    private static final int SAVE_EVERY_EVENTS = 1000;

    private static final int MAX_FILE_BYTES = 256;

    @Option(names = "--follow", description = "Go on printing events as they are signed, until stopped.")
    private boolean follow;

    @Option(names = "--after-cursor", paramLabel = "CURSOR", description = "Start after the event with this cursor.")
    private @Nullable String after;

    @Option(
            names = "--cursor-file",
            paramLabel = "FILE",
            description = "Start after the cursor in this file, if it exists, and keep it up to date.")
    private @Nullable Path file;

    private @Nullable String saved;

    boolean isWanted() {
        return follow || after != null || file != null;
    }

    /** Gives out each event that matches, and moves the file's cursor past one only when that has returned. */
    ExitStatus run(Audit log, ActFilter filter, Consumer<EventFeed.Event> out) {
        EventFilter events = new EventFilter(filter, log);
        try (EventFeed feed = open(log);
                StopSignal stop = new StopSignal()) {
            long count = 0;
            while (!stop.isRaised() && !Thread.currentThread().isInterrupted()) {
                EventFeed.Event event = feed.next();
                if (event != null) {
                    if (events.matches(event)) {
                        out.accept(event);
                    }
                    if (++count % SAVE_EVERY_EVENTS == 0) {
                        save(feed.cursor());
                    }
                } else if (follow) {
                    save(feed.cursor());
                    LockSupport.parkNanos(EventFeed.PAUSE.toNanos());
                } else {
                    break;
                }
            }
            save(feed.cursor());
            return ExitStatus.OK;
        }
    }

    private EventFeed open(Audit log) {
        if (after != null && file != null) {
            throw new Failure(ExitStatus.BAD_INPUT, "give --after-cursor or --cursor-file, and not both");
        }
        saved = file == null ? after : load(file);
        try {
            return log.follow(saved);
        } catch (IllegalArgumentException e) {
            throw new Failure(ExitStatus.BAD_INPUT, (file == null ? "" : file + ": ") + Failure.reason(e), e);
        }
    }

    private static @Nullable String load(Path file) {
        Path directory = file.toAbsolutePath().resolveSibling("");
        if (!Files.isDirectory(directory) || !Files.isWritable(directory)) {
            throw new Failure(ExitStatus.BAD_INPUT, file + ": its directory does not exist, or cannot be written");
        }
        return Files.exists(file) ? new String(SmallFiles.read(file, MAX_FILE_BYTES), UTF_8).strip() : null;
    }

    private void save(@Nullable String cursor) {
        if (file != null && cursor != null && !cursor.equals(saved)) {
            try {
                Disk.system().replace(file.toAbsolutePath(), (cursor + "\n").getBytes(UTF_8));
            } catch (IOException e) {
                throw new Failure(ExitStatus.FAULT, file + ": " + Failure.reason(e), e);
            }
            saved = cursor;
        }
    }
}
