package dev.holdgate.ped.internal.state;

import static dev.holdgate.spi.state.Durability.DISK;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.format.act.Descriptor;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.receipt.Receipt;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

class CompactionTest {
    private static final Path LOG = Machine.STATE.resolve("log");

    private final SmallLog log = new SmallLog();
    private final Machine machine = log.machine;

    @Test
    void closedSegmentsBecomeGzipFilesOfTheSameBytes() throws Exception {
        log.closeSegments(2);
        byte[] first = machine.disk.get(Machine.segment(1));
        List<Descriptor> acts = log.acts();

        machine.pass(ofSeconds(3));

        assertThat(log.names(LOG)).containsExactly("000000000001.seg", "000000000002.seg", "000000000003.seg");
        assertThat(log.plain()).containsExactly(3L);
        assertThat(new GZIPInputStream(new ByteArrayInputStream(machine.disk.get(SmallLog.compressed(LOG, 1)))))
                .hasBinaryContent(first);
        assertThat(log.acts()).isEqualTo(acts);
    }

    @Test
    void aRunningOwnerTakesUpAnArchiveAndReceiptsAndOldCheckpointsFollowIt() throws Exception {
        Supplier<CompletableFuture<byte[]>> receipt = Samples.release(log.state, log.samples.act(), DISK);
        Path pinned = Path.of("/pinned");
        machine.disk.put(pinned, log.state.signing().checkpoint().toBytes());
        log.closeSegments(2);
        machine.pass(ofSeconds(3));
        Path first = log.archiveTo("/cold");
        machine.pass(ofSeconds(3));
        Path second = log.archiveTo("/colder");
        log.closeSegments(1);
        machine.pass(ofSeconds(3));

        assertThat(log.names(LOG)).containsExactly("000000000004.seg");
        assertThat(log.names(first)).containsExactly("000000000001.seg", "000000000002.seg");
        assertThat(log.names(second)).containsExactly("000000000003.seg");
        CompletableFuture<byte[]> made = receipt.get();
        machine.pass(ofMillis(1));
        assertThat(Receipt.verify(made.resultNow(), Machine.KEYS).leaves()).hasSize(2);
        assertThat(Machine.intact(machine.audit().withOutsideCheckpoint(pinned).verify())
                        .from()
                        .index())
                .isZero();
    }

    @Test
    void aReaderLosesNothingWheneverTheSegmentsMoveUnderIt() throws Exception {
        log.closeSegments(2);
        log.archiveTo("/cold");
        List<Descriptor> acts = log.acts();
        log.state.close();
        MemoryDisk closed = machine.disk.afterKill();
        long before = machine.disk.calls;
        machine.intact();
        long calls = machine.disk.calls - before;

        for (long call = 0; call < calls; call++) {
            machine.restartWith(closed.afterKill());
            DirectoryState owner = machine.open();
            long due = machine.disk.calls + call;
            List<String> problems = new ArrayList<>(List.of("it never ran"));
            machine.disk.onCall = () -> {
                if (machine.disk.calls == due) {
                    machine.disk.onCall = () -> {};
                    problems.clear();
                    problems.addAll(owner.compact());
                }
            };
            assertThat(log.acts()).as("call %d", call).isEqualTo(acts);
            assertThat(problems).as("call %d", call).isEmpty();
        }
    }

    @Test
    void whicheverFileCallFailsAndThenThePowerTheLogIsWholeAndTheWorkIsFinishedLater() throws Exception {
        log.closeSegments(1);
        Path archive = log.archiveTo("/cold");
        assertThat(log.state.compact()).isEmpty();
        log.closeSegments(1);
        log.restartAfter(ofDays(2));
        log.closeSegments(1);
        log.retain(1);
        log.state.close();
        MemoryDisk closed = machine.disk.afterKill();
        long end = machine.intact().end().index();
        long last = log.headSegment();

        for (long call = 0; ; call++) {
            machine.restartWith(closed.afterKill());
            DirectoryState owner = machine.open();
            long failing = machine.disk.calls + call;
            machine.disk.failingCall = failing;
            List<MemoryDisk> left = new ArrayList<>();
            boolean kill = call % 2 == 0;
            machine.disk.onCall = () -> {
                if (machine.disk.calls == failing) {
                    left.add(machine.disk.afterPowerLoss(new Random(failing), 0.5));
                }
            };
            owner.compact();
            if (left.isEmpty()) {
                assertThat(call).isGreaterThan(100);
                return;
            }
            // Most calls only look, and leave what the one before them did.
            if (!machine.disk.failedAChange) {
                continue;
            }
            left.add(kill ? machine.disk.afterKill() : machine.disk.afterPowerLoss(new Random(call), 0));
            for (MemoryDisk disk : left) {
                machine.restartWith(disk);
                Report.Intact found = machine.intact();
                assertThat(found.coverage().missingRecords())
                        .as("call %d", call)
                        .isZero();
                assertThat(found.from().segment()).as("call %d", call).isLessThanOrEqualTo(3);
                assertThat(found.end().index()).as("call %d", call).isGreaterThanOrEqualTo(end);
                assertThat(machine.open().compact()).as("call %d", call).isEmpty();
                assertThat(log.names(LOG)).as("call %d", call).containsExactly("%012d.seg".formatted(last), "deleted");
                assertThat(log.names(archive))
                        .as("call %d", call)
                        .filteredOn(name -> name.contains(".seg"))
                        .containsExactly("000000000003.seg");
            }
        }
    }

