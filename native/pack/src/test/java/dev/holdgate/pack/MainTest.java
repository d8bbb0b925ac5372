package dev.holdgate.pack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MainTest {
    private static final Part PASSING = new Part("good", "all", (_, _) -> new Result(Result.Status.PASSED, ""));

    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private final PrintStream out = new PrintStream(printed, true, UTF_8);

    @TempDir
    Path directory;

    @Test
    void theWorstPartGivesTheStatusAndStopsNoOther() throws Exception {
        Part unable = new Part("unable", "all", (_, _) -> Result.notRun("no tool"));
        Part broken = new Part("broken", "all", (_, _) -> {
            throw new IOException("no program");
        });

        assertThat(run(List.of(PASSING))).isZero();
        assertThat(run(List.of(unable, PASSING))).isEqualTo(3);
        assertThat(run(List.of(broken, unable, PASSING))).isEqualTo(1);
        assertThat(printed.toString(UTF_8))
                .containsPattern("Summary.*\nbroken +FAILED .*no program\nunable +NOT RUN .*no tool\ngood +passed ");
    }

    @Test
    void anUnknownPartRunsNothing() throws Exception {
        assertThat(Main.run(List.of("tests", "sanitiser"), out)).isEqualTo(2);
        assertThat(printed.toString(UTF_8)).startsWith("usage:").contains("sanitizer memcheck", "benchmarks gpu-small");
    }

    @Test
    void theDoubleIsNeitherTimedNorSanitized() throws Exception {
        assertThat(runOn("Holdgate driver double, CUDA 12.0", "sanitizer")).isEqualTo(3);
        assertThat(runOn("Holdgate driver double, CUDA 12.0", "benchmarks")).isEqualTo(3);
        assertThat(printed.toString(UTF_8))
                .contains("needs a real GPU", "never timed")
                .doesNotContain("passed");
    }

    @Test
    void aMissingToolIsNamed() throws Exception {
        program("python3", "echo No module named torch; exit 1");

        assertThat(runOn("H100", "sanitizer")).isEqualTo(3);
        assertThat(runOn("H100", "pytorch")).isEqualTo(3);
        assertThat(printed.toString(UTF_8)).contains("compute-sanitizer is not on the path", "No module named torch");
    }

    @Test
    void eachToolOfTheSanitizerWrapsTheTaggedTests() throws Exception {
        program("compute-sanitizer", "echo \"$1 $2\"; for last; do :; done; echo \"$last\"; exit 255");

        assertThat(runOn("H100", "sanitizer")).isEqualTo(1);
        assertThat(printed.toString(UTF_8))
                .contains("--tool=memcheck --error-exitcode=86", "--tool=initcheck", "--include-tag=sanitizer");
    }

    private void program(String name, String body) throws IOException {
        Path file = Files.writeString(directory.resolve(name), "#!/bin/sh\n" + body + "\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }

    private int runOn(String gpu, String group) throws InterruptedException {
        String only = directory.toString();
        Host host = new Host(
                gpu,
                directory.resolve("libcuda.so.1"),
                Map.of("PATH", only, "CUDA_HOME", only, "XDG_CACHE_HOME", only));
        List<Part> parts = new Parts(() -> host, List.of(), Duration.ofMinutes(1), out).all();
        return run(parts.stream().filter(part -> part.group().equals(group)).toList());
    }

    private int run(List<Part> parts) throws InterruptedException {
        return Main.runAndSumUp(parts, Duration.ofMinutes(1), directory, "a GPU", out);
    }
}
