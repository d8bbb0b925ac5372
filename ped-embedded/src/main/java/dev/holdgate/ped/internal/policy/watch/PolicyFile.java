package dev.holdgate.ped.internal.policy.watch;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.watch.WatchedFile.State;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A policy's file and the files that it names, with what has become of them since they were read. One thread at a time calls. */
public final class PolicyFile implements AutoCloseable {
    private final Path path;
    private Map<Path, WatchedFile> files = Map.of();
    private @Nullable DirectoryEvents events;

    /** Holds nothing that needs closing until {@link #watch}. */
    public PolicyFile(Path path) {
        this.path = path;
    }

    public Path path() {
        return path.toAbsolutePath();
    }

    /** Reads the files as they are now, and throws {@link PolicyException} if they are no valid policy. */
    public Policy read() {
        return read(path);
    }

    private Policy read(Path shown) {
        var _ = drain();
        Map<Path, WatchedFile> read = new LinkedHashMap<>();
        try {
            return Policy.load(shown, file -> read.computeIfAbsent(file.toAbsolutePath(), WatchedFile::new));
        } catch (PolicyException invalid) {
            // Reading may have stopped short of some files that the policy still names.
            files.forEach((file, watched) -> {
                if (watched.state() == State.EDITED) {
                    read.putIfAbsent(file, watched);
                }
            });
            throw invalid;
        } finally {
            files = read;
            register();
        }
    }

    /** Is {@link #read} for a running controller, whose problems are read in other directories. */
    public Policy readAgain() {
        return read(path());
    }

    /** Is {@link #readAgain}, but returns null if a file has changed since the last look. */
    public @Nullable Policy readIfUnchanged() {
        Map<Path, WatchedFile> seen = files;
        try {
            Policy policy = readAgain();
            return restoreIfChanged(seen) ? null : policy;
        } catch (PolicyException invalid) {
            if (restoreIfChanged(seen)) {
                return null;
            }
            throw invalid;
        }
    }

    private boolean restoreIfChanged(Map<Path, WatchedFile> seen) {
        boolean changed = !seen.values().stream().allMatch(WatchedFile::isAsLastSeen);
        files = changed ? seen : files;
        return changed;
    }

    public void watch() {
        events = new DirectoryEvents(path.getFileSystem());
        register();
    }

    /** Looks at each file. A change counts once two looks in a row have found the same. */
    public void look() {
        List<DirectoryEvents.Event> heard = drain();
        files.values().forEach(file -> file.look(heard));
        register();
    }

    /** Returns whether no file may be half written. One that is missing fails a reading only if the policy still names it. */
    public boolean isWhole() {
        return files.values().stream()
                .noneMatch(file -> file.state() == State.CHANGING || file.state() == State.EDITED);
    }

    public boolean isReplaced() {
        return files.values().stream().anyMatch(file -> file.state() == State.REPLACED);
    }

    public boolean wasUnreadable() {
        return files.values().stream().anyMatch(WatchedFile::wasUnreadable);
    }

    /** Describes a change that is not taken up by itself, if there is one. */
    public @Nullable String pendingEdit() {
        for (WatchedFile file : files.values()) {
            if (file.state() == State.EDITED) {
                return file.path + " was edited in place, and waits for 'holdgate policy reload'";
            } else if (file.state() == State.MISSING) {
                return file.path + " is missing, so the policy stays as it was";
            }
        }
        return null;
    }

    /** Returns the hash of a file that has been edited in place, if one has. */
    public @Nullable Digest editedContent() {
        return files.values().stream()
                .map(WatchedFile::edit)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** Takes the file that was read with this content for one that has been edited in place, and returns whether there is one. */
    public boolean markEdited(Digest content) {
        return files.values().stream().anyMatch(file -> file.markEditedIfItHas(content));
    }

    private List<DirectoryEvents.Event> drain() {
        return events == null ? List.of() : events.drain();
    }

    private void register() {
        if (events != null) {
            events.watch(files.values().stream()
                    .flatMap(WatchedFile::names)
                    .map(name -> name.resolveSibling(""))
                    .collect(Collectors.toSet()));
        }
    }

    @Override
    public void close() {
        if (events != null) {
            events.close();
            events = null;
        }
    }
}
