package dev.holdgate.fleet.internal.remote;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.Code;
import dev.holdgate.Outcome;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Outcome.InDoubt;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.Retry;
import dev.holdgate.fleet.internal.node.FleetState;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.DescriptorCodec;
import dev.holdgate.format.authority.Claims;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.authority.SignedAuthority;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.rpc.Connection;
import dev.holdgate.ped.rpc.Message;
import dev.holdgate.ped.rpc.Request;
import dev.holdgate.ped.rpc.RpcServer;
import dev.holdgate.spi.ped.Candidate;
import dev.holdgate.spi.ped.Decision;
import dev.holdgate.spi.ped.Issuer;
import dev.holdgate.spi.ped.PolicyDomain;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One sink's connection, at the PED. Acts are decided side by side, and the messages about one act in order. Authority
 * counts as consumed in the PED's log once it is handed over, and the sink reports how the act ended.
 */
final class SinkSession implements RpcServer.Session {
    private static final int MAX_OPEN_ACTS = 1 << 16;
    private static final Denied DISCONNECTED = new Denied(
            Code.VALIDATION_TIMEOUT, "ped:answer", "the sink's connection was lost", "Hold the output again.");

    private static final Denied TOO_LATE = new Denied(
            Code.VALIDATION_TIMEOUT, "state:deferred", "the answer of another process is awaited", "Try again.");
    private static final Denied TOO_PRECISE =
            new Denied(Code.PRECISION_MISMATCH, "ped:reduction", "the policy demands a reduction", "Reduce the act.");
    private static final Denied SHORTAGE = new Denied(
                    Code.FAIL_CLOSED,
                    "ped:state",
                    "the PED cannot record acts just now, for want of disk space, file descriptors or memory",
                    "Try again. The PED recovers by itself once the shortage has passed.")
            .withRetry(Retry.LATER);

    private final PedServer server;
    private final FleetState state;
    private final PolicyDomain ped;
    private final Connection connection;
    private final Map<ActId, ActEntry> acts = new ConcurrentHashMap<>();
    private volatile boolean hasRequested;

    /** One act. Its steps run one after another. */
    private static final class ActEntry {
        CompletableFuture<?> last = CompletableFuture.completedFuture(true);

        @Nullable
        Descriptor open;

        Decision.@Nullable Review referral;
        Decision.@Nullable Allow allowed;

        Runnable withdraw = () -> {};
        boolean handedOver;
    }

    private interface Step {
        void take(ActId id, ActEntry entry) throws Exception;
    }

    SinkSession(PedServer server, PolicyDomain ped, FleetState state, Connection connection) {
        this.server = server;
        this.ped = ped;
        this.state = state;
        this.connection = connection;
    }

    /** Only a request shows that the other end has passed TLS, so strangers who connect cannot push a sink out. */
    @Override
    public boolean canBeDropped() {
        return !hasRequested;
    }

    @Override
    public void disconnected() {
        List.copyOf(acts.keySet()).stream()
                .map(id -> then(
                        id,
                        (_, entry) -> end(
                                id,
                                entry,
                                entry.handedOver ? new InDoubt(id.toString(), DISCONNECTED.reason()) : DISCONNECTED)))
                .toList()
                .forEach(CompletableFuture::join);
    }

    @Override
    public void handle(Request request) throws IOException, MalformedCborException {
        hasRequested = true;
        CborReader in = request.arguments();
        switch (request.method()) {
            case PedProtocol.DESTINATIONS -> {
                PedServer.Destinations now = server.destinations();
                String whyNotReady = server.whyNotReady();
                CborWriter reply = request.startReply(Message.DONE);
                var _ = whyNotReady == null ? reply.undefined() : reply.text(whyNotReady);
                request.send(PedCodec.write(reply.uuid(now.version()), now.declared()));
            }
            case PedProtocol.TERM_VALUE -> request.send(termValue(request));
            case PedProtocol.AUTHORISE -> queue(in, (id, entry) -> request.send(authorise(id, entry, request)));
            case PedProtocol.REVIEW -> queue(in, (_, entry) -> review(entry, Duration.ofNanos(in.unsigned()), request));
            case PedProtocol.RELEASED -> queue(in, (id, entry) -> end(id, entry, null));
            case PedProtocol.DENIED -> queue(in, (id, entry) -> end(id, entry, PedCodec.denial(in)));
            case PedProtocol.IN_DOUBT ->
                queue(in, (id, entry) -> end(id, entry, new InDoubt(id.toString(), in.text())));
            default -> throw new IOException("the PED's release does not know this request");
        }
    }