    @Test
    void aNearlyFullDiskIsLeftToTheLogAndAnArchiveStillFreesIt() throws Exception {
        log.closeSegments(2);
        machine.disk.cramped = LOG;

        assertThat(log.state.compact()).singleElement().asString().contains("too little free space");
        assertThat(log.names(LOG)).containsExactly("000000000001.seg", "000000000002.seg", "000000000003.seg");
        assertThat(log.plain()).containsExactly(1L, 2L, 3L);
        assertThat(log.state.isReady()).isTrue();

        log.archiveTo("/cold");
        assertThat(log.state.compact()).isEmpty();
        assertThat(log.names(LOG)).containsExactly("000000000003.seg");
    }

    @Test
    void whileTheArchiveIsAwaySegmentsAreCompressedWhereTheyAre() throws Exception {
        log.closeSegments(1);
        Path archive = log.archiveTo("/cold");
        machine.disk.delete(archive);

        assertThat(log.state.compact()).singleElement().asString().contains(archive + " does not exist");
        assertThat(log.state.compactionProblem()).contains(archive + " does not exist");
        assertThat(log.names(LOG)).containsExactly("000000000001.seg", "000000000002.seg");
        assertThat(log.plain()).containsExactly(2L);

        machine.disk.createDirectory(archive);
        machine.pass(ofSeconds(63));
        assertThat(log.state.compactionProblem()).isNull();
        assertThat(log.names(archive)).containsExactly("000000000001.seg");

        machine.disk.delete(SmallLog.compressed(archive, 1));
        machine.disk.delete(archive);
        log.restartAfter(ofSeconds(1));
        assertThatThrownBy(machine::intact).hasMessageContaining("its archive " + archive + " is not there");
    }

    @Test
    void aDamagedSegmentStaysAsItIsAndTheOthersAreCompressed() throws Exception {
        log.closeSegments(2);
        Segments.rewrite(machine.disk, 1, bodies -> bodies.set(3, bodies.get(2)));
        byte[] damaged = machine.disk.get(Machine.segment(1));

        assertThat(log.state.compact()).singleElement().asString().contains("000000000001.seg");
        assertThat(log.names(LOG)).containsExactly("000000000001.seg", "000000000002.seg", "000000000003.seg");
        assertThat(log.plain()).containsExactly(1L, 3L);
        assertThat(machine.disk.get(Machine.segment(1))).isEqualTo(damaged);
    }

    @Test
    void aCompressedSegmentThatIsChangedOrCutIsDamage() throws Exception {
        log.closeSegments(1);
        log.state.compact();
        Path file = SmallLog.compressed(LOG, 1);
        byte[] whole = machine.disk.get(file);

        for (int at = 0; at < whole.length; at += 41) {
            byte[] changed = whole.clone();
            changed[at] ^= 4;
            for (byte[] wrong : List.of(changed, Arrays.copyOf(whole, at))) {
                machine.disk.put(file, wrong);
                assertThat(((Report.Damaged) machine.audit().verify()).file()).isEqualTo(file);
            }
        }
    }

    @Test
    void aCopyOfTheStateNeverOverwritesTheArchivedSegmentOfAnotherHistory() throws Exception {
        Path archive = log.archiveTo("/cold");
        log.state.close();
        MemoryDisk copy = machine.disk.afterKill();
        log.state = machine.open();
        log.closeSegments(1);
        log.state.compact();
        byte[] archived = machine.disk.get(SmallLog.compressed(archive, 1));
        copy.put(SmallLog.compressed(archive, 1), archived);
        machine.restartWith(copy);
        log.state = machine.open();
        log.closeSegments(1);

        assertThat(log.state.compact()).singleElement().asString().contains("has other records");
        assertThat(machine.disk.get(SmallLog.compressed(archive, 1))).isEqualTo(archived);
        assertThat(new LogFiles(copy, Machine.STATE).segmentsHere()).containsExactly(1L, 2L);
        assertThat(machine.intact().from().index()).isZero();
    }

    @Test
    void aSegmentThatTheUserMovesWhileItIsBeingCompressedDoesNotComeBack() throws Exception {
        log.closeSegments(2);
        Path moved = SmallLog.compressed(Path.of("/mine"), 1);
        machine.disk.onCall = () -> {
            if (machine.disk.filesRead.contains(Disk.draftOf(Machine.segment(1)))) {
                machine.disk.onCall = () -> {};
                assertThatCode(() -> machine.disk.rename(Machine.segment(1), moved))
                        .doesNotThrowAnyException();
            }
        };

        assertThat(log.state.compact()).isEmpty();

        assertThat(log.names(LOG)).containsExactly("000000000002.seg", "000000000003.seg");
        assertThat(Machine.intact(machine.audit().withArchive(Path.of("/mine")).verify())
                        .from()
                        .index())
                .isZero();
    }
}
