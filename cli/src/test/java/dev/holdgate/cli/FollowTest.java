package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Refusal;
import dev.holdgate.cli.terminal.Terminal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.ped.audit.EvidenceEvent;
import dev.holdgate.ped.audit.EvidenceReader;
import dev.holdgate.ped.internal.state.StateOptions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FollowTest {
    private static final int KILLS = Integer.getInteger("holdgate.followerKills", 2);

    private Site site;
    private Path cursorFile;

    @BeforeEach
    void setUp(@TempDir Path root) throws IOException {
        site = Site.in(root);
        cursorFile = root.resolve("cursor");
    }

    private void release(String... tenants) throws Refusal {
        try (History log = new History(site.state())) {
            for (String tenant : tenants) {
                log.release(Evidence.ALLOWED.tenant(tenant), 1);
            }
        }
    }

    private List<JsonNode> news() {
        Run run = Evidence.audit(site, "list", "--json", "--cursor-file", cursorFile);
        run.assertExited(0);
        return run.json();
    }

    @Test
    void aCursorFileGivesEachRunWhatIsNewAndStaysPutIfTheReceiverFails() throws Exception {
        release("a", "b");
        List<JsonNode> first = news();
        assertThat(first).hasSize(2);
        assertThat(news()).isEmpty();
        release("c");

        OutputStream broken = OutputStream.nullOutputStream();
        broken.close();
        String[] again = {"audit", "list", "--state", site.state().toString(), "--cursor-file", cursorFile.toString()};
        assertThat(Main.run(new Terminal(broken, OutputStream.nullOutputStream(), false), again))
                .isEqualTo(1);

        assertThat(news()).map(act -> act.get("tenant").asText()).containsExactly("c");
        String cursor = first.getFirst().get("cursor").asText();
        assertThat(Evidence.audit(site, "list", "--after-cursor", cursor, "--tenant", "b")
                        .out())
                .hasLineCount(1)
                .contains("tenant b");
    }

    @Test
    void aTenantsFeedHasNothingOfOthersWhereverItBegins() throws Exception {
        try (History log = new History(site.state())) {
            log.doubt(Evidence.ALLOWED.tenant("a"), 1, "lost");
            log.doubt(Evidence.ALLOWED.tenant("b"), 1, "lost");
        }
        List<JsonNode> acts = news();
        for (JsonNode act : acts) {
            Run.holdgate("resolve", "--state", site.state(), act.get("act").asText(), "--effected", "--by", "ann")
                    .assertExited(0);
            Run.holdgate(
                            "revoke",
                            "--state",
                            site.state(),
                            "--tenant",
                            act.get("tenant").asText())
                    .assertExited(0);
        }

        List<JsonNode> own = Evidence.audit(site, "list", "--json", "--cursor-file", cursorFile, "--tenant", "a")
                .json();

        assertThat(own).hasSize(2);
        assertThat(own.getFirst().get("act")).isEqualTo(acts.getFirst().get("act"));
        assertThat(own.getLast().get("name").asText()).isEqualTo("a");
    }

    @Test
    void aBadCursorIsRefusedAndItsFileIsLeftAlone() throws Exception {
        release("a");
        Path backup = Evidence.copy(site.state(), site.root().resolve("backup"));
        release("b");
        String cursor = news().getLast().get("cursor").asText();

        Evidence.audit(site, "list", "--after-cursor", "").assertFailed(2, "cursor");
        Evidence.audit(site, "list", "--cursor-file", site.policy()).assertFailed(2, "policy.yaml");
        assertThat(site.policy()).hasContent(Site.POLICY);
        Evidence.audit(site, "list", "--cursor-file", site.root().resolve("none/cursor"))
                .assertFailed(2, "directory");
        Run.holdgate("audit", "list", "--follow", "--state", backup, "--after-cursor", cursor)
                .assertFailed(3, "EF-032");
        new History(site.root().resolve("another")).close();
        Run.holdgate("audit", "list", "--follow", "--state", site.root().resolve("another"), "--after-cursor", cursor)
                .assertFailed(2, "the cursor is of the log");
    }

    @Test
    void theJavaReaderWaitsForEventsAndGivesTheCommandsLines() throws Exception {
        release("a");
        EvidenceReader reader = EvidenceReader.open(site.state());
        EvidenceEvent first = reader.poll(Duration.ZERO).orElseThrow();
        assertThat(reader.poll(Duration.ofMillis(1))).isEmpty();

        CompletableFuture<Run> revoking = CompletableFuture.supplyAsync(
                () -> Run.holdgate("revoke", "--state", site.state(), "--tenant", "a", "--by", "ann"));
        EvidenceEvent second = reader.poll(Duration.ofMinutes(1)).orElseThrow();
        revoking.join().assertExited(0);
        reader.close();

        assertThat(second.fields()).containsEntry("outcome", "revoked").containsEntry("by", "ann");
        assertThat(news()).isEqualTo(Run.jsonLines(first.json() + "\n" + second.json()));
        try (EvidenceReader resumed = EvidenceReader.open(site.state(), first.cursor())) {
            assertThat(resumed.poll(Duration.ZERO)).map(EvidenceEvent::json).hasValue(second.json());
        }
        assertThatThrownBy(() -> reader.poll(Duration.ZERO)).isInstanceOf(IllegalStateException.class);
    }

    /** For the full size, run it with {@code -Dholdgate.followerKills=50}. */
    @Test
    void aFollowerThatIsKilledAgainAndAgainSeesEveryAct() throws Exception {
        release("first");
        AtomicBoolean stop = new AtomicBoolean();
        CompletableFuture<Long> owner =
                CompletableFuture.supplyAsync(() -> serve(stop), task -> new Thread(task).start());
        Map<String, JsonNode> received = new HashMap<>();
        List<JsonNode> lines = new ArrayList<>();
        Random random = new Random(19);
        try {
            for (int kill = 0; kill < KILLS; kill++) {
                lines.addAll(followUntilKilled(1 + random.nextInt(KILLS * 40)));
            }
        } finally {
            stop.set(true);
        }
        long acts = 1 + owner.join();
        lines.addAll(news());

        for (JsonNode line : lines) {
            assertThat(received.computeIfAbsent(line.get("cursor").asText(), _ -> line))
                    .isEqualTo(line);
        }
        assertThat(received).hasSize((int) acts);
        assertThat(received.values().stream().map(act -> act.get("act")).distinct())
                .hasSize((int) acts);
        IO.println(KILLS + " kills, " + acts + " acts, " + (lines.size() - acts) + " repeats dropped");
    }

    /** Releases acts, and returns how many. It restarts often, and each run has one act that stays open throughout. */
    private long serve(AtomicBoolean stop) {
        long acts = 0;
        while (!stop.get()) {
            try (History log = new History(site.state(), StateOptions.defaults().withSegmentBytes(1 << 15))) {
                ActId slow = log.consume(Evidence.ALLOWED.tenant("slow"), 1);
                for (int left = 500; left > 0 && !stop.get(); left--, acts++) {
                    log.release(Evidence.ALLOWED, 1);
                    LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
                }
                var _ = log.state.released(slow);
                acts++;
                var _ = log.state.compact();
            } catch (Refusal e) {
                throw new AssertionError(e);
            }
        }
        return acts;
    }

    /** Returns every whole line that the follower wrote. */
    private List<JsonNode> followUntilKilled(int lines) throws IOException, InterruptedException {
        Process follower = Run.child(
                        "audit", "list", "--follow", "--json", "--state", site.state(), "--cursor-file", cursorFile)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (BufferedReader out = follower.inputReader(UTF_8)) {
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < lines; i++) {
                String line = out.readLine();
                assertThat(line).as("the follower's output").isNotNull();
                text.append(line).append('\n');
            }
            // Unlike Process's own method, this leaves the pipe open.
            follower.toHandle().destroyForcibly();
            text.append(out.readAllAsString());
            assertThat(follower.waitFor()).isEqualTo(128 + 9);
            return Run.jsonLines(text.substring(0, text.lastIndexOf("\n")));
        } finally {
            follower.destroyForcibly();
        }
    }
}
