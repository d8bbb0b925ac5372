package dev.holdgate.cli.sandbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The host's files as one sandbox sees them: read-only, and at their own paths.
 *
 * <p>A read-only bind mount still lets a process connect to a socket or write to a FIFO beneath it. Through an overlay these
 * lead nowhere, even if they are made later, so directories are overlays wherever the host allows. Elsewhere a directory is
 * built again from its files, or refused if it has too many. The system's software always has too many, so that is searched
 * for sockets, and only its parts where nobody but root could make one are bound.
 *
 * <p>Nothing is hidden by a mount on top of it, since the kernel drops that mount when the host replaces the file, as Holdgate
 * does its checkpoint. The directory around it is built again from its other entries.
 */
final class FileView {
    /** Bubblewrap takes 9,000 arguments, and an entry needs up to six. */
    static final int MAX_ENTRIES = 1000;

    /** The bits of a mode that let the group or everyone write. */
    private static final int OTHERS_WRITE = 0b010_010;

    /** Another user's private directory cannot be entered from a user namespace, even by root. */
    private static final int ALL_ENTER = 0b001;

    private final Set<Path> roots = new TreeSet<>();
    private final Set<Path> software = new TreeSet<>();
    private final Set<Path> links = new TreeSet<>();
    private final Set<Path> omitted = new TreeSet<>();
    private final List<Path> searched = new ArrayList<>();

    /** The directories among the system's software that someone other than root can write to. */
    private final Set<Path> writable = new TreeSet<>();

    private final List<String> options = new ArrayList<>();
    private final List<String> lastOptions = new ArrayList<>();
    private final Predicate<Path> canOverlay;
    private int entries;

    /** The outermost directory that is being built again because it cannot be an overlay. */
    private @Nullable Path lacksOverlay;

    FileView(Collection<Path> system, Collection<Path> read, Collection<Path> hidden, Predicate<Path> canOverlay)
            throws IOException {
        this.canOverlay = canOverlay;
        for (Path path : hidden) {
            omitted.add(Route.of(path).target());
            Path absolute = path.toAbsolutePath();
            Path parent = absolute.getParent();
            if (parent != null && Files.isSymbolicLink(absolute)) {
                omitted.add(Route.of(parent).target().resolve(absolute.getFileName()));
            }
        }
        for (Path path : system) {
            software.add(include(path));
        }
        for (Path path : read) {
            check(path, include(path));
        }
        for (Path root : roots) {
            if (roots.stream().noneMatch(other -> !other.equals(root) && root.startsWith(other))) {
                show(root);
            }
        }
        for (Path link : links) {
            if (!isUnder(link, roots)) {
                show(link);
            }
        }
    }

    private Path include(Path path) throws IOException {
        Route route = Route.of(path);
        links.addAll(route.links());
        roots.add(route.target());
        return route.target();
    }

    private void check(Path path, Path target) throws IOException {
        String problem;
        if (isUnder(target, omitted)) {
            problem = "it is, or lies within, what the model server must never see, such as the state directory, the"
                    + " policy or a key. Move it elsewhere";
        } else if (!Files.exists(target)) {
            problem = "there is no such file or directory";
        } else if (target.getParent() == null
                || target.startsWith("/proc")
                || (target.startsWith("/dev") && !target.startsWith("/dev/shm"))) {
            problem = "that would show it the host's processes or devices. Name only what it needs";
        } else if (!Files.isRegularFile(target) && !Files.isDirectory(target)) {
            problem = "a socket, FIFO or device would be a way out";
        } else if (!Files.isReadable(target)) {
            problem = "permission denied";
        } else {
            return;
        }
        throw new IOException("the model server cannot read " + path + ": " + problem);
    }

