package dev.holdgate.fleet.internal.remote;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Code;
import dev.holdgate.Outcome;
import dev.holdgate.Refusal;
import dev.holdgate.fleet.internal.db.Database;
import dev.holdgate.fleet.internal.db.PublishedEvidence;
import dev.holdgate.fleet.internal.node.FleetState;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.authority.Claims;
import dev.holdgate.format.authority.SignedAuthority;
import dev.holdgate.format.authority.SigningKey;
import dev.holdgate.ped.rpc.Connection;
import dev.holdgate.ped.rpc.RpcServer;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.ped.PolicyDomain;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Evidence;
import dev.holdgate.spi.state.ValidationRequest;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Runs a fleet node's PED for sinks in other processes. Whoever can connect is taken for a sink. */
public final class PedServer implements FleetState.Watcher, AutoCloseable {
    private static final int MAX_SINKS = 2048;
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final PolicyDomain ped;
    private final FleetState state;
    private final SigningKey key;
    private final Map<ActId, ValidationRequest> approvals = new ConcurrentHashMap<>();
    private final RpcServer server;
    private final CompletableFuture<Throwable> fault = new CompletableFuture<>();

    private Destinations destinations = new Destinations(UUID.randomUUID(), Map.of());

    /** The policy's destinations, with a version that changes at each reload and each start. */
    record Destinations(UUID version, Map<String, Declaration> declared) {}

    /** Takes a PED that was opened with a fleet, and leaves it for its caller to close. */
    public PedServer(PolicyDomain ped) throws IOException {
        this.ped = ped;
        this.state = (FleetState) ped.state();
        this.key = AuthorityKey.open(state.directory());
        this.server = new RpcServer(
                new RpcServer.Limits(MAX_SINKS, Connection.MAX_BYTES, TIMEOUT),
                Thread.ofVirtual().factory(),
                connection -> new SinkSession(this, ped, state, connection));
        state.begin(UUID.randomUUID(), fault::complete);
        state.watch(this);
    }

    public String publicKey() {
        return AuthorityKey.text(key);
    }

    /** Completes if an invariant of the state is broken, after which nothing is authorised. */
    public CompletableFuture<Throwable> fault() {
        return fault.copy();
    }

    /** Listens on a socket that this user and this group can reach. */
    public void listen(Path socket) throws IOException {
        removeIfDead(socket);
        ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            listener.bind(UnixDomainSocketAddress.of(socket), MAX_SINKS);
            Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-rw----"));
        } catch (IOException e) {
            try (listener) {
                throw e;
            }
        }
        server.listen(
                () -> {
                    listener.close();
                    Files.deleteIfExists(socket);
                },
                () -> Connection.over(listener.accept()));
    }

    private static void removeIfDead(Path socket) throws IOException {
        if (Files.exists(socket)
                && Files.readAttributes(socket, BasicFileAttributes.class).isOther()) {
            try {
                SocketChannel.open(UnixDomainSocketAddress.of(socket)).close();
            } catch (ConnectException _) {
                Files.delete(socket);
            }
        }
    }

    /** Listens with mutual TLS, and returns the port. */
    public int listen(InetSocketAddress address, SSLContext tls) throws IOException {
        ServerSocket listener = new ServerSocket();
        try {
            listener.bind(address, MAX_SINKS);
        } catch (IOException e) {
            try (listener) {
                throw e;
            }
        }
        server.listen(listener, () -> Sockets.accepted(listener.accept(), tls));
        return listener.getLocalPort();
    }

    @SuppressWarnings("ReferenceEquality") // A new map means a reload, even if nothing in it has changed.
    synchronized Destinations destinations() {
        Map<String, Declaration> declared = ped.destinations();
        if (declared != destinations.declared) {
            destinations = new Destinations(UUID.randomUUID(), declared);
        }
        return destinations;
    }

    @Nullable
    String whyNotReady() {
        String why = ped.state().whyNotReady();
        return why != null ? why : ped.whyNotReady();
    }

    byte[] sign(Claims claims, byte[] holderKey) {
        return SignedAuthority.issue(claims, holderKey, key);
    }

    @Override
    public void validated(ValidationRequest approval) {
        approvals.put(approval.act().id(), approval);
    }

    @Override
    public void ended(ActId act, @Nullable Outcome outcome) {
        approvals.remove(act);
    }

    /** Commits an act's evidence, here and in the database. Only then may its authority leave this process. */
    void handOver(ActId act) throws Refusal {
        Evidence evidence = requireNonNull(state.evidence(act));
        ValidationRequest approval = requireNonNull(approvals.get(act));
        for (Budget budget : approval.budgets()) {
            if (approval.act().subject().isStream() && budget.maxBytes() != Budget.UNLIMITED) {
                throw new Refusal(
                        Code.SCOPE_MISMATCH,
                        budget.label().rule(),
                        "a PED in another process cannot count a stream's "
                                + (budget.countsTokens() ? "tokens" : "bytes"),
                        "Limit the rule's acts and the sink's streamLimits instead, or use an embedded PED.");
            }
        }
        state.commit(evidence.durability(), state.consume(act));
        try {
            new PublishedEvidence(evidence, approval.rules()).publish(state.database(), act);
        } catch (SQLException e) {
            throw new Refusal(Database.unanswered(e));
        }
    }

    @Override
    public void close() throws IOException {
        server.disconnectAll();
    }
}
