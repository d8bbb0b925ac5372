package dev.holdgate.ped.internal.state;

import static dev.holdgate.spi.state.Durability.PROCESS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.format.act.Descriptor;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.Head;
import dev.holdgate.ped.internal.log.Scan;
import dev.holdgate.spi.state.Resolution;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

class PeriodQueryTest {
    private static final Path LOG = Machine.STATE.resolve("log");

    private final SmallLog log = new SmallLog();
    private final Machine machine = log.machine;
    private final Instant start = Instant.ofEpochMilli(machine.wallMillis);

    private Instant day(int number) {
        return start.plus(ofDays(number));
    }

    private Audit auditOf(int day) {
        return machine.audit().between(day(day), day(day + 1));
    }

    private void writeDays(int days) throws Exception {
        for (int day = 0; day < days; day++) {
            machine.wallMillis = day(day).toEpochMilli();
            log.closeSegments(2);
        }
        assertThat(log.state.compact()).isEmpty();
    }

    @Test
    void aDayHasTheSameActsAsInAFullPassHoweverTheClockStepsAndActsOverlap() throws Exception {
        Random random = new Random(19);
        List<Descriptor> open = new ArrayList<>();
        for (int turn = 0; turn < 14; turn++) {
            machine.wallMillis = day(random.nextInt(6)).toEpochMilli();
            if (random.nextInt(3) == 0) {
                open.add(log.samples.act());
                Samples.consume(log.state, open.getLast(), PROCESS);
            }
            log.closeSegments(2);
            if (!open.isEmpty() && random.nextBoolean()) {
                log.state.released(open.removeFirst().id());
            }
        }
        log.state.compact();
        machine.pass(ofMillis(6));
        List<ActReport> all = machine.acts();

        for (int day = 0; day < 7; day++) {
            Instant since = day(day);
            Instant until = day(day + 1);
            List<ActReport> found = new ArrayList<>();
            Report.Intact report = Machine.intact(auditOf(day).list(found::add));
            found.removeIf(
                    act -> act.recorded().isBefore(since) || !act.recorded().isBefore(until));

            assertThat(found)
                    .isEqualTo(all.stream()
                            .filter(act -> !act.recorded().isBefore(since)
                                    && act.recorded().isBefore(until))
                            .toList());
            assertThat(report.coverage().skippedSegments()).isPositive();
            assertThat(report.records() + report.coverage().skippedRecords())
                    .isEqualTo(report.end().index());
        }
    }

    @Test
    void damageShowsOnlyInWhatIsReadAndTheReportSaysWhatWasNot() throws Exception {
        writeDays(4);
        Path later = SmallLog.compressed(LOG, 7);
        byte[] changed = machine.disk.get(later);
        changed[changed.length - 20] ^= 1;
        machine.disk.put(later, changed);

        assertThat(Machine.intact(auditOf(0).verify()).coverage().notes())
                .singleElement()
                .asString()
                .contains("records were not read");
        assertThat(((Report.Damaged) auditOf(3).verify()).file()).isEqualTo(later);
    }

    @Test
    void aRecordThatWasChangedWithGoodChecksumsFailsTheQueryThatReadsIt() throws Exception {
        writeDays(3);
        Path first = SmallLog.compressed(LOG, 1);
        byte[] frames = new GZIPInputStream(new ByteArrayInputStream(machine.disk.get(first))).readAllBytes();
        machine.disk.put(Machine.segment(1), frames);
        assertThat(Machine.intact(auditOf(0).verify()).coverage().skippedSegments())
                .isPositive();

        Segments.rewrite(
                machine.disk,
                1,
                bodies -> bodies.replaceAll(body ->
                        new String(body, ISO_8859_1).replace("acme", "acne").getBytes(ISO_8859_1)));

        assertThat(auditOf(0).verify()).isInstanceOf(Report.Damaged.class);
    }

    @Test
    void aSkippedSegmentCanNeitherBeMissingNorBeOfAnotherHistory() throws Exception {
        log.state.close();
        MemoryDisk fork = machine.disk.afterKill();
        log.state = machine.open();
        writeDays(3);
        Path second = SmallLog.compressed(LOG, 2);
        byte[] other = machine.disk.get(second);
        machine.restartWith(fork);
        log.state = machine.open();
        writeDays(3);
        assertThat(Machine.intact(auditOf(9).verify()).coverage().skippedSegments())
                .isEqualTo(6);

        machine.disk.put(second, other);
        assertThat(((Report.Damaged) auditOf(9).verify()).file()).isEqualTo(second);
        machine.disk.delete(second);
        assertThat(((Report.Damaged) auditOf(9).verify()).message()).contains("missing");
    }

    @Test
    void anOutsideCheckpointIsCheckedEvenIfItsSegmentIsOutsideThePeriod() throws Exception {
        Path pinned = Path.of("/pinned");
        log.closeSegments(1);
        log.state.close();
        MemoryDisk fork = machine.disk.afterKill();
        log.state = machine.open();
        log.closeSegments(1);
        byte[] checkpoint = log.state.signing().checkpoint().toBytes();
        machine.disk.put(pinned, checkpoint);
        writeDays(3);
        assertThat(Machine.intact(auditOf(9).withOutsideCheckpoint(pinned).verify())
                        .coverage()
                        .skippedSegments())
                .isGreaterThan(5);

        machine.restartWith(fork);
        log.state = machine.open();
        writeDays(3);
        machine.disk.put(pinned, checkpoint);
        assertThat(auditOf(9).withOutsideCheckpoint(pinned).verify()).isInstanceOf(Report.RolledBack.class);
    }

    @Test
    void aResolutionIsReadWheneverItWasMade() throws Exception {
        writeDays(2);
        Resolution resolution = new Resolution(log.samples.act().id(), true, "ana");
        log.state.resolve(resolution);
        log.closeSegments(2);
        log.state.compact();

        List<Entry> records = new ArrayList<>();
        Machine.intact(auditOf(0).list(_ -> {}, (_, entry) -> records.add(entry)));
        assertThat(records)
                .anyMatch(entry -> entry instanceof Entry.Resolved found
                        && found.resolution().equals(resolution));
    }

    @Test
    void chosenSegmentsCanBeReadAlone() throws Exception {
        writeDays(3);
        List<Long> visited = new ArrayList<>();

        Scan.segments(
                log.files(),
                Machine.KEYS,
                Head.read(log.files(), Machine.KEYS),
                2,
                3,
                (place, _) -> visited.add(place.segment()));

        assertThat(visited.stream().distinct()).containsExactly(2L, 3L);
    }
}
