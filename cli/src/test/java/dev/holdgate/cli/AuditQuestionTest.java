package dev.holdgate.cli;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.Revocation;
import dev.holdgate.ped.internal.policy.source.PolicyText;
import dev.holdgate.ped.internal.state.StateOptions;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Matches;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What did this tenant get on Tuesday, under which policy, and who revoked it? The history starts on a Monday. */
class AuditQuestionTest {
    private static final Intent ACME = Evidence.ALLOWED.tenant("acmé").model("minilm");
    private static final Intent ZENITH = Evidence.ALLOWED.tenant("zenith");
    private static final String POLICY = "version: 1 # second\r\nrules: []\n";

    @TempDir
    private static Path root;

    private static Path state;
    private static Path other;

    @BeforeAll
    static void writeTheWeek() throws Refusal {
        state = root.resolve("a");
        other = root.resolve("b");
        try (History week = new History(state, StateOptions.defaults().withSegmentBytes(1024))) {
            adopt(week, "first", Map.of());
            change(week, false, Revocation.tenant("acmé"), "old", "over by Tuesday");
            change(week, true, Revocation.tenant("acmé"), "old", "");
            change(week, false, Revocation.destination("partner"), "eve", "an outage");
            closeSegment(week);
            week.at(ofDays(1).plusHours(8));
            change(week, true, Revocation.destination("partner"), "eve", "mended");
            week.release(ACME.request("r1"), 100);
            week.at(ofDays(1).plusHours(10));
            adopt(week, POLICY, Map.of("rules.toml", "title = 'x'\n"));
            ActId answer = week.consume(ACME.request("r2"), 200);
            week.state.screened(answer, new Matches(new TreeMap<>(Map.of("email", 2L, "card", 1L)), null));
            var _ = week.state.released(answer);
            closeSegment(week);
            week.at(ofDays(2));
            closeSegment(week);
            change(week, false, Revocation.tenant("acmé"), "ann", "<b>unpaid</b>");
            change(week, false, Revocation.tenant("initech"), "ann", "another tenant");
            closeSegment(week);
            week.at(ofDays(3));
            closeSegment(week);
            week.attempt(ACME.request("r3"));
            closeSegment(week);
            week.at(ofDays(4));
            change(week, true, Revocation.tenant("acmé"), "bob", "paid");
            closeSegment(week);
            closeSegment(week);
            assertThat(week.state.compact()).isEmpty();
        }
        try (History node = new History(other)) {
            adopt(node, "another first", Map.of());
            node.at(ofDays(1).plusHours(9));
            ActId slow = node.consume(ACME.request("slow"), 1);
            node.at(ofDays(1).plus(ofHours(9)).plus(ofMinutes(1)));
            node.release(ACME.request("quick"), 2);
            var _ = node.state.released(slow);
        }
    }

    private static void adopt(History log, String text, Map<String, String> files) {
        long epoch = log.state
                .changes()
                .adoptPolicy(new Digest(text.hashCode(), 0, 0, 0))
                .policy();
        log.state.recordPolicy(epoch, new PolicyText(text, new TreeMap<>(files)).encode());
    }

    private static void change(History log, boolean lift, Revocation what, String by, String reason) {
        Attribution who = new Attribution(by, reason);
        var _ = lift ? log.state.lift(what.stored(), who) : log.state.revoke(what.stored(), who);
    }

    private static void closeSegment(History log) {
        Path segments = log.state.directory().resolve("log");
        for (long before = last(segments);
                last(segments) == before;
                log.state.signing().checkpoint()) {
            log.deny(ZENITH, Code.PURPOSE_MISMATCH, "r", "x".repeat(1000));
        }
        var _ = log.state.signing().checkpoint();
    }

    private static long last(Path segments) {
        return Stream.of(segments.toFile().list())
                .filter(name -> name.contains(".seg"))
                .mapToLong(name -> Long.parseLong(name, 0, 12, 10))
                .max()
                .orElseThrow();
    }

    private static Run audit(String command, Object... more) {
        return Run.holdgate(Stream.concat(Stream.of("audit", command, "--state", state), Stream.of(more))
                .toArray());
    }

    private static Run tuesday(String command, Object... more) {
        Stream<Object> day = Stream.of("--tenant", "acme\u0301", "--since", "2026-03-03", "--until", "2026-03-04");
        Run run = audit(command, Stream.concat(day, Stream.of(more)).toArray());
        run.assertExited(0);
        return run;
    }

