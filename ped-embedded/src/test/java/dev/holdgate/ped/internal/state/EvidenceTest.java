package dev.holdgate.ped.internal.state;

import static dev.holdgate.spi.state.Durability.DISK;
import static dev.holdgate.spi.state.Durability.PROCESS;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.holdgate.Code;
import dev.holdgate.Outcome.InDoubt;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.DescriptorCodec;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.Sha256;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.EntryCodec;
import dev.holdgate.ped.internal.receipt.Receipt;
import dev.holdgate.spi.state.Evidence;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EvidenceTest {
    private final Machine machine = new Machine();
    private final Samples samples = new Samples();

    @Test
    void evidenceNamesTheCanonicalDescriptorUntilItIsConsumed() throws Exception {
        DirectoryState state = machine.open();
        Descriptor act = samples.act();
        byte[] encoded = DescriptorCodec.encode(act);

        Evidence evidence = state.validate(Samples.approval(state, act, DISK));
        assertThat(evidence.act()).isEqualTo(new Sha256().of(encoded, encoded.length));
        assertThat(state.evidence(act.id())).isEqualTo(evidence);
        assertThatThrownBy(() -> state.released(act.id())).isInstanceOf(IllegalStateException.class);

        state.consume(act.id());
        assertThat(state.evidence(act.id())).isNull();
        assertThatThrownBy(() -> state.consume(act.id())).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aRunBeginsOnceAndAClosedStateRecordsNothing() {
        DirectoryState state = machine.open();
        state.begin(new UUID(1, 1), _ -> {});
        assertThatThrownBy(() -> state.begin(new UUID(1, 2), _ -> {})).isInstanceOf(IllegalStateException.class);
        state.close();
        state.close();

        assertThatThrownBy(() -> samples.release(state, 1)).hasMessage("the state is closed");
        assertThat(machine.records(Entry.RunBegan.class)).hasSize(1);
        assertThat(machine.intact().closed()).isTrue();
        assertThat(machine.open().sinkId()).isEqualTo(state.sinkId());
    }

    @Test
    void anOversizedDescriptorIsRefusedAndItsDenialCounted() {
        DirectoryState state = machine.open();
        Descriptor small = samples.act();
        Value huge = new Value.Wholes(Collections.nCopies(200_000, Long.MAX_VALUE));
        Subject subject =
                new Subject(small.subject().consequence(), small.subject().custody(), 1, null, Map.of("shape", huge));
        Descriptor act = new Descriptor(small.id(), small.intent(), null, subject);

        Refusal refusal = catchThrowableOfType(Refusal.class, () -> state.validate(Samples.approval(state, act, DISK)));
        state.denied(act, refusal.denied());
        state.close();

        assertThat(refusal.denied().code()).isEqualTo(Code.MALFORMED_ACT);
        assertThat(machine.intact().countedDenials()).isEqualTo(1);
    }

    @Test
    void oneSyncCommitsAWholeBatchAndProcessDurabilityNeedsNone() throws Exception {
        DirectoryState state = machine.open();
        long before = machine.disk.syncs;
        samples.release(state, 100);
        assertThat(machine.disk.syncs).isEqualTo(before);

        state.commit(DISK, 0);
        state.commit(DISK, 0);
        assertThat(machine.disk.syncs).isEqualTo(before + 1);
    }

    @Test
    void recordsAreSyncedWithinTenMillisecondsAndSignedWithinASecondAndThenAllIsIdle() throws Exception {
        samples.release(machine.open(), 3);
        machine.pass(ofMillis(6));
        MemoryDisk early = machine.disk.afterPowerLoss(new Random(1), 0);
        machine.pass(ofSeconds(1));

        Report.Intact synced = Machine.intact(
                Audit.of(Machine.STATE, early).withKeys(Machine.KEYS).verify());
        assertThat(synced.count(Fate.RELEASED)).isEqualTo(3);
        assertThat(machine.audit().checkpoint().size()).isEqualTo(synced.end().index());
        machine.pass(ofMillis(20));
        assertThat(machine.isIdle()).isTrue();
    }

    @Test
    void withNoDutyRunningTheCallerKeepsTheBacklogBounded() throws Exception {
        machine.options = machine.options.withSegmentBytes(1 << 20);
        samples.release(machine.open(), 25_000);

        assertThat(machine.intact().checkpoint().size()).isGreaterThan(50_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 6, 9, 10})
    void theSignedRootEqualsAnIndependentRecomputation(int entries) throws Exception {
        DirectoryState state = machine.open();
        state.commit(PROCESS, 0);
        while (machine.intact().end().index() < entries) {
            state.denied(samples.act(), Samples.DENIED);
            state.commit(PROCESS, 0);
        }
        Checkpoint checkpoint = state.signing().checkpoint();

        List<byte[]> leaves = Segments.bodies(machine.disk, 1);
        assertThat(checkpoint.size()).isEqualTo(entries);
        assertThat(checkpoint.root().toBytes()).isEqualTo(root(leaves.subList(0, entries)));
    }

    private static byte[] root(List<byte[]> leaves) throws Exception {
        MessageDigest hash = MessageDigest.getInstance("SHA-256");
        if (leaves.size() == 1) {
            hash.update((byte) 0);
            return hash.digest(leaves.getFirst());
        }
        int split = Integer.highestOneBit(leaves.size() - 1);
        hash.update((byte) 1);
        hash.update(root(leaves.subList(0, split)));
        return hash.digest(root(leaves.subList(split, leaves.size())));
    }

    @Test
    void aReceiptProvesTheDescriptorAndItsReleaseWheneverItIsAskedFor() throws Exception {
        machine.options = machine.options.withSegmentBytes(4096);
        List<Descriptor> acts = new ArrayList<>();
        List<Supplier<CompletableFuture<byte[]>>> receipts = new ArrayList<>();
        Descriptor slow = samples.act();
        try (DirectoryState state = machine.open()) {
            Samples.consume(state, slow, PROCESS);
            for (int i = 0; i < 1100; i++) {
                acts.add(samples.act());
                receipts.add(Samples.release(state, acts.get(i), PROCESS));
                CompletableFuture<byte[]> receipt = receipts.get(i).get();
                assertThat(receipt).isNotDone();
                machine.pass(Duration.ZERO);
                assertThat(receipt).isCompleted();
            }
            acts.add(slow);
            receipts.add(state.released(slow.id()));
        }

        for (int i = 0; i <= 1100; i += 25) {
            CompletableFuture<byte[]> late = receipts.get(i).get();
            machine.pass(Duration.ZERO);
            assertProves(late.resultNow(), acts.get(i));
        }
        assertProves(machine.audit().receipt(slow.id(), _ -> {}).orElseThrow(), slow);
        assertThat(machine.audit().receipt(samples.act().id(), _ -> {})).isEmpty();
    }

    @Test
    void closingAnswersTheReceiptsThatWait() throws Exception {
        Descriptor act = samples.act();
        CompletableFuture<byte[]> receipt;
        try (DirectoryState state = machine.open()) {
            samples.release(state, 400);
            receipt = Samples.release(state, act, PROCESS).get();
            samples.release(state, 400);
        }
        assertProves(receipt.resultNow(), act);
    }

    private static void assertProves(byte[] receipt, Descriptor act) throws Exception {
        List<Receipt.Leaf> leaves = Receipt.verify(receipt, Machine.KEYS).leaves();
        Entry.Validated validation =
                (Entry.Validated) EntryCodec.decode(leaves.get(0).bytes());
        Entry.Released release =
                (Entry.Released) EntryCodec.decode(leaves.get(1).bytes());
        assertThat(DescriptorCodec.decode(validation.descriptor())).isEqualTo(act);
        assertThat(release.act()).isEqualTo(leaves.get(0).index());
    }

    @Test
    void theListGivesEachActOnceWithItsFate() throws Exception {
        DirectoryState state = machine.open();
        List<Descriptor> acts =
                IntStream.range(0, 5).mapToObj(_ -> samples.act()).toList();
        state.denied(acts.get(0), Samples.DENIED);
        Samples.consume(state, acts.get(1), DISK);
        machine.pass(ofMillis(3));
        state.released(acts.get(1).id());
        Samples.consume(state, acts.get(2), DISK);
        state.inDoubt(acts.get(2).id(), new InDoubt("", "the peer hung up"));
        Samples.consume(state, acts.get(3), DISK);
        state.denied(acts.get(3), Samples.DENIED);
        Samples.consume(state, acts.get(4), DISK);

        List<ActReport> listed = machine.acts();
        assertThat(listed).map(ActReport::descriptor).isEqualTo(acts);
        assertThat(listed)
                .map(ActReport::fate)
                .containsExactly(Fate.DENIED, Fate.RELEASED, Fate.IN_DOUBT, Fate.DENIED, Fate.OPEN);
        assertThat(listed.get(0).rule()).isEqualTo("no-ads");
        assertThat(listed.get(1).rules()).containsExactly("embeddings");
        assertThat(listed.get(1).ended()).isEqualTo(listed.get(1).consumed().plusMillis(3));
        assertThat(listed.get(2).reason()).isEqualTo("the peer hung up");
    }
}
