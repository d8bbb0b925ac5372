package dev.holdgate.release;

import static java.nio.file.attribute.PosixFilePermissions.fromString;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a release wrote or printed, as kept in {@code release/frozen}. */
final class Frozen {
    static final Path ROOT = Path.of(System.getProperty("holdgate.root"));
    static final Path RELEASES = ROOT.resolve("release/frozen");
    static final Path V0_1_0 = RELEASES.resolve("0.1.0");

    private Frozen() {}

    /** Returns, for each release, its docs' examples of one kind. */
    static Collection<List<Path>> docs(String extension) throws IOException {
        try (Stream<Path> files = Files.walk(RELEASES)) {
            Map<Path, List<Path>> byRelease = files.filter(file ->
                            file.getParent().endsWith("docs") && file.toString().endsWith(extension))
                    .collect(Collectors.groupingBy(Path::getParent));
            assertThat(byRelease).isNotEmpty();
            return byRelease.values();
        }
    }

    /** Copies a directory, and makes it private again, which Git does not keep. */
    static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Path copy = to.resolve(from.relativize(file));
                if (Files.isDirectory(file)) {
                    Files.setPosixFilePermissions(Files.createDirectories(copy), fromString("rwx------"));
                } else {
                    Files.setPosixFilePermissions(Files.copy(file, copy), fromString("rw-------"));
                }
            }
        }
    }

    static List<JsonNode> jsonLines(String text) {
        try (MappingIterator<JsonNode> lines =
                new ObjectMapper().readerFor(JsonNode.class).readValues(text)) {
            return lines.readAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
