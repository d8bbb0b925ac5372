package dev.holdgate.cli.sandbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The host's files as one sandbox sees them: read-only, and at their own paths.
 *
 * <p>A read-only bind mount still lets a process connect to a socket or write to a FIFO beneath it. Through an overlay these
 * lead nowhere, even if they are made later, so directories are overlays wherever the host allows. Elsewhere a
 * small one is built again from its files, and a large one is searched for them.
 *
 * <p>Nothing is hidden by a mount on top of it, since the kernel drops that mount when the host replaces the file, as Holdgate
 * does its checkpoint. The directory around it is built again from its other entries.
 */
final class FileView {
    /** Bubblewrap takes 9,000 arguments, and an entry needs up to six. */
    static final int MAX_ENTRIES = 1000;

    private final Set<Path> roots = new TreeSet<>();
    private final Set<Path> named = new TreeSet<>();
    private final Set<Path> links = new TreeSet<>();
    private final Set<Path> omitted = new TreeSet<>();
    private final List<Path> searched = new ArrayList<>();
    private final List<String> options = new ArrayList<>();
    private final List<String> lastOptions = new ArrayList<>();
    private final Predicate<Path> canOverlay;
    private int entries;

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
            include(path);
        }
        for (Path path : read) {
            named.add(checked(path, include(path)));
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

    private Path checked(Path path, Path target) throws IOException {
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
            return target;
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
                    "more than " + MAX_ENTRIES + " files lie beside what the model server must not see, as in "
                            + path.getParent() + ". Give --read a directory that holds only what it needs");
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
        } else if (isUnder(directory, named) && isSmall(directory)) {
            rebuild(directory);
        } else {
            omitSpecialFiles(directory);
            if (holdsOmitted(directory)) {
                rebuild(directory);
            } else {
                Collections.addAll(options, "--ro-bind", name, name);
            }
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

    /** Half of the entries are kept for directories that must be rebuilt. */
    private boolean isSmall(Path directory) throws IOException {
        try (Stream<Path> tree = Files.walk(directory)) {
            return entries + tree.limit(MAX_ENTRIES).count() <= MAX_ENTRIES / 2;
        } catch (UncheckedIOException e) {
            return false;
        }
    }

    /** The system's directories hold software, and take too long to search. */
    private void omitSpecialFiles(Path directory) throws IOException {
        List<Path> starts = isUnder(directory, named)
                ? List.of(directory)
                : named.stream().filter(path -> path.startsWith(directory)).toList();
        for (Path start : starts) {
            if (Files.isDirectory(start) && !isUnder(start, searched)) {
                searched.add(start);
                Files.walkFileTree(start, new SimpleFileVisitor<>() {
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
        }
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

    /** Returns the directories that could not be overlays, and so were only searched for sockets and FIFOs. */
    List<Path> searched() {
        return searched;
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
