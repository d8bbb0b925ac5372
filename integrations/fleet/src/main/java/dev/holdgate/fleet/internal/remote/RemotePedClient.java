package dev.holdgate.fleet.internal.remote;

import dev.holdgate.Code;
import dev.holdgate.Outcome;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Outcome.InDoubt;
import dev.holdgate.Ped;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.fleet.internal.db.Database;
import dev.holdgate.fleet.internal.db.PublishedEvidence;
import dev.holdgate.fleet.internal.node.FleetState;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.authority.SignedAuthority;
import dev.holdgate.format.authority.SigningKey;
import dev.holdgate.format.authority.Trust;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.format.json.Json;
import dev.holdgate.format.pattern.BadPatternException;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.PatternCompiler;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.rpc.Message;
import dev.holdgate.ped.rpc.RpcClient;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.ped.Candidate;
import dev.holdgate.spi.ped.Decision;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.ped.Issuer;
import dev.holdgate.spi.ped.PolicyDomain;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.ProtectedState;
import dev.holdgate.spi.state.ValidationRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Stands for the PED in a sink's process, and decides nothing itself. An act waits while the real PED is asked. All that
 * needs the network or the database is done on a thread of that request's own, so the ring only takes a finished answer.
 */
public final class RemotePedClient implements PolicyDomain, FleetState.Watcher {
    /** Authority that has waited this long, as a silent stream's may, is asked for again before it can expire. */
    private static final long MAX_UNUSED_NANOS = PedProtocol.MAX_AUTHORITY_NANOS / 2;

    private static final Denied ENDED =
            new Denied(Code.FAIL_CLOSED, "ped:answer", "the act has ended", "Hold the output again.");

    private final PedCalls calls;
    private final Trust trust;
    private final FleetState state;
    private final RemoteDestinations destinations;
    private final SigningKey holderKey = new SigningKey(Platform.system().randomBytes(SigningKey.BYTES));
    private final AtomicLong nextNonce = new AtomicLong();

    /** The latest request of each act that the PED may have open. */
    private final Map<ActId, CompletableFuture<Answer>> acts = new ConcurrentHashMap<>();

    private final Object compiling = new Object();
    private PatternCompiler patterns = new PatternCompiler();
    private long patternsEpoch;

    private sealed interface Answer {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Granted(byte[] presentation, ContentRules content, PublishedEvidence issued, long askedNanos)
            implements Answer {}

    private record Refused(Denied why, @Nullable Reduction reduction) implements Answer {}

    private record Referred(String rule, String message) implements Answer {}

    /** The act has been referred for review, and asks again once it is approved. */
    private record InReview() implements Answer {}

    private RemotePedClient(RpcClient rpc, byte[] pedKey, FleetState state) {
        this.calls = new PedCalls(rpc);
        this.trust = new SignedAuthority(pedKey);
        this.state = state;
        this.destinations = new RemoteDestinations(calls, state.directory());
    }

    public static Ped open(RpcClient rpc, byte[] pedKey, FleetState state) {
        RemotePedClient ped = new RemotePedClient(rpc, pedKey, state);
        try {
            ped.destinations.refresh();
        } catch (Refusal unanswered) {
            ped.close();
            throw new UncheckedIOException(new IOException(unanswered.denied().reason(), unanswered));
        }
        ped.destinations.exposure().ifPresent(exposure -> {
            ped.close();
            throw new StateException(StateException.Kind.UNUSABLE, exposure);
        });
        state.watch(ped);
        state.watchPolicy(() -> {
            try {
                ped.destinations.refresh();
            } catch (Refusal _) {
                // The sink is not ready until the PED answers, and each act's denial says why.
            }
        });
        return ped;
    }

    @Override
    public Decision decide(Candidate candidate) {
        Descriptor act = candidate.descriptor();
        try {
            SignedAuthority.requireUnattested(act);
            state.requireCurrent();
            state.requireNotRevoked(act);
            CompletableFuture<Answer> request = acts.compute(act.id(), (_, last) -> {
                if (last == null) {
                    // A stream can end while it is being decided again, and must not then be opened at the PED anew.
                    return candidate.underWay() ? null : ask(candidate);
                }
                return last.isDone() && isStale(last.join()) ? ask(candidate) : last;
            });
            if (request == null) {
                return new Decision.Deny(ENDED);
            }
            return request.isDone()
                    ? decision(candidate, request.join())
                    : new Decision.Wait(request.thenApply(_ -> Optional.empty()));
        } catch (Refusal refusal) {
            return new Decision.Deny(refusal.denied());
        }
    }

    private Decision decision(Candidate candidate, Answer answer) throws Refusal {
        Descriptor act = candidate.descriptor();
        return switch (answer) {
            case Granted granted -> {
                String exposure = destinations.exposure().orElse(null);
                if (exposure != null) {
                    throw new Refusal(Code.FAIL_CLOSED, "state:exposed", exposure, "Then hold the output again.");
                }
                yield new Allowed(state.prepare(granted.issued.approvalOf(act)), granted);
            }
            case Refused(Denied why, Reduction reduction) -> {
                if (reduction == null || candidate.underWay()) {
                    throw new Refusal(why);
                }
                // The reduction is another act, so this one gets no ending.
                acts.remove(act.id());
                yield new Decision.Reduce(reduction);
            }
            case Referred(String rule, String message) ->
                new Decision.Review(
                        rule,
                        message.isEmpty() ? null : message,
                        (maxWait, verdict) -> review(act, rule, maxWait, verdict));
            case InReview _ -> Decision.Wait.none();
        };
    }

    /** Tells whether the PED must be asked again. */
    private boolean isStale(Answer answer) {
        return answer instanceof InReview
                || (answer instanceof Granted granted
                        && (granted.issued.evidence().epochs().isBehind(state.epochs())
                                || System.nanoTime() - granted.askedNanos > MAX_UNUSED_NANOS));
    }

