package dev.holdgate.ped.internal.state;

import static dev.holdgate.spi.state.Durability.DISK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.format.act.Descriptor;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.spi.state.Revocation;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RetentionTest {
    private static final Path LOG = Machine.STATE.resolve("log");
    private static final Revocation MODEL = new Revocation(Revocation.Scope.MODEL, "old");

    private final SmallLog log = new SmallLog();
    private final Machine machine = log.machine;
    private final Descriptor early = log.samples.act();

    @BeforeEach
    void closeTwoSegmentsAndTenDaysLaterTwoMore() throws Exception {
        log.state.revoke(MODEL);
        Samples.release(log.state, early, DISK);
        log.closeSegments(2);
        log.restartAfter(ofDays(10));
        log.closeSegments(2);
    }

    private long firstAfterCompacting() {
        assertThat(log.state.compact()).isEmpty();
        return machine.intact().from().segment();
    }

    @Test
    void withNoPeriodNothingIsDeleted() {
        log.restartAfter(ofDays(10_000));

        assertThat(firstAfterCompacting()).isEqualTo(1);
    }

    @Test
    void onlyWhatIsOlderThanThePeriodGoesAndTheRestVerifies() throws Exception {
        log.retain(11);
        assertThat(firstAfterCompacting()).isEqualTo(1);

        log.retain(9);
        machine.pass(ofSeconds(3));

        Report.Intact left = machine.intact();
        assertThat(left.from().segment()).isEqualTo(3);
        assertThat(left.coverage().missingRecords()).isZero();
        assertThat(left.coverage().notes()).singleElement().asString().contains("segments 1 to 2", "9d");
        assertThat(log.acts()).isNotEmpty().doesNotContain(early);
        log.restartAfter(ofDays(100));
        assertThat(firstAfterCompacting()).isEqualTo(log.headSegment());
        assertThat(log.state.revocations()).containsExactly(MODEL);
    }

    @Test
    void aStepOfTheWallClockDeletesNothingInARunOrBetweenRuns() throws Exception {
        log.retain(11);
        machine.wallMillis += ofDays(5000).toMillis();
        assertThat(firstAfterCompacting()).isEqualTo(1);

        log.state.close();
        machine.losePower();
        machine.wallMillis += ofDays(5000).toMillis();
        log.state = machine.open();
        assertThat(firstAfterCompacting()).isEqualTo(1);
    }

    @Test
    void norDoesAMoveToAMachineWithALongUptimeAndAWrongClock() throws Exception {
        log.retain(11);
        log.state.close();
        long rightMillis = machine.wallMillis;
        machine.losePower();
        machine.pass(ofDays(200));
        log.state = machine.open();
        assertThat(firstAfterCompacting()).isEqualTo(1);

        log.restartAfter(ofSeconds(1));
        assertThat(firstAfterCompacting()).isEqualTo(1);

        machine.wallMillis = rightMillis;
        log.restartAfter(ofSeconds(1));
        assertThat(firstAfterCompacting()).isEqualTo(1);
    }

    @Test
    void theAgeOfAnIdleLogsSegmentsOutlastsALossOfPower() throws Exception {
        log.retain(11);
        log.restartAfter(ofHours(23));
        machine.pass(ofHours(1).minusSeconds(30));
        log.retain(12);
        machine.pass(ofSeconds(60));
        machine.losePower();
        log.state = machine.open();
        log.retain(11);

        assertThat(firstAfterCompacting()).isEqualTo(3);
    }

    @Test
    void aDeletionThatRetentionDidNotMakeIsDamage() throws Exception {
        log.retain(11);
        machine.disk.delete(Machine.segment(1));
        assertThat(((Report.Damaged) machine.audit().verify()).message()).contains("retention did not delete them");

        log.retain(9);
        assertThat(firstAfterCompacting()).isEqualTo(3);
        assertThat(machine.intact().coverage().notes()).anyMatch(note -> note.contains("segment 1 was missing"));

        machine.disk.delete(SmallLog.compressed(LOG, 3));
        assertThat(((Report.Damaged) machine.audit().verify()).message()).contains("retention did not delete them");

        Path note = LOG.resolve("deleted");
        machine.disk.put(
                note,
                new String(machine.disk.get(note), UTF_8)
                        .replace("\n2\n2\n", "\n2\n3\n")
                        .getBytes(UTF_8));
        assertThat(((Report.Damaged) machine.audit().verify()).file()).isEqualTo(note);
    }

    @Test
    void anArchiveThatIsAwayIsNotTakenForDeleted() throws Exception {
        Path archive = log.archiveTo("/cold");
        log.state.compact();
        for (String name : log.names(archive)) {
            machine.disk.delete(archive.resolve(name));
        }
        machine.disk.delete(archive);
        log.retain(1);

        assertThat(log.state.compact()).singleElement().asString().contains("is not there");
        assertThat(log.names(LOG)).doesNotContain("deleted");
    }

    @Test
    void theArchivesOwnNoteExplainsWhatWasDeletedAfterACopyOfTheState() throws Exception {
        log.archiveTo("/cold");
        log.state.compact();
        log.retain(9);
        log.state.compact();
        machine.disk.delete(LOG.resolve("deleted"));

        assertThat(machine.intact().coverage().notes())
                .singleElement()
                .asString()
                .contains("segments 1 to 2");
    }
}