    @Test
    void oneCommandAnswersItWithoutReadingTheWholeLog() {
        Run run = tuesday("list");

        assertThat(run.out().lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("released", "100 B", "request r1", "policy epoch 1"),
                        line -> assertThat(line).contains("policy epoch 2", "matches (card 1, email 2), 3 redactions"),
                        line -> assertThat(line)
                                .contains("03-02", "revoked", "destination 'partner'", "by eve: an outage"),
                        line -> assertThat(line).contains("03-03", "lifted", "destination 'partner'", "by eve: mended"),
                        line -> assertThat(line).contains("03-04", "revoked", "tenant 'acmé'", "by ann: <b>unpaid</b>"),
                        line -> assertThat(line).contains("03-06", "lifted", "tenant 'acmé'", "by bob: paid"));
        assertThat(run.err()).contains("records were not read");
    }

    @Test
    void aDenialNamesTheRevocationThatCausedIt() {
        Run run = audit("list", "--request", "r3", "--since", "2026-03-05", "--until", "2026-03-06");

        assertThat(run.out().lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("denied", "policy epoch 2", "EF-031", "by ann"),
                        line -> assertThat(line).contains("revoked", "by ann"),
                        line -> assertThat(line).contains("lifted", "by bob"));
        assertThat(audit("list", "--request", "r3", "--json").json().getFirst().get("revocation"))
                .hasToString("{\"by\":\"ann\",\"epoch\":5,\"name\":\"acmé\",\"reason\":\"<b>unpaid</b>\","
                        + "\"scope\":\"tenant\",\"time\":\"2026-03-04T00:00:00.000Z\"}");
        assertThat(audit("list", "--outcome", "in_doubt").out()).isEmpty();
    }

    @Test
    void everyLineOfJsonIsAnActUnlessMoreIsAskedFor() {
        assertThat(tuesday("list", "--json").json())
                .map(act ->
                        act.get("policy_epoch") + " " + act.path("redactions").asInt())
                .containsExactly("1 0", "2 3");
        assertThat(tuesday("list", "--json", "--revocations").json())
                .map(line ->
                        line.get("outcome").asText() + " " + line.path("by").asText())
                .endsWith("revoked ann", "lifted bob");
    }

    @Test
    void severalLogsAreReadAsOneInTheOrderOfTheirTimes() throws IOException {
        List<JsonNode> acts = tuesday("list", "--json", "--state", other).json();

        assertThat(acts).map(act -> act.get("request").asText()).containsExactly("r1", "slow", "quick", "r2");
        assertThat(acts.get(1).get("state").asText()).isEqualTo(other.toString());
        audit("list", "--state", state).assertFailed(2, "twice");
        audit("list", "--state", other, "--archive", root).assertFailed(2, "once for each");
        audit("list", "--state", other, "--follow").assertFailed(2, "one log");
        audit("verify", "--state", other).assertFailed(2, "one log");
        audit("list", "--state", other, "--state", Evidence.copy(other, root.resolve("copy")))
                .assertFailed(2, "copies");
    }

    @Test
    void theReportHasTheSameAnswerAndNothingOfOtherTenants() {
        assertThat(tuesday("report", "--state", other).out())
                .contains("id=\"released\">4<", "id=\"redactions\">3<", "id=\"policies\"", "&lt;b&gt;unpaid", "bob")
                .doesNotContain("zenith", "initech", "<b>", "over by Tuesday");
        assertThat(audit("report", "--request", "r2").out()).contains("id=\"released\">1<", "request r2");
    }

    @Test
    void thePolicyOfAnEpochIsPrintedAsItWasWritten() {
        assertThat(audit("policy").out()).isEqualTo(POLICY);
        assertThat(audit("policy").err()).contains("epoch 2", "rules.toml");
        assertThat(audit("policy", "--epoch", 1).out()).isEqualTo("first");
        assertThat(audit("policy", "--file", "rules.toml").out()).isEqualTo("title = 'x'\n");
        audit("policy", "--file", "other").assertFailed(2, "only rules.toml");
        audit("policy", "--epoch", 3).assertFailed(2, "has not come to");
        audit("policy", "--epoch", 1, "--state", other).assertFailed(2, "different texts");
    }

    @Test
    void linesThatDoNotFitInMemoryAreSortedJustTheSame() throws IOException {
        Random random = new Random(19);
        List<String> lines = new ArrayList<>();
        List<String> sorted = new ArrayList<>();
        try (SortedLines sorter = new SortedLines(200)) {
            for (int i = 0; i < 300; i++) {
                int time = random.nextInt(10);
                lines.add(time + " é " + i);
                sorter.add(time, lines.getLast());
            }
            sorter.drain(sorted::add);
        }
        lines.sort(Comparator.comparingInt(line -> line.charAt(0)));
        assertThat(sorted).isEqualTo(lines);
    }

    @Test
    void aQuestionThatCanHaveNoAnswerIsRefusedAndOneThatHasNoneSaysWhatWasAsked() {
        audit("list", "--since", "2026-03-03", "--until", "2026-03-03").assertFailed(2, "--until must be after");
        assertThat(audit("list", "--tenant", "acem", "--until", "2026-03-04").err())
                .contains("no act matches: tenant acem, before 2026-03-04T00:00:00Z");
    }
}
