package dev.holdgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.holdgate.ped.internal.policy.Policy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code -Dsimulation.runs} sets how many seeds are run, and {@code -Dsimulation.seed} the first.
 *
 * <p>A seed takes about 8 ms of one core with the optimising compiler. A JVM keeps about 30 KB for each seed that it
 * has run, so split a long run by its seeds.
 *
 * <p>Each run is a few processes that own one state directory in turn, and send tensors, batches, streams and calls. It
 * injects:
 *
 * <ul>
 *   <li>destinations, subscribers, tools, producers and listeners that throw or block;
 *   <li>a full disk, failed syncs, and no descriptors, threads or heap;
 *   <li>torn and lost writes, pauses, clock steps, crashes and power losses;
 *   <li>reloads, revocations, lifts and cancellations.
 * </ul>
 *
 * <p>The checker imports nothing of Holdgate, and asserts that:
 *
 * <ul>
 *   <li>no effect comes without consumed authority of the current epoch, or twice;
 *   <li>no effect comes after its outcome, or after a revocation or reload that forbids it has returned;
 *   <li>no budget is exceeded, by true time;
 *   <li>with {@code durability: disk}, evidence is on the disk before every effect and after every recovery;
 *   <li>every act ends, soon after its deadlines at the latest, and every caller's wait ends;
 *   <li>an act that no fault or rule touches is released, and any other is denied only with a code that fits;
 *   <li>the controller never latches, and is ready again once a shortage has passed.
 * </ul>
 *
 * <p>A thread gives way only where it waits, after a decision, and in the host's code. Finer races are left to
 * jcstress.
 */
class SimulationTest {
    private static final int USUAL_RUNS = 400;
    private static final Logger LOG = Logger.getLogger("dev.holdgate");

    private static Map<Rules, Policy> policies;

    @BeforeAll
    static void load(@TempDir Path directory) throws IOException {
        policies = Simulation.policies(directory);
        LOG.setLevel(Level.OFF);
    }

    @AfterAll
    static void restoreLogging() {
        LOG.setLevel(null);
    }

    private static Simulation run(long seed) {
        Simulation simulation = new Simulation(seed, policies);
        assertThatCode(simulation::run).as("seed %d", seed).doesNotThrowAnyException();
        assertThat(simulation.checker.violations().stream().limit(3))
                .as("seed %d", seed)
                .isEmpty();
        return simulation;
    }

    @Test
    @Timeout(value = 12, unit = TimeUnit.HOURS)
    void noRunBreaksAPromise() {
        long first = Long.getLong("simulation.seed", 0);
        int runs = Integer.getInteger("simulation.runs", USUAL_RUNS);
        Map<String, Long> events = new TreeMap<>();
        for (long seed = first; seed < first + runs; seed++) {
            run(seed).events.forEach((event, count) -> events.merge(event, count, Long::sum));
        }
        System.out.println(runs + " runs: " + events);
        if (runs >= USUAL_RUNS) {
            assertThat(events)
                    .as("what the runs reached")
                    .containsKeys(
                            "released TENSOR fast",
                            "released TENSOR safe",
                            "released STREAM fast",
                            "released STREAM safe",
                            "released CALL fast",
                            "released CALL safe",
                            "joined",
                            "batch",
                            "in doubt",
                            "killed",
                            "closed",
                            "power loss",
                            "reloaded",
                            "revoked",
                            "revoked in a shortage",
                            "recovered",
                            "compressed",
                            "short of DISK",
                            "short of DESCRIPTORS",
                            "short of SYNCS",
                            "short of HEAP",
                            "short of THREADS",
                            "threw in a TENSOR",
                            "threw in a STREAM",
                            "threw in a CALL",
                            "blocked in a TENSOR",
                            "blocked in a STREAM",
                            "blocked in a CALL",
                            "interrupted",
                            "ended while blocked",
                            "EF-004 sink:expiry",
                            "EF-012 fast",
                            "EF-012 safe",
                            "EF-031 state:revoked",
                            "EF-080 pool:regions",
                            "cut by EF-012 screened",
                            "cut by EF-031 state:revoked");
        }
    }

    @Test
    void aSeedGivesTheSameRunByteForByte() {
        for (long seed = 0; seed < 20; seed++) {
            assertThat(trace(run(seed))).isEqualTo(trace(run(seed)));
        }
    }

    private static List<String> trace(Simulation simulation) {
        return simulation.drive.cached().entrySet().stream()
                .map(file -> file.getKey() + " "
                        + HexFormat.of().formatHex(file.getValue().cached()) + simulation.events)
                .toList();
    }
}
