package dev.holdgate.ped.internal.state;

import static dev.holdgate.spi.state.Durability.DISK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.holdgate.Code;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.Revocation.Scope;
import dev.holdgate.spi.state.ValidationRequest;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EpochTest {
    private static final Attribution ANN = new Attribution("ann", "");
    private static final Digest FIRST = new Digest(1, 1, 1, 1);
    private static final Digest SECOND = new Digest(2, 2, 2, 2);
    private static final Revocation ACME = new Revocation(Scope.TENANT, "acme");

    private final Machine machine = new Machine();
    private final Samples samples = new Samples();

    private Code refusalOf(DirectoryState state, Descriptor act) {
        return catchThrowableOfType(Refusal.class, () -> Samples.consume(state, act, DISK))
                .denied()
                .code();
    }

    @Test
    void goingBackToAnOldPolicyIsANewEpoch() {
        DirectoryState state = machine.open();
        assertThat(state.changes().adoptPolicy(FIRST).policy()).isEqualTo(1);
        assertThat(state.changes().adoptPolicy(SECOND).policy()).isEqualTo(2);
        machine.losePower();

        state = machine.open();
        assertThat(state.changes().adoptPolicy(SECOND).policy()).isEqualTo(2);
        assertThat(state.changes().adoptPolicy(FIRST).policy()).isEqualTo(3);
    }

    @Test
    void nothingDecidedUnderAnOldEpochPasses() throws Exception {
        DirectoryState state = machine.open();
        Descriptor act = samples.act();
        ValidationRequest late = Samples.approval(state, samples.act(), DISK);
        state.validate(Samples.approval(state, act, DISK));

        state.changes().adoptPolicy(FIRST);
        assertThatThrownBy(() -> state.validate(late)).hasMessageStartingWith("EF-030");
        assertThatThrownBy(() -> state.consume(act.id())).hasMessageStartingWith("EF-030");
        state.revoke(ACME);
        assertThatThrownBy(() -> state.consume(act.id())).hasMessageStartingWith("EF-031");
        state.close();
        assertThat(machine.acts()).map(ActReport::fate).containsExactly(Fate.NEVER_CONSUMED);
    }

    @Test
    void eachScopeRefusesItsActsUntilItIsLifted() throws Exception {
        Descriptor act = samples.act();
        DirectoryState state = machine.open();
        for (Revocation revocation : List.of(
                new Revocation(Scope.ACT, act.id().toString()),
                ACME,
                new Revocation(Scope.AGENT, "crawler"),
                new Revocation(Scope.MODEL, "minilm"),
                new Revocation(Scope.DESTINATION, "partner"),
                Revocation.EVERYTHING)) {
            long epoch = state.revoke(revocation).revocation();
            machine.losePower();
            state = machine.open();
            assertThat(refusalOf(state, act)).isEqualTo(Code.REVOCATION_STATE_MISMATCH);
            assertThat(state.lift(revocation).revocation()).isEqualTo(epoch + 1);
            state.requireNotRevoked(act);
        }
        state.revoke(new Revocation(Scope.MODEL, "acme"));
        Samples.release(state, act, DISK);
        state.close();
        assertThat(machine.acts()).map(ActReport::fate).containsExactly(Fate.RELEASED);
    }

    @Test
    void aRevocationThatCouldMatchNothingIsRejected() {
        DirectoryState state = machine.open();
        for (Revocation wrong : List.of(
                new Revocation(Scope.ACT, "7"),
                new Revocation(Scope.EVERYTHING, "acme"),
                new Revocation(Scope.TENANT, "x".repeat(1025)))) {
            assertThatThrownBy(() -> state.revoke(wrong)).isInstanceOf(IllegalArgumentException.class);
        }
        assertThat(state.epochs().revocation()).isZero();
    }

    @Test
    void aFullTableStillHasRoomToRevokeEverything() {
        Revocations revocations = new Revocations();
        IntStream.range(0, Revocation.MAX_IN_FORCE)
                .forEach(i -> revocations.add(new Revocation(Scope.TENANT, "t" + i)));

        assertThatThrownBy(() -> revocations.requireRoomFor(ACME)).hasMessageContaining("10000 revocations");
        revocations.requireRoomFor(Revocation.EVERYTHING);
    }

    @Test
    void aFullDiskBlocksNoRevocationWhetherItFillsBeforeOrAfterOpening() {
        Revocation model = new Revocation(Scope.MODEL, "minilm");
        DirectoryState running = machine.open();
        machine.disk.full = true;
        running.revoke(ACME);
        assertThatThrownBy(() -> running.requireNotRevoked(samples.act())).hasMessageStartingWith("EF-031");

        machine.losePower();
        machine.disk.full = true;
        try (DirectoryState command = machine.open()) {
            assertThat(command.revoke(model).revocation()).isEqualTo(2);
            assertThatThrownBy(() -> command.begin(new UUID(1, 1), _ -> {})).isInstanceOf(UncheckedIOException.class);
        }

        machine.losePower();
        try (DirectoryState mended = machine.open()) {
            assertThat(mended.revocations()).containsExactly(ACME, model);
            mended.lift(ACME);
        }
        assertThat(machine.records(Entry.Revoked.class))
                .map(Entry.Revoked::epoch)
                .containsExactly(1L, 2L);
        assertThat(machine.open().revocations()).containsExactly(model);
    }

    @Test
    void aRevocationThatNotEvenTheReserveHasRoomForSaysSoAndStillHolds() {
        DirectoryState state = machine.open();
        machine.disk.full = true;
        IntFunction<String> name = i -> "%01000d".formatted(i);
        IntStream.range(0, 63).forEach(i -> state.revoke(new Revocation(Scope.TENANT, name.apply(i)), ANN));

        assertThatThrownBy(() -> state.revoke(new Revocation(Scope.TENANT, name.apply(63)), ANN))
                .hasMessageContaining("holds in this process, but is not on disk");
        assertThatThrownBy(() -> state.requireNotRevoked(samples.act(name.apply(63), 1)))
                .hasMessageStartingWith("EF-031");
        machine.losePower();
        assertThat(machine.open().revocations()).hasSize(63);
    }

    @Test
    void theEpochOfALiftOutlastsALossOfPower() {
        DirectoryState state = machine.open();
        state.revoke(ACME);
        long lifted = state.lift(ACME).revocation();
        machine.losePower();

        assertThat(machine.open().epochs().revocation()).isEqualTo(lifted);
    }
}
