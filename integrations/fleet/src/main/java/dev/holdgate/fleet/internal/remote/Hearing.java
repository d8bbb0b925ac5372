package dev.holdgate.fleet.internal.remote;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Code;
import dev.holdgate.Outcome;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Outcome.InDoubt;
import dev.holdgate.Ped;
import dev.holdgate.Reduction;
import dev.holdgate.fleet.internal.node.FleetState;
import dev.holdgate.internal.act.ActId;
import dev.holdgate.internal.act.Deferral;
import dev.holdgate.internal.act.Descriptor;
import dev.holdgate.internal.act.Referral;
import dev.holdgate.internal.act.Refusal;
import dev.holdgate.internal.authority.Candidate;
import dev.holdgate.internal.authority.Issuer;
import dev.holdgate.internal.authority.SignedAuthority;
import dev.holdgate.internal.authority.SigningKey;
import dev.holdgate.internal.cbor.CborReader;
import dev.holdgate.internal.cbor.CborWriter;
import dev.holdgate.internal.cbor.MalformedCborException;
import dev.holdgate.internal.content.ContentRules;
import dev.holdgate.internal.destination.Declaration;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One sink's connection, at the PED. Acts are decided side by side, and the messages about one act in order. Authority
 * counts as consumed in the PED's log once it is handed over, and how the act ended is the sink's word.
 */
final class Hearing {
    private static final int MAX_OPEN_ACTS = 1 << 16;
    private static final long MAX_LIFE_NANOS = TimeUnit.MINUTES.toNanos(5);
    private static final Denied HUNG_UP = new Denied(
            Code.VALIDATION_TIMEOUT, "ped:answer", "the sink's connection was lost", "Hold the output again.");

    private final PedServer server;
    private final FleetState state;
    private final Ped ped;
    private final Wire wire;
    private final Map<ActId, Matter> matters = new ConcurrentHashMap<>();

    /** One act. Its steps run one after another. */
    private static final class Matter {
        CompletableFuture<?> last = CompletableFuture.completedFuture(true);

        @Nullable
        Descriptor open;

        @Nullable
        Referral referral;

        Runnable withdraw = () -> {};
        boolean handedOver;
    }

    private interface Step {
        void take(Matter matter) throws Exception;
    }

    Hearing(PedServer server, Ped ped, FleetState state, Wire wire) {
        this.server = server;
        this.ped = ped;
        this.state = state;
        this.wire = wire;
    }

