package dev.holdgate.ped.internal.state;

import static dev.holdgate.spi.state.Durability.DISK;
import static dev.holdgate.spi.state.Durability.PROCESS;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdgate.Refusal;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Mark;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.Revocation.Scope;
import dev.holdgate.spi.state.ValidationRequest;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A shortage denies acts while it lasts, and then passes with no restart and no traffic. */
class ShortageTest {
    private static final Budget TEN = new Budget("r", null, Budget.UNLIMITED, 10, ofHours(1));
    private static final Mark MARK = new Mark("once", List.of(List.of("a")), ofHours(1));
    private static final Revocation OTHER = new Revocation(Scope.TENANT, "other");

    private final Machine machine = new Machine();
    private final Samples samples = new Samples();
    private final List<Throwable> faults = new ArrayList<>();

    enum Shortage {
        DESCRIPTORS,
        DISK_FULL,
        FAILED_SYNC,
        HEAP;

        void set(MemoryDisk disk, boolean on) {
            switch (this) {
                case DESCRIPTORS -> disk.noDescriptors = on;
                case DISK_FULL -> disk.full = on;
                case FAILED_SYNC -> disk.syncsFail = on;
                case HEAP ->
                    disk.onSync = () -> {
                        if (on) {
                            throw new OutOfMemoryError();
                        }
                    };
            }
        }
    }

    private DirectoryState begin() {
        DirectoryState state = machine.open();
        state.begin(new UUID(1, 1), faults::add);
        return state;
    }

    private ValidationRequest marked(DirectoryState state, Descriptor act) {
        return new ValidationRequest(
                act, state.epochs().policy(), List.of("once"), PROCESS, List.of(TEN), List.of(MARK));
    }

    @ParameterizedTest
    @EnumSource
    void itPassesByItselfAndKeepsOutcomesRevocationsMarksAndSpending(Shortage shortage) throws Exception {
        DirectoryState state = begin();
        Descriptor before = samples.act();
        Descriptor waiting = samples.act();
        state.validate(marked(state, before));
        state.commit(PROCESS, state.consume(before.id()));
        state.validate(Samples.approval(state, waiting, PROCESS, TEN));

        shortage.set(machine.disk, true);
        machine.pass(ofSeconds(2));
        assertThat(state.isReady()).isFalse();
        assertThatThrownBy(() -> samples.release(state, 1)).isInstanceOf(UncheckedIOException.class);
        assertThatThrownBy(() -> state.consume(waiting.id())).isInstanceOf(UncheckedIOException.class);
        assertThatThrownBy(() -> state.changes().adoptPolicy(new Digest(1, 1, 1, 1)))
                .isInstanceOf(UncheckedIOException.class);
        state.denied(waiting, Samples.DENIED);
        CompletableFuture<byte[]> receipt = state.released(before.id()).get();
        var _ = catchThrowable(() -> state.revoke(OTHER));
        machine.pass(ofSeconds(1));
        assertThat(receipt).isNotDone();

        shortage.set(machine.disk, false);
        machine.pass(ofMillis(200));
        assertThat(state.isReady()).isTrue();
        assertThat(receipt).isCompleted();
        assertThat(faults).isEmpty();
        assertThat(state.epochs().policy()).isZero();
        assertThat(machine.disk.syncedAfterFailure).noneMatch(file -> file.startsWith(Machine.STATE.resolve("log")));
        assertThatThrownBy(() -> state.validate(marked(state, samples.act()))).hasMessageContaining("repeats");
        assertThat(Samples.exhaust(state, samples, TEN)).isEqualTo(9);

        machine.losePower();
        DirectoryState next = machine.open();
        assertThat(next.revocations()).containsExactly(OTHER);
        assertThatThrownBy(() -> next.validate(marked(next, samples.act()))).hasMessageContaining("repeats");
        assertThat(Samples.exhaust(next, samples, TEN)).isZero();
        assertThat(machine.acts().subList(0, 2)).map(ActReport::fate).containsExactly(Fate.DENIED, Fate.RELEASED);
    }

    @Test
    void aStateThatOpensOnAFullDiskRecoversOnceThereIsRoom() throws Refusal {
        Samples.consume(machine.open(), samples.act(), DISK);
        machine.kill();
        machine.disk.full = true;
        DirectoryState state = machine.open();
        state.revoke(OTHER);
        assertThat(state.isReady()).isFalse();

        machine.disk.full = false;
        machine.pass(ofMillis(200));

        samples.release(state, 1);
        state.close();
        assertThat(machine.acts()).map(ActReport::fate).containsExactly(Fate.IN_DOUBT, Fate.RELEASED);
        assertThat(machine.records(Entry.Revoked.class)).hasSize(1);
    }

    @Test
    void aCrashDuringAShortageLeavesTheTailUnknownAndOneAfterItDoesNot() throws Refusal {
        samples.release(begin(), 1);
        machine.disk.syncsFail = true;
        machine.pass(ofMillis(10));
        MemoryDisk during = machine.disk.afterKill();
        machine.disk.syncsFail = false;
        machine.pass(ofMillis(200));

        machine.kill();
        machine.open().close();
        assertThat(machine.intact().unknownTails()).isZero();
        machine.restartWith(during);
        machine.open().close();
        assertThat(machine.intact().unknownTails()).isEqualTo(1);
    }

    @Test
    void aPolicyWhoseSyncFailsIsInForceAndNoActGoesBeforeItIsSynced() throws Refusal {
        DirectoryState state = begin();
        machine.disk.syncsFail = true;

        assertThat(state.changes().adoptPolicy(new Digest(1, 1, 1, 1)).policy()).isEqualTo(1);

        assertThatThrownBy(() -> samples.release(state, 1)).isInstanceOf(UncheckedIOException.class);
        machine.disk.syncsFail = false;
        machine.pass(ofMillis(200));
        samples.release(state, 1);
        machine.losePower();
        assertThat(machine.open().epochs().policy()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"log-sync", "log-seal"})
    void aThreadThatHasDiedTurnsReadinessOff(String duty) throws Refusal {
        DirectoryState state = begin();
        machine.pass(ofSeconds(60));
        assertThat(state.isReady()).isTrue();

        machine.killThread(duty);
        samples.release(state, 1);
        machine.pass(ofSeconds(11));

        assertThat(state.isReady()).isFalse();
    }

    @Test
    void onlyABrokenInvariantIsAFaultAndItIsFinal() throws Refusal {
        DirectoryState state = begin();
        samples.release(state, 1);
        IllegalStateException bug = new IllegalStateException();
        machine.disk.onSync = () -> {
            throw bug;
        };
        machine.pass(ofMillis(10));
        machine.disk.onSync = () -> {};
        machine.pass(ofSeconds(5));

        assertThat(faults).containsExactly(bug);
        assertThat(state.isReady()).isFalse();
        assertThatThrownBy(() -> samples.release(state, 1)).isInstanceOf(IllegalStateException.class);
    }
}
