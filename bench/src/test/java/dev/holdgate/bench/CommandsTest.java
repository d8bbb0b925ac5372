package dev.holdgate.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testing.DriverDouble;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.ExitCode;

/** Runs each measuring program for a moment, and looks at the form of what it prints but at no time. */
class CommandsTest {
    private final StringWriter printed = new StringWriter();

    @Test
    void latencyPrintsThreeLinesAndPlotsThem(@TempDir Path directory) throws Exception {
        Path plot = directory.resolve("latency.svg");

        assertThat(run("latency", "--seconds=0.05", "--large-mib=1", "--plot=" + plot))
                .isZero();

        List<String> lines = List.of("Alone", "While another destination stalls", "While 1 MiB acts pass");
        assertThat(printed.toString()).contains(lines).contains("p99.9");
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(plot.toFile())
                        .getDocumentElement()
                        .getTextContent())
                .contains(lines);
    }

    @Test
    void costPrintsHeapAndIdleCpu() {
        assertThat(run("cost", "--seconds=0.02")).isZero();
        assertThat(printed.toString())
                .containsPattern("256 in flight \\| [1-9][\\d,]+ bytes")
                .contains("% of a core");
    }

    @Test
    void scalingPrintsEachStep() {
        assertThat(run("scaling", "--seconds=0.001", "--only=flight,batch,selectors"))
                .isZero();
        assertThat(printed.toString().lines()).hasSize(2 + 4 + 4 + 3);
    }

    @Test
    void logPrintsSizesAndTimes() {
        assertThat(run("log", "--acts=600", "--days=3", "--tenants=2")).isZero();
        assertThat(printed.toString()).contains("| Compressed", "| List one tenant's day", "| Verify it all");
    }

    @Test
    void soakWatchesEveryGauge() {
        // Memory grows while the JVM warms up, so a soak this short may fail or pass.
        run("soak", "--minutes=0.001");
        assertThat(printed.toString())
                .contains("| Heap after GC", "| Native memory", "| Resident set", "| File handles");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "-1", "NaN", "1,5", "20m"})
    void aLengthThatIsNoNumberAboveZeroIsRefused(String minutes) {
        assertThat(run("soak", "--minutes=" + minutes)).isEqualTo(ExitCode.USAGE);
        assertThat(printed.toString()).contains("'" + minutes + "' is not a number above zero");
    }

    @Test
    @Tag("double")
    void gpuRefusesTheDouble() {
        DriverDouble.reset();

        assertThat(run("--gpu")).isEqualTo(ExitCode.USAGE);
        assertThat(printed.toString())
                .startsWith("bench/run: --gpu needs a real GPU: libcuda.so.1 is the driver double");
    }

    private int run(String... arguments) {
        PrintWriter writer = new PrintWriter(printed, true);
        return Main.commandLine().setOut(writer).setErr(writer).execute(arguments);
    }
}
