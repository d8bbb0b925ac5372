package dev.holdgate.ped.internal.policy.live;

import dev.holdgate.Code;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.Retry;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.json.Json;
import dev.holdgate.ped.ShadowReport;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.PolicyPed;
import dev.holdgate.ped.internal.policy.attestation.TrustedVerifier;
import dev.holdgate.ped.internal.policy.live.PolicyStore.Adopted;
import dev.holdgate.ped.internal.review.Desk;
import dev.holdgate.spi.ped.Candidate;
import dev.holdgate.spi.ped.Decision;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.state.ProtectedState;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The policy in force, and the way to replace it. The state's epoch is what makes a reload atomic: once it has risen,
 * the old policy can record no evidence and its authority cannot be consumed. Any thread may call.
 */
public final class LivePolicy {
    private static final long WORKER_IDLE_SECONDS = 5;

    private static final Optional<Denied> BEHIND = Optional.of(new Denied(
                    Code.POLICY_EPOCH_MISMATCH,
                    "state:policy-epoch",
                    "a new policy is in force, and this node has not been able to load it",
                    "See 'holdgate status' for the cause, and use another node meanwhile.")
            .withRetry(Retry.LATER));

    private final ProtectedState state;
    private final PolicyStore store;
    private final Desk desk;

    /** Has a thread only while a shadow has work, so there is nothing to close. */
    private final Executor shadowWorker = new ThreadPoolExecutor(
            0,
            1,
            WORKER_IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Thread.ofPlatform().name("holdgate-shadow").daemon().factory());

    private volatile InForce inForce;

    /** @param successor what acts wait for once the epoch has risen. It has a denial if the new policy could not be had. */
    private record InForce(
            Adopted adopted, PolicyPed ped, @Nullable Shadow shadow, CompletableFuture<Optional<Denied>> successor) {
        Policy policy() {
            return adopted.policy();
        }
    }

    /** Puts a policy in force, unless a fleet has left it. */
    public LivePolicy(Policy policy, ProtectedState state, PolicyStore store, Desk desk) {
        this.desk = desk;
        this.state = state;
        this.store = store;
        this.inForce = enforcing(store.adopt(policy, false), null);
    }

    private InForce enforcing(Adopted adopted, @Nullable Shadow shadow) {
        store.logText(adopted);
        PolicyPed ped = new PolicyPed(adopted.policy(), state, desk, adopted.epoch(), adopted.keptAs());
        return new InForce(adopted, ped, shadow, new CompletableFuture<>());
    }

    public Adopted adopted() {
        return inForce.adopted;
    }

    /** Says why acts are denied, if that is for want of the policy in force. */
    public @Nullable String whyNotReady() {
        return inForce.successor.getNow(Optional.empty()).map(Denied::reason).orElse(null);
    }

    public Map<String, Declaration> destinations() {
        return inForce.policy().destinations();
    }

    /** Returns what enforces the policy that is in force now. */
    public PolicyPed current() {
        return inForce.ped;
    }

    public @Nullable TrustedVerifier verifier() {
        return inForce.policy().verifier();
    }

    /** An act that meets a reload half way, here or on another node, waits and is judged by the new policy. */
    public Decision decide(Candidate candidate) {
        long epoch = state.epochs().policy();
        InForce judge = inForce;
        if (judge.ped.epoch() < epoch) {
            Optional<Denied> failure = judge.successor.getNow(Optional.empty());
            return failure.isPresent() ? new Decision.Deny(failure.get()) : new Decision.Wait(judge.successor);
        }
        boolean first = candidate.parent() == null && candidate.earlier() == null;
        if (judge.shadow != null && first && !desk.knows(candidate.descriptor())) {
            judge.shadow.observe(candidate.descriptor());
        }
        return judge.ped.decide(candidate);
    }

    /** A shadow sees each tensor once, as it was held. One whose caller asks for a reduction comes here alone. */
    public @Nullable Reduction reduction(Descriptor tensor, boolean asked) {
        InForce judge = inForce;
        if (asked && judge.shadow != null) {
            judge.shadow.observe(tensor);
        }
        return judge.policy().reduction(tensor, asked);
    }

    public void precheck(Descriptor tensor) throws Refusal {
        inForce.ped.precheck(tensor);
    }

    public @Nullable Json termValue(String key, Descriptor call) throws Refusal {
        return inForce.policy().termValue(key, call);
    }

    /** Does what {@link PolicyStore#adopt} does, and enforces the result. */
    public synchronized void adopt(Policy policy, boolean evenIfSuperseded) {
        try {
            enforce(store.adopt(policy, evenIfSuperseded));
        } catch (RuntimeException | Error failure) {
            // The epoch may have risen all the same, and acts then wait for its policy.
            try {
                follow();
            } catch (RuntimeException | Error _) {
                // They have been denied, and the first failure says more.
            }
            throw failure;
        }
    }

    /** Takes up the store's policy, if that is another. If it throws, acts are denied for as long as this one is outdated. */
    public synchronized void follow() {
        long epoch = state.epochs().policy();
        try {
            enforce(store.latest());
        } finally {
            if (inForce.ped.epoch() < epoch) {
                inForce.successor.complete(BEHIND);
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // An equal value would still have new destinations.
    private void enforce(Adopted next) {
        InForce last = inForce;
        if (next != last.adopted) {
            TrustedVerifier verifier = next.policy().verifier();
            if (verifier != null) {
                verifier.inherit(last.policy().verifier());
            }
            inForce = enforcing(next, shadowBeside(next.policy()));
            last.successor.complete(Optional.empty());
        }
    }

    private @Nullable Shadow shadowBeside(Policy next) {
        Shadow shadow = inForce.shadow;
        return shadow == null || next.digest().equals(inForce.policy().digest()) ? shadow : shadow.beside(next);
    }

    public synchronized void startShadow(Path shadowFile) {
        Policy onTrial = Policy.load(shadowFile);
        replaceShadow(new Shadow(shadowFile.toAbsolutePath(), onTrial, inForce.policy(), shadowWorker));
    }

    public Optional<ShadowReport> shadowReport() {
        return Optional.ofNullable(inForce.shadow).map(Shadow::report);
    }

    public Optional<ShadowReport> stopShadow() {
        return replaceShadow(null).map(Shadow::report);
    }

    private synchronized Optional<Shadow> replaceShadow(@Nullable Shadow next) {
        InForce last = inForce;
        inForce = new InForce(last.adopted, last.ped, next, last.successor);
        return Optional.ofNullable(last.shadow);
    }
}