    void run() {
        try (wire) {
            while (matters.size() < MAX_OPEN_ACTS) {
                handle(wire.receive());
            }
        } catch (IOException | MalformedCborException | Refusal | RuntimeException e) {
            System.getLogger("dev.holdgate.fleet")
                    .log(
                            System.Logger.Level.DEBUG,
                            "A sink has gone: " + e.getClass().getName());
        }
        List.copyOf(matters.keySet()).stream()
                .map(id -> then(
                        id,
                        matter -> end(
                                id,
                                matter,
                                matter.handedOver ? new InDoubt(id.toString(), HUNG_UP.reason()) : HUNG_UP)))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private void handle(CborReader in) throws IOException, MalformedCborException, Refusal {
        CborWriter reply = Wire.message(in.integer());
        Word word = Word.valueOf(in.text());
        if (word == Word.DESTINATIONS || word == Word.FIELDS) {
            reply.text(Word.DONE.name());
            wire.send(
                    word == Word.FIELDS
                            ? Terms.write(reply, ped.fields(Terms.act(in)))
                            : Terms.write(reply, ped.destinations()));
            return;
        }
        ActId id = ActId.parse(in.text());
        var _ = then(id, matter -> {
            switch (word) {
                case AUTHORISE -> wire.send(authorise(id, matter, in, reply));
                case REVIEW -> review(matter, Duration.ofNanos(in.unsigned()), reply);
                case RELEASED -> end(id, matter, null);
                case DENIED -> end(id, matter, Terms.denial(in));
                default -> end(id, matter, new InDoubt(id.toString(), in.text()));
            }
        });
    }

    /** Whatever goes wrong ends the connection, and so denies what waits on it. An act that is not open is forgotten. */
    @SuppressWarnings("ReferenceEquality") // It asks whether a later step has come.
    private CompletableFuture<?> then(ActId id, Step step) {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        matters.compute(id, (_, known) -> {
            Matter matter = known == null ? new Matter() : known;
            var _ = matter.last.thenRunAsync(
                    () -> {
                        try {
                            step.take(matter);
                        } catch (Exception e) {
                            wire.close();
                        } finally {
                            matters.computeIfPresent(id, (_, now) -> now.open == null && now.last == done ? null : now);
                            done.complete(true);
                        }
                    },
                    Thread::startVirtualThread);
            matter.last = done;
            return matter;
        });
        return done;
    }

    private CborWriter authorise(ActId id, Matter matter, CborReader in, CborWriter reply)
            throws MalformedCborException, Refusal {
        Descriptor act = Terms.act(in);
        Descriptor parent = in.skipUndefined() ? null : Terms.act(in);
        long holder = in.integer();
        long deadlineNanos = in.integer();
        long sinkNanos = in.integer();
        // The sink read its clock before this one is read, so a time that is carried over by their difference is early.
        long ahead = sinkNanos - System.nanoTime();
        UUID sink = in.uuid();
        long nonce = in.unsigned();
        byte[] holderKey = in.bytes(SigningKey.BYTES);
        if (!act.id().equals(id)
                || act.endpoint() == null
                || act.subject().measurement() == null
                || matter.handedOver) {
            throw new MalformedCborException("the act cannot ask for authority");
        }
        AtomicReference<ContentRules> content = new AtomicReference<>(ContentRules.NONE);
        Candidate candidate = new Candidate(
                act,
                holder,
                sinkNanos - ahead + Math.min(MAX_LIFE_NANOS, deadlineNanos - sinkNanos),
                content::set,
                parent);
        Issuer issuer = new Issuer(
                sink, id.run(), nonce, claims -> server.sign(claims.expiring(claims.expiryNanos() + ahead), holderKey));
        matter.open = act;
        try {
            SignedAuthority.requireUnattested(act);
            byte[] authority = decide(candidate, issuer);
            server.handOver(id);
            matter.handedOver = true;
            Declaration declared = ped.destinations().get(act.intent().destination());
            return Terms.write(
                    Terms.write(reply.text(Word.DONE.name()).bytes(authority), requireNonNull(content.get())),
                    declared == null
                            ? Map.<String, Declaration>of()
                            : Map.of(act.intent().destination(), declared));
        } catch (Referral referral) {
            matter.referral = referral;
            return reply.text(Word.REFERRED.name())
                    .text(referral.denied().rule())
                    .text(referral.denied().message());
        } catch (Refusal refusal) {
            Reduction reduction = parent == null && refusal.denied().code() == Code.PRECISION_MISMATCH
                    ? ped.reduction(act, false)
                    : null;
            if (reduction != null) {
                matter.open = null;
            }
            end(id, matter, refusal.denied());
            return Terms.write(Terms.write(reply.text(Word.DENIED.name()), refusal.denied()), reduction);
        }
    }

    private byte[] decide(Candidate candidate, Issuer issuer) throws Refusal {
        while (true) {
            try {
                return ped.authorise(candidate, issuer);
            } catch (Deferral later) {
                later.await();
                if (System.nanoTime() - candidate.deadlineNanos() >= 0) {
                    throw new Refusal(later.denied());
                }
            }
        }
    }

    private void review(Matter matter, Duration maxWait, CborWriter reply) {
        Consumer<Optional<Denied>> verdict = denial -> Thread.startVirtualThread(() -> {
            try {
                wire.send(
                        denial.isEmpty()
                                ? reply.text(Word.DONE.name())
                                : Terms.write(reply.text(Word.DENIED.name()), denial.get()));
            } catch (IOException _) {
                wire.close();
            }
        });
        try {
            if (matter.referral == null) {
                throw new Refusal(HUNG_UP);
            }
            matter.withdraw = matter.referral.queue().join(maxWait, verdict);
            matter.referral = null;
        } catch (Refusal refusal) {
            verdict.accept(Optional.of(refusal.denied()));
        }
    }

    /** The outcome is null for a release. */
    private void end(ActId id, Matter matter, @Nullable Outcome outcome) {
        Descriptor act = matter.open;
        matter.open = null;
        matter.withdraw.run();
        if (act == null) {
            return;
        }
        if (outcome instanceof Denied || !matter.handedOver) {
            state.denied(act, outcome instanceof Denied why ? why : HUNG_UP);
        } else if (outcome instanceof InDoubt doubt) {
            state.inDoubt(id, doubt);
        } else {
            var _ = state.released(id);
        }
    }
}
