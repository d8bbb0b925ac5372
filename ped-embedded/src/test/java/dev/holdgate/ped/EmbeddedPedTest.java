package dev.holdgate.ped;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.ped.internal.control.Owner;
import dev.holdgate.ped.internal.control.Owners;
import dev.holdgate.ped.internal.state.StateOptions;
import dev.holdgate.spi.state.Attribution;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedPedTest {
    private Path policy;
    private Path state;

    @BeforeEach
    void setUp(@TempDir Path root) throws IOException {
        state = root.resolve("state");
        policy = Files.writeString(root.resolve("policy.yaml"), "version: 1\nrules: [{name: none, effect: deny}]\n");
    }

    @Test
    void aRevocationOutlastsItsOwnerUntilItIsLifted() {
        try (EmbeddedPed ped = EmbeddedPed.open(policy, state)) {
            ped.revoke(Revocation.tenant("acme"));
            ped.revoke(Revocation.everything());
            ped.lift(Revocation.everything());
        }
        try (EmbeddedPed ped = EmbeddedPed.open(policy, state)) {
            assertThat(ped.revocations()).containsExactly(Revocation.tenant("acme"));
            assertThat(ped.revocations())
                    .map(each -> each.scope() + " " + each.name())
                    .containsExactly("tenant acme");
        }
    }

    @Test
    void answersOnItsSocketUntilItIsClosed() throws IOException {
        EmbeddedPed ped = EmbeddedPed.open(policy, state);
        try (ped) {
            Owners.ask(
                    state,
                    StateOptions.defaults(),
                    owner -> owner.revoke(Revocation.model("minilm").stored(), Attribution.ofThisUser()));
            assertThat(ped.revocations()).containsExactly(Revocation.model("minilm"));
        }
        assertThat(Owners.askIfRunning(state, Owner::revocations)).isEmpty();
        try (EmbeddedPed _ = EmbeddedPed.open(policy, state)) {
            ped.close();
            assertThat(Owners.askIfRunning(state, Owner::revocations)).isPresent();
        }
    }

    @Test
    void doesNotOpenIfNoRevocationCouldReachIt() throws IOException {
        EmbeddedPed.open(policy, state).close();
        Path control = state.resolve("control");
        Files.delete(control);
        Files.createFile(control);
        assertThatThrownBy(() -> EmbeddedPed.open(policy, state))
                .isInstanceOf(StateException.class)
                .hasMessageContaining("control");
        Files.delete(control);
        EmbeddedPed.open(policy, state).close();
    }

    @Test
    void refusesALogThatDoesNotContinueItsCheckpoint() throws IOException {
        Path outside = state.resolveSibling("checkpoint");
        try (EmbeddedPed ped = EmbeddedPed.open(policy, state)) {
            Files.write(outside, ped.checkpoint());
        }
        EmbeddedPed.open(policy, state, outside).close();
        Files.move(state, state.resolveSibling("lost"));
        assertThatThrownBy(() -> EmbeddedPed.open(policy, state, outside))
                .isInstanceOfSatisfying(
                        StateException.class, e -> assertThat(e.kind()).isEqualTo(StateException.Kind.ROLLED_BACK));
    }

    @Test
    void aTokenThatCannotBeUsedLeavesTheKeyInForce() {
        try (EmbeddedPed ped = EmbeddedPed.open(policy, state)) {
            byte[] before = ped.checkpoint();
            assertThatThrownBy(() -> ped.signWithToken(state.resolveSibling("none.so"), 0))
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessageContaining("none.so");
            assertThat(ped.checkpoint()).isEqualTo(before);
        }
    }

    @Test
    void aDestinationIsNoPlaceForTheState() throws IOException {
        Files.writeString(policy, "version: 1\ndestinations: {partner: {type: directory, path: ./state}}\n");

        assertThatThrownBy(() -> EmbeddedPed.open(policy, state))
                .isInstanceOf(StateException.class)
                .hasMessageContaining("is the destination 'partner'");
        assertThat(state).doesNotExist();
    }
}
