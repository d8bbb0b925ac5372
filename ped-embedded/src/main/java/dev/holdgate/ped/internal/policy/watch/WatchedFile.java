package dev.holdgate.ped.internal.policy.watch;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Sha256;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has become of one file since it was read.
 *
 * <p>A stamp shows a swapped link and most renames. Only events show that a file was deleted and written again, or that
 * a new file has the old one's inode.
 */
final class WatchedFile {
    /** More than any one file of a policy may have. */
    private static final int MAX_BYTES = 8 << 20;

    enum State {
        UNCHANGED,
        /** It has changed since the last look, and the events may not all have come. */
        CHANGING,
        REPLACED,
        EDITED,
        MISSING
    }

    final Path path;
    private final @Nullable Digest contentRead;

    /** Whether what was read is an edit that waits, and not the policy in force. */
    private boolean readAnEdit;

    /** Its content when it last settled, if that was as an edit. */
    private @Nullable Digest edit;

    /** The last stamp that it had. */
    private @Nullable Stamp last;

    private boolean missing;
    private boolean deleted;
    private boolean replaced;
    private boolean createdAfresh;
    private boolean written;
    private State state = State.UNCHANGED;

    WatchedFile(Path path) {
        this.path = path;
        this.last = Stamp.of(path);
        this.missing = last == null;
        this.contentRead = missing ? null : content();
    }

    State state() {
        return state;
    }

    @Nullable
    Digest edit() {
        return edit;
    }

    boolean markEditedIfItHas(Digest content) {
        if (content.equals(contentRead)) {
            readAnEdit = true;
            written = true;
            edit = content;
            state = State.EDITED;
        }
        return readAnEdit;
    }

    /** Returns whether it existed and yet could not be read, which may pass. */
    boolean wasUnreadable() {
        return last != null && contentRead == null;
    }

    /** Returns the names under which events concern it. */
    Stream<Path> names() {
        return last == null ? Stream.of(path) : Stream.of(last.entry(), last.target());
    }

    boolean isAsLastSeen() {
        return Objects.equals(Stamp.of(path), missing ? null : last);
    }

    /** Takes a look, given the events that came before it. */
    void look(List<DirectoryEvents.Event> all) {
        List<? extends WatchEvent.Kind<?>> events = all.stream()
                .filter(event -> names().anyMatch(event.file()::equals))
                .map(DirectoryEvents.Event::kind)
                .toList();
        Stamp now = Stamp.of(path);
        boolean quiet = events.isEmpty() && Objects.equals(now, missing ? null : last);
        events.forEach(event -> hear(event, now));
        if (now != null && !events.contains(ENTRY_CREATE)) {
            compare(now);
        }
        missing = now == null;
        // The creation that follows a deletion may be heard only at the next look.
        deleted = now == null || (deleted && !events.isEmpty() && hasTargetOf(now));
        last = missing ? last : now;
        if (!quiet) {
            state = State.CHANGING;
        } else if (state == State.CHANGING) {
            state = settled();
            edit = state == State.EDITED ? content() : null;
        }
    }

    private void hear(WatchEvent.Kind<?> event, @Nullable Stamp now) {
        if (event.equals(ENTRY_DELETE)) {
            deleted = true;
        } else if (event.equals(ENTRY_CREATE)) {
            replaced = true;
            createdAfresh = deleted;
            deleted = false;
            written = false;
        } else if (replaced) {
            // A change of mode is reported as a write is, and often follows a rename.
            written |= createdAfresh || now == null || now.endsWithWrite();
        }
    }

    private void compare(Stamp now) {
        if (last == null || deleted || !now.isSameFile(last)) {
            replaced = true;
            // With no event, as in a new directory, only its times show that it was written where it lies.
            createdAfresh = hasTargetOf(now) && (deleted || now.endsWithWrite());
            written = createdAfresh;
        } else if (!now.equals(last)) {
            written = true;
        }
    }

    private boolean hasTargetOf(Stamp now) {
        return last == null || now.target().equals(last.target());
    }

    private State settled() {
        if (missing) {
            return last == null ? State.UNCHANGED : State.MISSING;
        }
        if (written && (readAnEdit || contentRead == null || !contentRead.equals(content()))) {
            return State.EDITED;
        }
        return replaced ? State.REPLACED : State.UNCHANGED;
    }

    private @Nullable Digest content() {
        try (InputStream in = Files.newInputStream(path)) {
            byte[] bytes = in.readNBytes(MAX_BYTES);
            return new Sha256().of(bytes, bytes.length);
        } catch (IOException _) {
            return null;
        }
    }
}
