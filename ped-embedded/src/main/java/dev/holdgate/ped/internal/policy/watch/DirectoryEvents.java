package dev.holdgate.ped.internal.policy.watch;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the system reports of some directories' entries. It reports nothing where it cannot, as on a network's disk. */
final class DirectoryEvents implements AutoCloseable {
    private final Map<Path, WatchKey> keys = new HashMap<>();

    /** A watch stays with its directory, even once another has taken that path. */
    private final Map<Path, Optional<Object>> identities = new HashMap<>();

    private final @Nullable WatchService service;

    /** A rename onto a name is that name's creation, with no deletion before it. */
    record Event(Path file, WatchEvent.Kind<?> kind) {}

    DirectoryEvents(FileSystem system) {
        this.service = open(system);
    }

    private static @Nullable WatchService open(FileSystem system) {
        try {
            return system.newWatchService();
        } catch (IOException | UnsupportedOperationException _) {
            return null;
        }
    }

    /** Watches these directories, and no others. */
    void watch(Set<Path> directories) {
        keys.forEach((directory, key) -> {
            if (!directories.contains(directory) || !identity(directory).equals(identities.get(directory))) {
                key.cancel();
            }
        });
        keys.values().removeIf(key -> !key.isValid());
        identities.keySet().retainAll(keys.keySet());
        for (Path directory : directories) {
            try {
                if (service != null && !keys.containsKey(directory)) {
                    identities.put(directory, identity(directory));
                    keys.put(directory, directory.register(service, ENTRY_CREATE, ENTRY_DELETE, ENTRY_MODIFY));
                }
            } catch (IOException _) {
                // It is tried again at the next look.
            }
        }
    }

    private static Optional<Object> identity(Path directory) {
        try {
            return Optional.ofNullable(
                    Files.readAttributes(directory, BasicFileAttributes.class).fileKey());
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    /** Returns the events since the last call, in order for each file. */
    List<Event> drain() {
        List<Event> events = new ArrayList<>();
        keys.forEach((directory, key) -> {
            for (WatchEvent<?> event : key.pollEvents()) {
                if (event.context() instanceof Path name) {
                    events.add(new Event(directory.resolve(name), event.kind()));
                }
            }
        });
        return events;
    }

    @Override
    public void close() {
        try {
            if (service != null) {
                service.close();
            }
        } catch (IOException _) {
            // Nothing was written through it.
        }
    }
}
