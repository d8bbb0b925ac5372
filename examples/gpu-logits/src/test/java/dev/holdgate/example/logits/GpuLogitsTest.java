package dev.holdgate.example.logits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.holdgate.cuda.CudaDriver;
import dev.holdgate.testing.DriverDouble;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;

/** Runs the example as its launcher does, in a process of its own. */
class GpuLogitsTest {
    @TempDir
    Path directory;

    private record Run(int status, String out, String err) {}

    @Test
    @Tag("cuda")
    @EnabledOnOs(architectures = "amd64", disabledReason = "JCuda has no native library for this processor")
    void throughJCudaOneTenantGetsTheTopFiveAndTheOtherNothing() throws Exception {
        requireDriver();

        assertGoverned(run(example("cuda", "state")), "DEVICE");
    }

    @Test
    void soItIsWithAJavaProducerAndNoDriverAsTheReadmeShows() throws Exception {
        Run run = run(withoutGpu(example("emulated", "state")));

        assertGoverned(run, "EMULATED");
        assertThat(Path.of("README.md"))
                .content(UTF_8)
                .contains(run.out().replaceAll("\\(act [-0-9a-f]+\\)", "(act ID)"));
    }

    @Test
    void askingForCudaWhereThereIsNoneIsAnError() throws Exception {
        Run run = run(withoutGpu(example("cuda", "state")));

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains("gpu-logits: CUDA device 0 is not available: ");
    }

    @Test
    void theBackendMustBeNamed() throws Exception {
        Run usage = new Run(2, "", "usage: run cuda|emulated STATE_DIR\n");

        assertThat(run(example("state"))).isEqualTo(usage);
        assertThat(run(example("cpu", "state"))).isEqualTo(usage);
    }

    private static void assertGoverned(Run run, String custody) {
        float[] logits = Model.logits();
        String topFive = IntStream.range(0, Model.VOCABULARY)
                .boxed()
                .sorted(comparingDouble(token -> -logits[token]))
                .limit(5)
                .map(token -> "  token " + token + ": " + logits[token] + "\n")
                .collect(joining());

        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.out())
                .startsWith("custody: " + custody + "\nacme received 40 bytes\n" + topFive
                        + "globex received 0 bytes\n  EF-020: This may not go to that destination. (act ")
                .doesNotContain("top-five")
                .hasLineCount(13);
        assertAnswered(run.out().substring(run.out().indexOf("acme's answer")), logits);
    }

    /** Each backend gives the README's answer, whose log probabilities are true to the policy's seven bits. */
    private static void assertAnswered(String answer, float[] logits) {
        assertThat(Path.of("README.md")).content(UTF_8).contains(answer);
        double log = Math.log(IntStream.range(0, Model.VOCABULARY)
                .mapToDouble(token -> Math.exp(logits[token]))
                .sum());
        assertThat(Pattern.compile("<(\\d+)>: (\\S+), beside \\[<25781>, <8292>]")
                        .matcher(answer)
                        .results())
                .hasSize(3)
                .allSatisfy(line -> assertThat(Double.parseDouble(line.group(2)))
                        .isCloseTo(logits[Integer.parseInt(line.group(1))] - log, withinPercentage(100.0 / 256)));
    }

    private static void requireDriver() {
        if (DriverDouble.isInUse()) {
            DriverDouble.reset();
            return;
        }
        try {
            var _ = CudaDriver.probe();
        } catch (IllegalStateException e) {
            abort("it needs a GPU: " + e.getMessage());
        }
    }

    private static ProcessBuilder example(String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Dholdgate.home=" + Path.of("").toAbsolutePath(),
                "-cp",
                System.getProperty("java.class.path"),
                GpuLogits.class.getName());
        builder.command().addAll(List.of(arguments));
        return builder;
    }

    private static ProcessBuilder withoutGpu(ProcessBuilder builder) {
        builder.environment().remove("LD_LIBRARY_PATH");
        builder.environment().put("CUDA_VISIBLE_DEVICES", "-1");
        return builder;
    }

    private Run run(ProcessBuilder builder) throws Exception {
        Path err = directory.resolve("err");
        Process process = builder.directory(directory.toFile())
                .redirectError(err.toFile())
                .start();
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Run(process.waitFor(), out, Files.readString(err));
    }
}
