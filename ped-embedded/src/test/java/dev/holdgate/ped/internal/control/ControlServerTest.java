package dev.holdgate.ped.internal.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.ped.internal.checkpoint.Signer;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.control.RemoteOwner.UnreachableException;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Resolution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ControlServerTest {
    private static final Attribution ANN = new Attribution("ann", "a leak");
    private static final Duration FOR_EVER = Duration.ofHours(1);
    private static final Revocation TENANT = new Revocation(Revocation.Scope.TENANT, "täñant\n1");
    private static final Verifier KEY = Signer.fromSeed("log", new byte[32]).verifier();

    private final ListOwner owner = new ListOwner();

    @TempDir
    Path state;

    @Test
    void carriesRequestsResultsAndFailures() throws IOException {
        try (var _ = ControlServer.start(state, owner)) {
            assertThat(remote().revoke(TENANT, ANN)).isEqualTo(new Epochs(7, 1));
            assertThat(remote().revocations()).containsExactly(TENANT);
            assertThat(remote().lift(TENANT, ANN)).isEqualTo(new Epochs(7, 0));
            assertThat(remote().rotateKey()).isEqualTo(KEY);
            assertThatThrownBy(remote()::checkpoint).hasMessageContaining("the disk is full");
        }
        assertThat(state.resolve("control")).isEmptyDirectory();
        assertThatThrownBy(remote()::revocations).isInstanceOf(UnreachableException.class);
    }

    @Test
    void replacesADeadOwnersSocketAndKeepsOthersOut() throws IOException {
        new SocketFile(state).listen(1).close();
        Files.setPosixFilePermissions(state.resolve("control"), PosixFilePermissions.fromString("rwxrwxrwx"));
        assertThatThrownBy(remote()::revocations).isInstanceOf(UnreachableException.class);
        try (var _ = ControlServer.start(state, owner)) {
            assertThat(remote().revocations()).isEmpty();
            assertThat(Files.getPosixFilePermissions(state.resolve("control")))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        }
    }

    @Test
    void worksUnderAPathTooLongForASocketAddress() throws IOException {
        state = Files.createDirectories(state.resolve("long".repeat(50)));
        try (var _ = ControlServer.start(state, owner)) {
            remote().revoke(TENANT, ANN);
            assertThat(owner.revoked).containsExactly(TENANT);
        }
    }

    @Test
    void stalledClientsBlockNoOther() throws IOException {
        List<SocketChannel> stalled = new ArrayList<>();
        try (var _ = ControlServer.start(state, owner, FOR_EVER)) {
            while (stalled.size() < ControlServer.MAX_CLIENTS + 8) {
                stalled.add(new SocketFile(state).connect());
            }
            remote().revoke(TENANT, ANN);
            assertThat(owner.revoked).containsExactly(TENANT);
            assertDropped(stalled.getFirst());
        } finally {
            for (SocketChannel client : stalled) {
                client.close();
            }
        }
    }

    @Test
    void dropsAClientAtItsDeadline() throws IOException {
        try (var _ = ControlServer.start(state, owner, Duration.ofMillis(50));
                SocketChannel client = new SocketFile(state).connect()) {
            assertDropped(client);
        }
    }

    @Test
    void dropsAClientThatAnnouncesTooMuch() throws IOException {
        try (var _ = ControlServer.start(state, owner, FOR_EVER);
                SocketChannel client = new SocketFile(state).connect()) {
            client.write(ByteBuffer.allocate(4).putInt(0, ControlServer.MAX_REQUEST_BYTES + 1));
            assertDropped(client);
        }
    }

    @Test
    void anOwnerThatNeverAnswersLeavesTheRequestInDoubt() throws IOException {
        try (var _ = new SocketFile(state).listen(1)) {
            assertThatThrownBy(() -> new RemoteOwner(state, Duration.ofMillis(50)).revoke(TENANT, ANN))
                    .hasMessageContaining("may or may not")
                    .hasCauseInstanceOf(TimeoutException.class);
        }
    }

    @Test
    void aMalformedRequestFailsAndChangesNothing() throws Exception {
        List<Map.Entry<String, Consumer<CborWriter>>> requests = List.of(
                Map.entry("dance", _ -> {}),
                Map.entry(Protocol.REVOKE, _ -> {}),
                Map.entry(Protocol.REVOKE, out -> out.array(2).text("PLANET").text("x")),
                Map.entry(
                        Protocol.REVOKE, out -> Protocol.write(out, TENANT, ANN).integer(0)));
        try (var _ = ControlServer.start(state, owner)) {
            for (var request : requests) {
                assertThatThrownBy(() ->
                                new RemoteOwner(state, FOR_EVER).ask(request.getKey(), request.getValue(), _ -> true))
                        .hasMessageStartingWith("the running owner answered");
            }
        }
        assertThat(owner.revoked).isEmpty();
    }

    private Owner remote() {
        return new RemoteOwner(state, FOR_EVER);
    }

    private static void assertDropped(SocketChannel client) throws IOException {
        assertThat(client.read(ByteBuffer.allocate(1))).isEqualTo(-1);
    }

    private static final class ListOwner implements Owner {
        @Override
        public void resolve(Resolution resolution) {
            throw new UnsupportedOperationException();
        }

        final List<Revocation> revoked = new CopyOnWriteArrayList<>();

        @Override
        public Epochs revoke(Revocation revocation, Attribution attribution) {
            revoked.add(revocation);
            return new Epochs(7, revoked.size());
        }

        @Override
        public Epochs lift(Revocation revocation, Attribution attribution) {
            revoked.remove(revocation);
            return new Epochs(7, revoked.size());
        }

        @Override
        public List<Revocation> revocations() {
            return List.copyOf(revoked);
        }

        @Override
        public List<RevocationChange> origins() {
            return List.of();
        }

        @Override
        public byte[] checkpoint() throws IOException {
            throw new IOException("the disk is full");
        }

        @Override
        public Verifier rotateKey() {
            return KEY;
        }
    }
}
