package dev.holdgate.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiBreaksTest {
    private static final String RELEASED = """
        public class Api {
            public sealed interface Shape {}
            public record Round(int radius) implements Shape {}
            public enum Size { SMALL }
            public enum Code { FIRST }
            public void draw() {}
        }""";

    private static Path released;

    @BeforeAll
    static void release(@TempDir Path directory) throws IOException {
        released = jar(RELEASED, directory);
    }

    private static Path jar(String source, Path directory) throws IOException {
        String classes = directory.resolve("classes").toString();
        Path jar = directory.resolve("api.jar");
        Path file = Files.writeString(directory.resolve("Api.java"), source);
        run("javac", "-proc:none", "-cp", classes, "-d", classes, file.toString());
        run("jar", "cf", jar.toString(), "-C", classes, ".");
        return jar;
    }

    private static void run(String tool, String... arguments) {
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        public enum Size | public record Square() implements Shape {} public enum Size | Api.Shape#Square
        SMALL | SMALL, LARGE | Api.Size#LARGE
        public sealed | public | Api.Shape
        public void draw() {} | '' | Api#draw
        int radius | int radius, int edge | Api.Round#new
        public enum Code { FIRST } | '' | Api.Code
        FIRST | FIRST, SECOND | ''
        public void draw() {} | public void draw() {} public void fill() {} | ''
        """)
    void aBreakIsNamedAndAnAdditionIsNone(String from, String to, String name, @TempDir Path directory)
            throws IOException {
        Path current = jar(RELEASED.replace(from, to), directory);

        assertThat(String.join(
                        " ",
                        ApiBreaks.between(released, current, Set.of("Api$Shape", "Api$Size"))
                                .keySet()))
                .isEqualTo(name);
    }
}