    private void show(Path path) throws IOException {
        if (isUnder(path, omitted)) {
            return;
        }
        String name = path.toString();
        if (++entries > MAX_ENTRIES) {
            throw new IOException(
                    lacksOverlay == null
                            ? "more than " + MAX_ENTRIES
                                    + " files lie beside what the model server must not see, as in " + path.getParent()
                                    + ". Give --read a directory that holds only what it needs"
                            : "the model server cannot be confined: " + lacksOverlay
                                    + " has too many files to show one by one,"
                                    + " and cannot be an overlay, so the server could reach a socket that is made there. An overlay"
                                    + " needs bubblewrap 0.11, Linux 5.11, and no mount beneath the directory. See docs/confinement.md");
        }
        if (Files.isSymbolicLink(path)) {
            Collections.addAll(
                    options, "--symlink", Files.readSymbolicLink(path).toString(), name);
        } else if (Files.isRegularFile(path, NOFOLLOW_LINKS)) {
            Collections.addAll(options, "--ro-bind-try", name, name);
        } else if (Files.isDirectory(path, NOFOLLOW_LINKS) && Files.isReadable(path) && Files.isExecutable(path)) {
            showDirectory(path);
        }
    }

    private void showDirectory(Path directory) throws IOException {
        String name = directory.toString();
        if (holdsOmitted(directory)) {
            rebuild(directory);
        } else if (canOverlay.test(directory)) {
            Collections.addAll(options, "--overlay-src", name, "--tmp-overlay", name, "--remount-ro", name);
        } else if (isOnlySoftware(directory)) {
            Collections.addAll(options, "--ro-bind", name, name);
        } else {
            Path outer = lacksOverlay;
            lacksOverlay = outer == null ? directory : outer;
            rebuild(directory);
            lacksOverlay = outer;
        }
    }

    /** What the host adds to the directory later is not seen. */
    private void rebuild(Path directory) throws IOException {
        Collections.addAll(options, "--tmpfs", directory.toString());
        Collections.addAll(lastOptions, "--remount-ro", directory.toString());
        try (Stream<Path> list = Files.list(directory)) {
            for (Path entry : list.sorted().toList()) {
                show(entry);
            }
        }
    }

    /** Returns whether a directory is the system's, has no socket or FIFO beneath it, and can get one only from root. */
    private boolean isOnlySoftware(Path directory) throws IOException {
        if (!isUnder(directory, software)) {
            return false;
        }
        if (!isUnder(directory, searched)) {
            searched.add(directory);
            search(directory);
        }
        return !holdsOmitted(directory) && writable.stream().noneMatch(path -> path.startsWith(directory));
    }

    private void search(Path start) throws IOException {
        // In a rootless container, root's files have another number.
        Object root = Files.getAttribute(Path.of("/usr"), "unix:uid");
        Files.walkFileTree(start, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes)
                    throws IOException {
                Map<String, Object> unix = Files.readAttributes(directory, "unix:uid,mode");
                int mode = (Integer) requireNonNull(unix.get("mode"));
                if ((mode & ALL_ENTER) == 0) {
                    omitted.add(directory);
                    return FileVisitResult.SKIP_SUBTREE;
                }
                if (!root.equals(unix.get("uid")) || (mode & OTHERS_WRITE) != 0) {
                    writable.add(directory);
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (attributes.isOther()) {
                    omitted.add(file);
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException e) {
                omitted.add(file);
                return FileVisitResult.CONTINUE;
            }
        });
    }

    private boolean holdsOmitted(Path directory) {
        return omitted.stream().anyMatch(path -> path.startsWith(directory));
    }

    private static boolean isUnder(Path path, Collection<Path> directories) {
        return directories.stream().anyMatch(path::startsWith);
    }

    /** Returns bubblewrap's options, which also enter the working directory. That is empty unless it is readable. */
    List<String> options(Path workingDirectory) {
        List<String> all = new ArrayList<>(options);
        String directory = hides(workingDirectory) ? "/" : workingDirectory.toString();
        Collections.addAll(all, "--dir", directory, "--chdir", directory);
        all.addAll(lastOptions);
        return all;
    }

    boolean hides(Path realPath) {
        return isUnder(realPath, omitted);
    }

    boolean shows(Route route) {
        return isUnder(route.target(), roots)
                && !hides(route.target())
                && route.links().stream().allMatch(link -> links.contains(link) || isUnder(link, roots));
    }
}
