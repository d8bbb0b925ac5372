package dev.holdgate.pack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.pack.Result.Status;
import dev.holdgate.testing.Outside;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.console.ConsoleLauncher;

class TestRunTest {
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private Duration partLimit = Duration.ofMinutes(2);

    @TempDir
    Path directory;

    @Test
    void everyTestIsToldOnceWhateverBecameOfThoseBeforeIt() throws Exception {
        Result result = run(junit(List.of(), Samples.Endings.class));

        assertThat(result).isEqualTo(Result.failed("2 passed, 3 failed, 1 skipped"));
        assertThat(printed.toString(UTF_8))
                .containsSubsequence(
                        "ok      Samples$Endings.ends 1",
                        "expected: \"passes\"",
                        "FAILED  Samples$Endings.ends 3: hung for 12 s",
                        "at dev.holdgate.pack.Samples.hang",
                        "FAILED  Samples$Endings.ends 4: exited with status 134",
                        "skipped Samples$Endings.ends 5: something is missing",
                        "ok      Samples$Endings.ends 6");
        assertThat(ProcessHandle.current().descendants()).isEmpty();
    }

    @Test
    void aCrashInSetUpOrInADynamicTestIsNotRepeated() throws Exception {
        Result result = run(junit(List.of(), Samples.CrashInSetUp.class, Samples.Dynamic.class));

        assertThat(result).isEqualTo(Result.failed("1 passed, 2 failed, 0 skipped"));
    }

    @Test
    void pytestGoesOnInTheSameWay() throws Exception {
        Files.writeString(directory.resolve("test_samples.py"), """
                import os, pytest
                def test_fails(): assert 1 + 1 == 3
                def test_skips(): pytest.skip("something is missing")
                def test_passes(): assert 1 + 1 == 2
                def test_crashes(): os._exit(134)
                """);
        Path python = new Host("", directory, System.getenv())
                .pythons().stream()
                        .filter(TestRunTest::hasPytest)
                        .findFirst()
                        .orElseGet(
                                () -> Outside.missing("Python with pytest (set HOLDGATE_PYTHON, or run .ci/python)"));

        assertThat(run(Parts.pytest(python, directory))).isEqualTo(Result.failed("1 passed, 2 failed, 1 skipped"));
        assertThat(printed.toString(UTF_8))
                .containsSubsequence(
                        "1 + 1 == 3", "test_skips: something is missing", "test_crashes: exited with status 134");
    }

    private static boolean hasPytest(Path python) {
        try {
            return new ProcessBuilder(python.toString(), "-c", "import pytest")
                            .start()
                            .onExit()
                            .join()
                            .exitValue()
                    == 0;
        } catch (IOException _) {
            return false;
        }
    }

    @Test
    void eachTestIsInOneShare() throws Exception {
        for (int share = 0; share < 2; share++) {
            List<String> properties = List.of("-Dholdgate.pack.shares=2", "-Dholdgate.pack.share=" + share);
            assertThat(run(junit(properties, Samples.Passing.class)).status()).isEqualTo(Status.PASSED);
        }

        assertThat(printed.toString(UTF_8).lines())
                .containsExactlyInAnyOrder("  ok      Samples$Passing.a", "  ok      Samples$Passing.b");
    }

    @Test
    void aSanitizersFindingFailsAPartWhoseTestsPassed() throws Exception {
        Result result = run(script("event PASS one; event END_OF_RUN; echo ========= Invalid read; exit 86"));

        assertThat(result).isEqualTo(Result.failed("1 passed, 1 failed, 0 skipped"));
        assertThat(printed.toString(UTF_8)).containsSubsequence("Invalid read", "exited with status 86");
    }

    @Test
    void aPartWhoseTestsAllSkipHasNotPassed() throws Exception {
        assertThat(run(script("event SKIP one; event END_OF_RUN")).status()).isEqualTo(Status.NOT_RUN);
    }

    @Test
    void aWorkerThatEndsEarlyHasNotPassedWhateverItsStatus() throws Exception {
        assertThat(run(script("printf 'no such option'")))
                .isEqualTo(Result.failed("0 passed, 1 failed, 0 skipped, and the rest did not run"));
        assertThat(printed.toString(UTF_8)).contains("no such option");
    }

    @Test
    void aPartEndsAtItsDeadline() throws Exception {
        partLimit = Duration.ofSeconds(2);

        assertThat(run(script("event PASS one; event START two; sleep 100")))
                .isEqualTo(Result.failed("1 passed, 1 failed, 0 skipped, and the rest did not run"));
        assertThat(printed.toString(UTF_8)).contains("two: the part ran out of time");
    }

    private Result run(ProcessBuilder worker) throws Exception {
        return new TestRun(worker, Duration.ofSeconds(12), new PrintStream(printed, true, UTF_8))
                .run(directory.resolve("log"), Deadline.after(partLimit));
    }

    private static ProcessBuilder script(String body) {
        return new ProcessBuilder(
                "sh", "-c", "event() { printf '@@pack\\t%s\\t%s\\t%s\\n' $1 \"$2\" \"$2\"; }; " + body);
    }

    private static ProcessBuilder junit(List<String> properties, Class<?>... classes) {
        List<String> options = new ArrayList<>(properties);
        options.addAll(List.of("-XX:TieredStopAtLevel=1", "-Djunit.jupiter.extensions.autodetection.enabled=true"));
        ProcessBuilder worker = new ProcessBuilder(Host.java(options, ConsoleLauncher.class));
        worker.command().addAll(List.of("execute", "--details=none"));
        for (Class<?> selected : classes) {
            worker.command().add("--select-class=" + selected.getName());
        }
        return worker;
    }
}