    private final class Allowed implements Decision.Allow {
        private final ValidationRequest prepared;
        private final Granted granted;

        Allowed(ValidationRequest prepared, Granted granted) {
            this.prepared = prepared;
            this.granted = granted;
        }

        @Override
        public ContentRules content() {
            return granted.content;
        }

        @Override
        public boolean needsSync() {
            return prepared.durability() == Durability.DISK;
        }

        @Override
        public Decision.Issuance issue(Issuer unused) {
            if (isStale(granted)) {
                return Decision.Wait.none();
            }
            try {
                state.validateIssued(prepared, granted.issued.evidence());
                return new Decision.Authority(granted.presentation);
            } catch (Refusal refusal) {
                return new Decision.Deny(refusal.denied());
            }
        }
    }

    /** Sends the request, and returns its answer, which never fails. */
    private CompletableFuture<Answer> ask(Candidate candidate) {
        Descriptor act = candidate.descriptor();
        AuthorityRequest request = new AuthorityRequest(
                candidate,
                System.nanoTime(),
                state.epochs(),
                state.sinkId(),
                nextNonce.getAndIncrement(),
                holderKey.publicKey());
        CompletableFuture<Message> reply = calls.rpc.call(
                PedProtocol.AUTHORISE, out -> request.write(out.text(act.id().toString())));
        return CompletableFuture.supplyAsync(
                        () -> {
                            try {
                                return calls.await(reply, message -> answer(request, message));
                            } catch (Refusal refusal) {
                                return new Refused(refusal.denied(), null);
                            }
                        },
                        Thread::startVirtualThread)
                .exceptionally(shortage -> new Refused(calls.unanswered(shortage), null));
    }

    private Answer answer(AuthorityRequest request, Message reply)
            throws MalformedCborException, BadPatternException, Refusal, InterruptedException {
        CborReader in = reply.body();
        return switch (reply.kind()) {
            case Message.DONE -> {
                byte[] presentation = SignedAuthority.present(in.bytes(), holderKey);
                PublishedEvidence issued =
                        evidence(request.candidate().descriptor().id());
                // The PED may have heard of a change before this sink has.
                state.awaitEpochs(issued.evidence().epochs());
                // So that the engine compares the act's route with the declaration that it was decided under.
                destinations.require(in.uuid());
                yield new Granted(presentation, content(in), issued, request.sentNanos());
            }
            case PedProtocol.REFERRED -> new Referred(in.text(), in.text());
            default -> new Refused(PedCodec.denial(in), PedCodec.reduction(in));
        };
    }

    /** Patterns are compiled once for each policy. */
    private ContentRules content(CborReader in) throws MalformedCborException, BadPatternException {
        synchronized (compiling) {
            if (patternsEpoch != state.epochs().policy()) {
                patternsEpoch = state.epochs().policy();
                patterns = new PatternCompiler();
            }
            return patterns.read(in);
        }
    }

    private PublishedEvidence evidence(ActId act) throws Refusal {
        try {
            return PublishedEvidence.read(state.database(), act)
                    .orElseThrow(() -> new Refusal(
                            Code.PROTECTED_STATE_MISMATCH,
                            "sink:evidence",
                            "the fleet's database has no evidence for the act",
                            "See that the PED and this sink are in one fleet."));
        } catch (SQLException e) {
            throw new Refusal(Database.unanswered(e));
        }
    }

    private Runnable review(Descriptor act, String rule, Duration maxWait, Consumer<Optional<Denied>> verdict)
            throws Refusal {
        state.referred(act, List.of(rule));
        acts.replace(act.id(), CompletableFuture.completedFuture(new InReview()));
        CompletableFuture<Message> reply = calls.rpc.callWithoutTimeout(
                PedProtocol.REVIEW, out -> out.text(act.id().toString()).integer(maxWait.toNanos()));
        var _ = reply.whenCompleteAsync(
                (_, _) -> {
                    try {
                        if (!reply.isCancelled()) {
                            var _ = calls.await(reply, PedCalls::done);
                            verdict.accept(Optional.empty());
                        }
                    } catch (Refusal refusal) {
                        verdict.accept(Optional.of(refusal.denied()));
                    }
                },
                Thread::startVirtualThread);
        return () -> reply.cancel(false);
    }

    @Override
    public void ended(ActId act, @Nullable Outcome outcome) {
        if (acts.remove(act) != null) {
            RpcClient rpc = calls.rpc;
            switch (outcome) {
                case Denied why -> rpc.tell(PedProtocol.DENIED, out -> PedCodec.write(out.text(act.toString()), why));
                case InDoubt doubt ->
                    rpc.tell(
                            PedProtocol.IN_DOUBT,
                            out -> out.text(act.toString()).text(doubt.reason()));
                case null, default -> rpc.tell(PedProtocol.RELEASED, out -> out.text(act.toString()));
            }
        }
    }

    @Override
    public @Nullable Json termValue(String key, Descriptor call) throws Refusal {
        return calls.call(
                        PedProtocol.TERM_VALUE,
                        out -> PedCodec.write(out.text(key), call),
                        reply -> PedCodec.termValue(PedCalls.done(reply)))
                .orElse(null);
    }

    @Override
    public @Nullable String whyNotReady() {
        return destinations.whyNotReady();
    }

    @Override
    public Trust trust() {
        return trust;
    }

    @Override
    public ProtectedState state() {
        return state;
    }

    @Override
    public Map<String, Declaration> destinations() {
        return destinations.declared();
    }

    @Override
    public void close() {
        try (state) {
            calls.rpc.close();
        }
    }
}
