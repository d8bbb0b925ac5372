package dev.holdgate.ped.internal.state;

import static dev.holdgate.spi.state.Durability.DISK;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.EntryCodec;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.Revocation.Scope;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ArchiveTest {
    private static final Path ARCHIVE = Path.of("/archive");
    private static final Budget BUDGET = new Budget("r", "acme", Budget.UNLIMITED, 5, ofHours(1));
    private static final Revocation MODEL = new Revocation(Scope.MODEL, "old");

    private final Machine machine = new Machine();
    private final Samples samples = new Samples();
    private final Descriptor slow = samples.act();
    private final Descriptor early = samples.act();
    private long last;

    @BeforeEach
    void writeManySegmentsAndCrash() throws Exception {
        machine.options = machine.options.withSegmentBytes(2048);
        DirectoryState state = machine.open();
        state.changes().adoptPolicy(new Digest(1, 1, 1, 1));
        state.revoke(MODEL);
        Samples.release(state, early, DISK, BUDGET);
        Samples.consume(state, slow, DISK, BUDGET);
        for (int i = 0; i < 20; i++) {
            samples.release(state, 12);
            machine.pass(ofMillis(6));
        }
        machine.kill();
        last = machine.intact().end().segment();
        assertThat(last).isGreaterThan(10);
    }

    private void archive(long from, long to) throws IOException {
        for (long number = from; number <= to; number++) {
            machine.disk.rename(
                    Machine.segment(number),
                    ARCHIVE.resolve(Machine.segment(number).getFileName()));
        }
    }

    @Test
    void theLastSegmentAloneRecoversEverything() throws Exception {
        archive(1, last - 1);
        try (DirectoryState state = machine.open()) {
            assertThat(state.changes().adoptPolicy(new Digest(1, 1, 1, 1))).isEqualTo(new Epochs(1, 1));
            assertThat(state.revocations()).containsExactly(MODEL);
            assertThat(Samples.exhaust(state, samples, BUDGET)).isEqualTo(3);
        }
        assertThat(machine.intact().from().segment()).isEqualTo(last);
        assertThat(machine.acts())
                .filteredOn(act -> act.fate() == Fate.IN_DOUBT)
                .map(ActReport::descriptor)
                .containsExactly(slow);
    }

    @Test
    void anOwnerReadsNoEarlierSegment() {
        machine.disk.filesRead.clear();
        machine.open();

        assertThat(machine.disk.filesRead)
                .filteredOn(file -> file.toString().endsWith(".seg"))
                .containsExactly(Machine.segment(last));
    }

    @Test
    void archivingBesideAnOwnerCostsOnlyTheReceiptsThatItHadNotMade() throws Exception {
        try (DirectoryState state = machine.open()) {
            Supplier<CompletableFuture<byte[]>> unmade = Samples.release(state, samples.act(), DISK);
            for (int i = 0; i < 6; i++) {
                samples.release(state, 12);
                machine.pass(ofMillis(6));
            }
            archive(1, machine.intact().end().segment() - 2);

            CompletableFuture<byte[]> old = unmade.get();
            CompletableFuture<byte[]> fresh =
                    Samples.release(state, samples.act(), DISK).get();
            machine.pass(ofMillis(6));

            assertThat(old.exceptionNow()).hasMessageContaining("has been archived");
            assertThat(fresh).isCompleted();
        }
        assertThat(Machine.intact(machine.audit().withArchive(ARCHIVE).verify()).count(Fate.RELEASED))
                .isEqualTo(315);
    }

    @Test
    void anAuditCanReadTheArchiveToo() throws Exception {
        archive(1, 5);

        assertThat(machine.audit().receipt(early.id(), _ -> {})).isEmpty();
        assertThat(machine.audit().withArchive(ARCHIVE).receipt(early.id(), _ -> {}))
                .isPresent();
        List<Long> progress = new ArrayList<>();
        Report.Intact all = Machine.intact(machine.audit()
                .withArchive(ARCHIVE)
                .withProgress((done, _) -> progress.add(done))
                .verify());
        assertThat(all.from().index()).isZero();
        assertThat(all.count(Fate.RELEASED)).isEqualTo(241);
        assertThat(progress).endsWith(all.records());
    }

    @Test
    void aHoleIsNotArchiving() throws Exception {
        archive(3, 4);

        assertThat(((Report.Damaged) machine.audit().verify()).message()).contains("000000000003.seg", "missing");
    }

    @Test
    void aCutInsideASegmentIsNotArchiving() throws Exception {
        archive(1, 2);
        Entry.Segment start = (Entry.Segment)
                EntryCodec.decode(Segments.bodies(machine.disk, 3).getFirst());
        long index = start.index() + 1;
        byte[] forged =
                EntryCodec.encode(new Entry.Segment(start.sink(), 3, index, new byte[32 * Long.bitCount(index)]));
        Segments.rewrite(machine.disk, 3, bodies -> {
            bodies.removeFirst();
            bodies.set(0, forged);
        });

        assertThat(((Report.Damaged) machine.audit().verify()).file()).isEqualTo(Machine.segment(3));
    }

    @Test
    void segmentsThatChangePlacesOrGainBytesAreDamage() {
        byte[] third = machine.disk.get(Machine.segment(3));
        byte[] longer = Arrays.copyOf(third, third.length + 1);
        longer[third.length] = 1;
        for (byte[] wrong : List.of(machine.disk.get(Machine.segment(4)), longer)) {
            machine.disk.put(Machine.segment(3), wrong);
            assertThat(((Report.Damaged) machine.audit().verify()).file()).isEqualTo(Machine.segment(3));
        }
    }

    @Test
    void theHeadsSegmentCannotBeArchived() throws Exception {
        archive(last, last);

        assertThat(machine.audit().verify()).isInstanceOf(Report.Damaged.class);
        assertThatThrownBy(machine::open).hasMessageContaining("the segment is missing");
    }
}
