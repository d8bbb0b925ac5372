package dev.holdgate.ped.internal.state;

import static dev.holdgate.spi.state.Durability.PROCESS;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.audit.EventFeed;
import dev.holdgate.ped.internal.log.Frames;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Matches;
import dev.holdgate.spi.state.ReviewApproval;
import dev.holdgate.spi.state.Revocation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class EventFeedTest {
    private final SmallLog log = new SmallLog();
    private final Machine machine = log.machine;

    private static List<Map<String, Object>> drain(EventFeed feed) {
        List<Map<String, Object>> events = new ArrayList<>();
        for (EventFeed.Event event = feed.next(); event != null; event = feed.next()) {
            events.add(event.fields());
        }
        return events;
    }

    private List<Map<String, Object>> after(Object cursor) {
        try (EventFeed feed = machine.audit().follow((String) cursor)) {
            return drain(feed);
        }
    }

    private String end() {
        machine.pass(ofSeconds(2));
        return (String) after(null).getLast().get("cursor");
    }

    @Test
    void everyCursorLeadsToTheSameEventsWhateverWasOpenAcrossSegmentsAndCrashes() throws Exception {
        log.state.changes().adoptPolicy(new Digest(1, 1, 1, 1));
        Descriptor slow = log.samples.act("slow", 1);
        log.state.referred(slow, List.of("watch"));
        log.state.approved(new ReviewApproval(slow.id(), "ann", 6, 7, 8));
        log.closeSegments(1);
        Samples.consume(log.state, slow, PROCESS);
        log.state.referred(log.samples.act("waiting", 1), List.of("watch"));
        log.state.referred(log.samples.act("waiting", 2), List.of("watch"));
        Samples.consume(log.state, log.samples.act("crashed", 1), PROCESS);
        log.state.changes().adoptPolicy(new Digest(2, 2, 2, 2));
        machine.pass(ofMillis(50));
        Samples.consume(log.state, slow, PROCESS);
        log.state.screened(slow.id(), new Matches(new TreeMap<>(Map.of("email", 2L)), null));
        log.state.revoke(new Revocation(Revocation.Scope.TENANT, "bad"), new Attribution("bob", "unpaid"));
        log.closeSegments(2);
        EventFeed steady = machine.audit().follow(null);
        List<Map<String, Object>> all = drain(steady);
        assertThat(all).map(event -> event.get("tenant")).contains("acme").doesNotContain("slow", "waiting");

        log.state.released(slow.id());
        log.state.compact();
        machine.pass(ofMillis(6));
        machine.kill();
        machine.open().close();

        try (EventFeed resumed = machine.audit().follow(steady.cursor())) {
            all.addAll(drain(resumed));
        }
        assertThat(all).isEqualTo(after(null));
        assertThat(all).map(event -> (String) event.get("cursor")).isSorted().doesNotHaveDuplicates();
        assertThat(all).filteredOn(event -> event.containsKey("act")).hasSameSizeAs(machine.acts());
        assertThat(all)
                .filteredOn(event -> "waiting".equals(event.get("tenant")))
                .hasSize(2);
        assertThat(all)
                .filteredOn(event -> "slow".equals(event.get("tenant")))
                .singleElement()
                .satisfies(event -> assertThat(event)
                        .containsEntry("policy_epochs", List.of(1L, 2L))
                        .containsEntry("redactions", 2L)
                        .containsEntry("approved_acts", 7L));
        assertThat(all)
                .filteredOn(event -> "revoked".equals(event.get("outcome")))
                .singleElement()
                .satisfies(event -> assertThat(event).containsEntry("by", "bob").containsEntry("reason", "unpaid"));
        for (int i = 0; i < all.size(); i++) {
            assertThat(after(all.get(i).get("cursor"))).isEqualTo(all.subList(i + 1, all.size()));
        }
    }

    @Test
    void nothingIsGivenOutThatALossOfPowerCouldTakeBack() throws Exception {
        for (int millis : new int[] {0, 1, 6, 500, 1100}) {
            log.samples.release(log.state, 2);
            machine.pass(ofMillis(millis));
            List<Map<String, Object>> given = after(null);

            machine.losePower();
            log.state = machine.open();

            assertThat(after(null).subList(0, given.size())).isEqualTo(given);
        }
        assertThat(after(null)).hasSizeGreaterThanOrEqualTo(6);
    }

    @Test
    void anIdleFeedReadsOnlyTheHeadAndGoesOnWhenTheOwnerIsBack() throws Exception {
        log.closeSegments(1);
        log.state.close();
        try (EventFeed feed = machine.audit().follow(null)) {
            assertThat(drain(feed)).isNotEmpty();
            machine.disk.filesRead.clear();
            assertThat(feed.next()).isNull();
            assertThat(machine.disk.filesRead).containsExactly(log.files().head());

            log.state = machine.open();
            log.samples.release(log.state, 1);
            log.state.compact();
            machine.pass(ofSeconds(2));
            assertThat(drain(feed)).hasSize(1);
        }
    }

    @Test
    void aRollbackShowsWhetherTheLogIsShorterOrHasBeenWrittenAgain() throws Exception {
        log.samples.release(log.state, 1);
        log.state.close();
        MemoryDisk backup = machine.disk.afterKill();
        log.state = machine.open();
        log.samples.release(log.state, 2);
        String cursor = end();

        machine.restartWith(backup);
        assertRefused(cursor, StateException.Kind.ROLLED_BACK, "the log has only");
        log.state = machine.open();
        log.closeSegments(2);
        assertRefused(cursor, StateException.Kind.ROLLED_BACK, "other records");
    }

    @Test
    void aRestoreUnderARunningFeedIsARollbackToo() throws Exception {
        log.state.close();
        byte[] head = machine.disk.get(log.files().head());
        byte[] segment = machine.disk.get(Machine.segment(1));
        log.state = machine.open();
        log.samples.release(log.state, 1);
        log.state.close();
        try (EventFeed feed = machine.audit().follow(null)) {
            assertThat(drain(feed)).hasSize(1);
            machine.disk.put(log.files().head(), head);
            machine.disk.put(Machine.segment(1), segment);

            assertThatThrownBy(feed::next).hasMessageStartingWith("EF-032");
        }
    }

    @Test
    void aCursorOfAnotherLogOrOfASegmentThatIsGoneSaysSo() throws Exception {
        log.samples.release(log.state, 1);
        String cursor = end();
        assertRefused(
                cursor.replaceFirst(":[0-9a-f]{8}-", ":00000000-"),
                StateException.Kind.UNUSABLE,
                "the cursor is of the log");
        assertThatThrownBy(() -> after(cursor.substring(0, 60))).isInstanceOf(IllegalArgumentException.class);

        log.closeSegments(3);
        byte[] first = machine.disk.get(Machine.segment(1));
        machine.disk.delete(Machine.segment(1));
        assertRefused(cursor, StateException.Kind.UNUSABLE, "not here");

        machine.disk.put(Machine.segment(1), first);
        log.retain(1);
        log.restartAfter(ofDays(3));
        log.state.compact();
        assertRefused(cursor, StateException.Kind.UNUSABLE, "retention has deleted");
    }

    @Test
    void aChangedRecordIsNotGivenOutEvenWithItsChecksumMended() throws Exception {
        log.samples.release(log.state, 1);
        log.state.close();
        byte[] file = machine.disk.get(Machine.segment(1));
        int offset = 0;
        byte[] body = Frames.body(file, 1, 0);
        while (body[1] != 1) {
            offset += Frames.HEADER_BYTES + body.length;
            body = Frames.body(file, 1, offset);
        }
        body[8] ^= 1;
        System.arraycopy(Frames.of(body, 1, offset), 0, file, offset, Frames.HEADER_BYTES + body.length);
        machine.disk.put(Machine.segment(1), file);

        try (EventFeed feed = machine.audit().follow(null)) {
            assertThatThrownBy(feed::next).hasMessageContaining("do not match their signed checkpoint");
        }
    }

    private void assertRefused(String cursor, StateException.Kind kind, String words) {
        assertThatThrownBy(() -> machine.audit().follow(cursor))
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        StateException.class, e -> assertThat(e.kind()).isEqualTo(kind));
    }
}
