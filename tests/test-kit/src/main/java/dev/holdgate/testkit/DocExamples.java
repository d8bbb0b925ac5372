package dev.holdgate.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Compiles and runs the examples of a page, exactly as they are printed there. */
public final class DocExamples {
    private static final String IMPORTS = """
            import static dev.holdgate.DType.*;
            import dev.holdgate.*;
            import dev.holdgate.ped.*;
            import dev.holdgate.ped.audit.*;
            import dev.holdgate.region.*;
            """;

    private DocExamples() {}

    /**
     * Returns a page's text. Its path starts at the repository's root, and {@code docs/text.md#Patterns} names the one
     * section under the heading {@code ## Patterns}.
     */
    public static String text(String page) throws IOException {
        String[] parts = page.split("#", 2);
        String text = Files.readString(Path.of(System.getProperty("holdgate.root"), parts[0]));
        if (parts.length == 1) {
            return text;
        }
        return Stream.of(text.split("\n## "))
                .filter(section -> section.startsWith(parts[1] + "\n"))
                .findFirst()
                .orElseThrow(() -> new AssertionError("there is no " + page));
    }

    /** Returns the fenced blocks in one language of a page or a section, in order. */
    public static List<String> blocks(String page, String language) throws IOException {
        return Pattern.compile("(?ms)^```" + language + "\n(.*?)^```$")
                .matcher(text(page))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    /** Runs a page's first Java block beside its first YAML block, and returns what it printed. */
    public static String run(String page, Path directory) throws IOException, InterruptedException {
        return run(blocks(page, "java").getFirst(), blocks(page, "yaml").getFirst(), directory);
    }

    /**
     * Runs statements as the body of a {@code main} method, in a new JVM whose working directory has the policy as
     * {@code policy.yaml}. Holdgate's public packages and {@code java.base} are imported.
     */
    public static String run(String statements, String policy, Path directory)
            throws IOException, InterruptedException {
        Files.writeString(directory.resolve("policy.yaml"), policy);
        Path source = Files.writeString(
                directory.resolve("Example.java"), IMPORTS + "void main() throws Exception {\n" + statements + "}\n");
        // This JVM's compiler is warm after the first example.
        ByteArrayOutputStream faults = new ByteArrayOutputStream();
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, faults, faults, "-proc:none", source.toString()))
                .as(() -> faults.toString(UTF_8))
                .isZero();
        Path errors = directory.resolve("errors.txt");
        Process java = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path") + File.pathSeparator + ".",
                        "Example")
                .directory(directory.toFile())
                .redirectError(errors.toFile())
                .start();
        String printed = new String(java.getInputStream().readAllBytes(), UTF_8);
        int status = java.waitFor();
        assertThat(status).as(Files.readString(errors)).isZero();
        return printed;
    }
}
