package dev.holdgate.release;

import static java.nio.file.attribute.PosixFilePermissions.fromString;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What a release wrote or printed, as kept in {@code release/frozen}. */
final class Frozen {
    static final Path ROOT = Path.of(System.getProperty("holdgate.root"));
    static final Path V0_1_0 = ROOT.resolve("release/frozen/0.1.0");

    private Frozen() {}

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
