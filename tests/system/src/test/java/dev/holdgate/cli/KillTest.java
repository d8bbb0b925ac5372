package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.cli.tensorfile.TestFiles;
import dev.holdgate.format.act.Value;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.audit.Standing;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Kills a real server over and over. {@code -Dholdgate.kills} and {@code -Dholdgate.seed} make a longer or other run. */
class KillTest {
    private static final int KILLS = Integer.getInteger("holdgate.kills", 5);
    private static final long SEED = Long.getLong("holdgate.seed", 1);
    private static final int KILLED_BY_SIGKILL = 128 + 9;
    private static final String POLICY = """
            version: 1
            destinations:
              partner: {type: directory, path: out}
            rules:
              - {name: safe, effect: allow, class: ACCELERATOR_EGRESS, to: partner, purpose: disk, durability: disk}
              - {name: quick, effect: allow, class: ACCELERATOR_EGRESS, to: partner, purpose: process, durability: process}
            """;

    private final Random random = new Random(SEED);
    /** The name of the tensor that arrived for each act. */
    private final Map<String, String> delivered = new HashMap<>();

    private final Set<String> tensors = new HashSet<>();
    private Site site;

    @Test
    @Timeout(value = 2, unit = HOURS)
    void afterEachKillTheLogVerifiesAndAccountsForEveryFile(@TempDir Path root) throws Exception {
        site = Site.in(root);
        Files.writeString(site.policy(), POLICY);
        for (int kill = 0; kill < KILLS; kill++) {
            // Every fifth is aimed at start-up, so that some land in the recovery from the last.
            kill(kill, kill % 5 == 3 ? ReleaseLoad.OPENING : ReleaseLoad.RELEASING);
            collect();
            Evidence.audit(site, "verify").assertExited(0);
            reconcile();
        }
        EmbeddedPed.open(site.policy(), site.state()).close();
        Report.Intact log = reconcile();
        assertThat(log.count(ActReport.Fate.OPEN)).isZero();
        assertThat(delivered).hasSizeGreaterThan(KILLS);
        assertThat(Evidence.audit(site, "list", "--outcome", "in_doubt", "--json")
                        .json())
                .hasSize((int) log.count(ActReport.Fate.IN_DOUBT));
        System.out.printf("%d kills, seed %d: %d files, %s%n", KILLS, SEED, delivered.size(), log.acts());
    }

    private void kill(int number, String stage) throws Exception {
        ProcessBuilder builder = Run.child(site.policy(), site.state(), number % 2 == 0 ? "disk" : "process", number);
        List<String> command = builder.command();
        command.set(command.indexOf(Main.class.getName()), ReleaseLoad.class.getName());
        Path errors = site.root().resolve("errors");
        Process server = builder.redirectError(errors.toFile()).start();
        try (BufferedReader stages = server.inputReader(UTF_8)) {
            boolean reached = stages.lines().anyMatch(stage::equals);
            assertThat(reached).as(Files.readString(errors)).isTrue();
            Thread.sleep(random.nextInt(stage.equals(ReleaseLoad.OPENING) ? 900 : 200));
            server.toHandle().destroyForcibly();
            int status = server.waitFor();
            assertThat(status).as(Files.readString(errors)).isEqualTo(KILLED_BY_SIGKILL);
        } finally {
            server.destroyForcibly();
        }
    }

    /** Takes the files away, as a recipient would, so that a second delivery could not hide behind the first. */
    private void collect() throws IOException {
        for (Path file : site.arrived()) {
            String name = file.getFileName().toString();
            if (name.endsWith(".safetensors")) {
                var content = TestFiles.readSafetensors(Files.readAllBytes(file));
                assertThat(content).hasSize(1);
                String tensor = content.keySet().iterator().next();
                assertThat(content.get(tensor).bytes()).as(name).isEqualTo(ReleaseLoad.payload(tensor));
                assertThat(tensors.add(tensor)).as("%s arrives once", tensor).isTrue();
                assertThat(delivered.put(name.replace(".safetensors", ""), tensor))
                        .as(name)
                        .isNull();
            } else {
                assertThat(name).startsWith(".").endsWith(".part");
            }
            Files.delete(file);
        }
    }

    /** Every file has a consumption in the log, and every release in the log has a file. */
    private Report.Intact reconcile() {
        Set<String> logged = new HashSet<>();
        Report report = Audit.of(site.state()).list(act -> {
            String id = act.descriptor().id().toString();
            assertThat(logged.add(id)).as("%s is logged once", id).isTrue();
            if (delivered.containsKey(id)) {
                assertThat(Standing.of(act)).as(id).isIn(Standing.RELEASED, Standing.IN_DOUBT);
                assertThat(act.descriptor().subject().attributes().get("tensor"))
                        .isEqualTo(new Value.Text(delivered.get(id)));
            } else {
                assertThat(Standing.of(act)).as(id).isNotEqualTo(Standing.RELEASED);
            }
        });
        assertThat(report).isInstanceOf(Report.Intact.class);
        assertThat(delivered.keySet().stream().filter(id -> !logged.contains(id)))
                .isEmpty();
        return (Report.Intact) report;
    }
}