    private CborWriter termValue(Request request) throws MalformedCborException {
        try {
            return PedCodec.write(
                    request.startReply(Message.DONE),
                    ped.termValue(request.arguments().text(), PedCodec.act(request.arguments())));
        } catch (Refusal refusal) {
            return PedCodec.write(request.startReply(PedProtocol.DENIED), refusal.denied());
        }
    }

    /** Queues a step for the act that the arguments name first. */
    private void queue(CborReader in, Step step) throws IOException, MalformedCborException {
        ActId id = ActId.parse(in.text());
        if (acts.size() >= MAX_OPEN_ACTS && !acts.containsKey(id)) {
            throw new IOException("the sink has " + MAX_OPEN_ACTS + " acts open already");
        }
        var _ = then(id, step);
    }

    /** Whatever goes wrong ends the connection, and so denies what waits on it. An act that is not open is forgotten. */
    @SuppressWarnings("ReferenceEquality") // It asks whether a later step has come.
    private CompletableFuture<?> then(ActId id, Step step) {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        acts.compute(id, (_, known) -> {
            ActEntry entry = known == null ? new ActEntry() : known;
            var _ = entry.last.thenRunAsync(
                    () -> {
                        try {
                            step.take(id, entry);
                        } catch (Exception e) {
                            connection.close();
                        } finally {
                            acts.computeIfPresent(id, (_, now) -> now.open == null && now.last == done ? null : now);
                            done.complete(true);
                        }
                    },
                    Thread::startVirtualThread);
            entry.last = done;
            return entry;
        });
        return done;
    }

    private CborWriter authorise(ActId id, ActEntry entry, Request request)
            throws MalformedCborException, Refusal, InterruptedException {
        AuthorityRequest asked = AuthorityRequest.read(request.arguments());
        Descriptor act = asked.candidate().descriptor();
        if (!act.id().equals(id)
                || act.endpoint() == null
                || act.subject().measurement() == null
                || (entry.handedOver && !isOpenAs(entry, act))) {
            throw new MalformedCborException("the act cannot ask for authority");
        }
        entry.open = act;
        Denied why;
        try {
            return decide(asked, entry, request);
        } catch (Refusal refusal) {
            why = refusal.denied();
        } catch (UncheckedIOException | OutOfMemoryError _) {
            why = SHORTAGE;
        }
        // Only the sink knows how an act that has had authority ends.
        if (!entry.handedOver) {
            end(id, entry, why);
        }
        return denial(request, why, null);
    }

