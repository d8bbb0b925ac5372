package dev.holdgate.cli.sandbox;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * How a path resolves on the host. A sandbox needs both parts for the path to work there as it was typed.
 *
 * @param links the symbolic links on the way, each named through real directories
 * @param target where it ends, which need not exist
 */
record Route(List<Path> links, Path target) {
    private static final int MAX_LINKS = 40;

    static Route of(Path path) throws IOException {
        List<Path> links = new ArrayList<>();
        Path target = follow(path.toAbsolutePath(), links);
        return new Route(List.copyOf(links), target);
    }

    private static Path follow(Path absolute, List<Path> links) throws IOException {
        Path at = Path.of("/");
        for (Path name : absolute) {
            Path next = at.resolve(name).normalize();
            if (Files.isSymbolicLink(next)) {
                links.add(next);
                if (links.size() > MAX_LINKS) {
                    throw new FileSystemException(absolute.toString(), null, "too many levels of symbolic links");
                }
                next = follow(at.resolve(Files.readSymbolicLink(next)), links);
            }
            at = next;
        }
        return at;
    }
}
