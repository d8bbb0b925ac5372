package dev.holdgate.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openjdk.jmh.runner.BenchmarkList;
import org.openjdk.jmh.runner.BenchmarkListEntry;
import org.openjdk.jmh.runner.RunnerException;

class TableTest {
    @Test
    void eachSmallRowHasAFloorThatIsABenchmark() throws RunnerException {
        Markdown table = FloorsCommand.table(benchmark -> {
            String name = "dev.holdgate.bench." + benchmark;
            assertThat(BenchmarkList.defaultList().getAll(null, List.of()))
                    .extracting(BenchmarkListEntry::getUsername)
                    .contains(name);
            return benchmark.contains("loor") ? 1000 : 4000;
        });

        assertThat(table.toString().lines())
                .hasSize(2 + 6)
                .contains("| `batch-row` | 1.00 µs | 4.00 µs | 0.250 | 0.120 |");
    }

    @Test
    void eachRowIsToldAsItComesAndOneThatFailsStopsNoOther() {
        StringWriter out = new StringWriter();
        StringWriter progress = new StringWriter();
        Row broken = new Row("second", "broken", "1000", 1);
        Table.Timer timer = benchmark -> {
            if (benchmark.equals("broken")) {
                throw new RunnerException("after " + progress.toString().lines().count() + " row");
            }
            return Double.parseDouble(benchmark);
        };

        List<Row> failed = new Table(timer, false, new PrintWriter(out), new PrintWriter(progress))
                .print(List.of(new Row("first", "2000", "1000", 4), broken, new Row("third", "3000", "1000", 2)));

        assertThat(failed).containsExactly(broken);
        assertThat(progress.toString().lines())
                .containsExactly(
                        "first: 2.00 µs beside 1.00 µs, ratio 2.000, target 4.000",
                        "second: failed: after 1 row",
                        "third: 3.00 µs beside 1.00 µs, ratio 3.000, target 2.000, missed");
        assertThat(out.toString().lines())
                .hasSize(4)
                .endsWith("| `third` | 3.00 µs | 1.00 µs | 3.000 | 2.000, missed |");
    }
}