    /** Asks the PED until it has a lasting answer. A change of epoch on the way means a new decision. */
    private CborWriter decide(AuthorityRequest asked, ActEntry entry, Request request)
            throws Refusal, InterruptedException {
        Candidate sent = asked.candidate();
        Descriptor act = sent.descriptor();
        // The sink read its clock before this one is read, so authority expires a little early and never late.
        long nowNanos = System.nanoTime();
        long sinkAheadNanos = asked.sentNanos() - nowNanos;
        long expiryNanos =
                nowNanos + Math.min(PedProtocol.MAX_AUTHORITY_NANOS, sent.deadlineNanos() - asked.sentNanos());
        Function<Claims, byte[]> signer =
                claims -> server.sign(claims.expiring(claims.expiryNanos() + sinkAheadNanos), asked.holderKey());
        boolean underWay = sent.underWay() && entry.handedOver;
        SignedAuthority.requireUnattested(act);
        state.awaitEpochs(asked.epochs());
        while (true) {
            Epochs before = state.epochs();
            try {
                switch (ped.decide(
                        new Candidate(act, sent.holder(), expiryNanos, sent.parent(), entry.allowed, underWay))) {
                    case Decision.Allow allow -> {
                        entry.allowed = allow;
                        // Each try has its own issuer, since the sink has set only one nonce aside.
                        switch (allow.issue(new Issuer(asked.sink(), act.id().run(), asked.nonce(), signer))) {
                            case Decision.Authority(byte[] authority) -> {
                                server.handOver(act.id());
                                entry.handedOver = true;
                                return allow.content()
                                        .write(request.startReply(Message.DONE)
                                                .bytes(authority)
                                                .uuid(server.destinations().version()));
                            }
                            case Decision.Deny(Denied why) -> throw new Refusal(why);
                            case Decision.Wait wait -> await(wait, expiryNanos);
                        }
                    }
                    case Decision.Wait wait -> await(wait, expiryNanos);
                    case Decision.Deny(Denied why) -> throw new Refusal(why);
                    case Decision.Review review -> {
                        entry.referral = review;
                        return request.startReply(PedProtocol.REFERRED)
                                .text(review.rule())
                                .text(requireNonNullElse(review.message(), ""));
                    }
                    case Decision.Reduce(Reduction reduction) -> {
                        return reduce(entry, act, underWay, reduction, request);
                    }
                }
            } catch (Refusal refusal) {
                if (before.equals(state.epochs()) || System.nanoTime() - expiryNanos >= 0) {
                    throw refusal;
                }
            }
        }
    }

    /** The sink goes on with the reduction, which is another act, unless this one is under way. */
    private CborWriter reduce(ActEntry entry, Descriptor act, boolean underWay, Reduction reduction, Request request)
            throws Refusal {
        if (underWay) {
            throw new Refusal(TOO_PRECISE);
        }
        if (entry.allowed != null) {
            end(act.id(), entry, TOO_PRECISE);
        }
        entry.open = null;
        return denial(request, TOO_PRECISE, reduction);
    }

    private static CborWriter denial(Request request, Denied why, @Nullable Reduction reduction) {
        return PedCodec.write(PedCodec.write(request.startReply(PedProtocol.DENIED), why), reduction);
    }

    private static boolean isOpenAs(ActEntry entry, Descriptor act) {
        return entry.open != null && Arrays.equals(DescriptorCodec.encode(entry.open), DescriptorCodec.encode(act));
    }

    private static void await(Decision.Wait wait, long deadlineNanos) throws Refusal {
        Optional<Denied> denial = wait.answer().join();
        if (denial.isPresent() || System.nanoTime() - deadlineNanos >= 0) {
            throw new Refusal(denial.orElse(TOO_LATE));
        }
    }

    private void review(ActEntry entry, Duration maxWait, Request request) {
        Consumer<Optional<Denied>> verdict = denial -> Thread.startVirtualThread(() -> request.send(
                denial.isEmpty()
                        ? request.startReply(Message.DONE)
                        : PedCodec.write(request.startReply(PedProtocol.DENIED), denial.get())));
        try {
            if (entry.referral == null) {
                throw new Refusal(DISCONNECTED);
            }
            entry.withdraw.run();
            entry.withdraw = entry.referral.queue().join(maxWait, verdict);
            entry.referral = null;
        } catch (Refusal refusal) {
            verdict.accept(Optional.of(refusal.denied()));
        } catch (UncheckedIOException _) {
            verdict.accept(Optional.of(SHORTAGE));
        }
    }

    /** The outcome is null for a release. */
    private void end(ActId id, ActEntry entry, @Nullable Outcome outcome) {
        Descriptor act = entry.open;
        entry.open = null;
        entry.withdraw.run();
        if (act == null) {
            return;
        }
        if (outcome instanceof Denied || !entry.handedOver) {
            state.denied(act, outcome instanceof Denied why ? why : DISCONNECTED);
        } else if (outcome instanceof InDoubt doubt) {
            state.inDoubt(id, doubt);
        } else {
            var _ = state.released(id);
        }
    }
}
