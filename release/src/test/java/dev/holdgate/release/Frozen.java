package dev.holdgate.release;

import static java.nio.file.attribute.PosixFilePermissions.fromString;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdgate.cli.InProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** What a release wrote or printed, as kept in {@code release/frozen}. */
final class Frozen {
    static final Path ROOT = Path.of(System.getProperty("holdgate.root"));
    static final Path RELEASES = ROOT.resolve("release/frozen");
    static final Path V0_1_0 = RELEASES.resolve("0.1.0");
    static final Path V0_2_0 = RELEASES.resolve("0.2.0");

    private Frozen() {}

    static List<Path> releases() throws IOException {
        try (Stream<Path> releases = Files.list(RELEASES)) {
            return releases.sorted().toList();
        }
    }

    /** Returns, for each release, its docs' examples of one kind. */
    static Collection<List<Path>> docs(String extension) throws IOException {
        List<List<Path>> byRelease = new ArrayList<>();
        for (Path release : releases()) {
            try (Stream<Path> files = Files.walk(release.resolve("docs"))) {
                byRelease.add(files.filter(file -> file.toString().endsWith(extension))
                        .toList());
            }
        }
        assertThat(byRelease).isNotEmpty().noneMatch(List::isEmpty);
        return byRelease;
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

    /** Runs a command that must succeed, and returns what it printed. */
    static String holdgate(String... arguments) {
        InProcess run = InProcess.run("", arguments);
        assertThat(run.status()).as(run.err()).isZero();
        return run.out();
    }

    /** Checks that the lines have every member that those in a file had, with the same value. */
    static void assertAsItWas(List<JsonNode> lines, Path then) throws IOException {
        assertThat(lines)
                .isNotEmpty()
                .zipSatisfy(
                        jsonLines(Files.readString(then)),
                        (now, was) -> was.properties()
                                .forEach(member -> assertThat(now.get(member.getKey()))
                                        .as("%s of %s", member.getKey(), was)
                                        .isEqualTo(member.getValue())));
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
