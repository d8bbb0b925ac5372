package dev.holdgate.ped.internal.state;

import static dev.holdgate.spi.state.Durability.DISK;
import static dev.holdgate.spi.state.Durability.PROCESS;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Refusal;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.EntryCodec;
import dev.holdgate.ped.internal.receipt.Receipt;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Mark;
import dev.holdgate.spi.state.ValidationRequest;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An open act is decided again after a change of epoch. */
class RevalidationTest {
    private static final Budget TEN = acts("ten", 10);

    private final Machine machine = new Machine();
    private final Samples samples = new Samples();
    private final Descriptor act = samples.act();
    private int policies;

    private static Budget acts(String rule, long most) {
        return new Budget(rule, null, Budget.UNLIMITED, most, ofHours(1));
    }

    private void reload(DirectoryState state) {
        state.changes().adoptPolicy(new Digest(0, 0, 0, ++policies));
    }

    @Test
    void itIsOneActWhoseReceiptProvesItsLatestValidation() throws Exception {
        DirectoryState state = machine.open();
        state.validate(Samples.approval(state, act, PROCESS, TEN));
        reload(state);
        assertThatThrownBy(() -> state.consume(act.id())).hasMessageContaining("policy-epoch");
        Samples.consume(state, act, PROCESS, TEN);
        reload(state);
        var receipt = Samples.release(state, act, PROCESS, TEN).get();
        machine.pass(ofSeconds(1));

        assertThat(machine.acts()).singleElement().satisfies(report -> {
            assertThat(report.fate()).isEqualTo(Fate.RELEASED);
            assertThat(report.validations()).map(each -> each.epochs().policy()).containsExactly(0L, 1L, 2L);
        });
        for (byte[] bytes : List.of(
                receipt.join(), machine.audit().receipt(act.id(), _ -> {}).orElseThrow())) {
            List<Receipt.Leaf> leaves = Receipt.verify(bytes, Machine.KEYS).leaves();
            assertThat(((Entry.Validated) EntryCodec.decode(leaves.getFirst().bytes())).epochs())
                    .isEqualTo(state.epochs());
            assertThat(((Entry.Released) EntryCodec.decode(leaves.getLast().bytes())).act())
                    .isEqualTo(leaves.getFirst().index());
        }
        assertThat(Samples.exhaust(state, samples, TEN)).isEqualTo(9);
    }

    @Test
    void aNewBudgetIsChargedAndADroppedOneKeepsOnlyWhatMayHaveLeft() throws Refusal {
        DirectoryState state = machine.open();
        state.validate(Samples.approval(state, act, PROCESS, acts("first", 1)));
        Samples.consume(state, act, PROCESS, acts("second", 1));
        Samples.release(state, act, PROCESS, acts("third", 1));

        assertThat(List.of("first", "second", "third"))
                .map(rule -> Samples.exhaust(state, samples, acts(rule, 1)))
                .containsExactly(1, 0, 0);
    }

    @Test
    void aLoweredLimitRefusesItAndItStaysAsItWas() throws Refusal {
        DirectoryState state = machine.open();
        Samples.release(state, samples.act(), PROCESS, TEN);
        Samples.consume(state, act, PROCESS, TEN);

        assertThatThrownBy(() -> Samples.consume(state, act, PROCESS, acts("new", 1), acts("ten", 1)))
                .hasMessageStartingWith("EF-012 (ten)");
        state.released(act.id());
        assertThat(Samples.exhaust(state, samples, TEN)).isEqualTo(8);
        assertThat(Samples.exhaust(state, samples, acts("new", 1))).isOne();
    }

    @Test
    void itsOwnMarkStopsOnlyOtherActs() throws Refusal {
        DirectoryState state = machine.open();
        List<Mark> marks = List.of(new Mark("r", List.of(List.of("key")), ofHours(1)));
        for (int i = 0; i < 2; i++) {
            state.validate(new ValidationRequest(act, 0, List.of(), PROCESS, List.of(), marks));
        }
        ValidationRequest other = new ValidationRequest(samples.act(), 0, List.of(), PROCESS, List.of(), marks);

        assertThatThrownBy(() -> state.validate(other)).hasMessageContaining("repeats act " + act.id());
        state.denied(act, Samples.DENIED);
        assertThat(state.validate(other).index()).isPositive();
    }

    @Test
    void aReviewOfAnOpenActIsNoSecondAct() throws Refusal {
        DirectoryState state = machine.open();
        state.validate(Samples.approval(state, act, PROCESS));
        state.referred(act, List.of("check"));
        state.denied(act, Samples.DENIED);
        state.close();

        assertThat(machine.acts()).map(ActReport::fate).containsExactly(Fate.DENIED);
    }

    @Test
    void oneThatWasEverConsumedIsInDoubtWhereverACrashCutsTheLog() throws Refusal {
        DirectoryState state = machine.open();
        Samples.consume(state, act, DISK);
        int from = machine.disk.get(Machine.segment(1)).length;
        Samples.consume(state, act, DISK);
        MemoryDisk left = machine.disk;
        byte[] whole = left.get(Machine.segment(1));

        for (int length = from; length <= whole.length; length += 5) {
            machine.restartWith(left.afterKill());
            machine.disk.put(Machine.segment(1), Arrays.copyOf(whole, length));
            machine.open().close();
            assertThat(machine.acts()).map(ActReport::fate).containsExactly(Fate.IN_DOUBT);
        }
    }

    @Test
    void aValidationThatNoLongerAsksForTheDiskIsSyncedEvenSo() throws Refusal {
        DirectoryState state = machine.open();
        state.validate(Samples.approval(state, act, DISK));
        reload(state);
        Samples.consume(state, act, PROCESS);
        machine.losePower();
        machine.open().close();

        assertThat(machine.acts()).map(ActReport::fate).containsExactly(Fate.IN_DOUBT);
    }
}
