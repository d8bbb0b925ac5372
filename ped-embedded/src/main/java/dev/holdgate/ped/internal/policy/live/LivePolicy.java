package dev.holdgate.ped.internal.policy.live;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.json.Json;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.ped.ShadowReport;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.PolicyPed;
import dev.holdgate.ped.internal.policy.attestation.TrustedVerifier;
import dev.holdgate.ped.internal.policy.live.PolicyControl.Reloaded;
import dev.holdgate.ped.internal.rename.Renames;
import dev.holdgate.ped.internal.rename.RuleStore;
import dev.holdgate.ped.internal.review.Desk;
import dev.holdgate.ped.internal.state.Exposure;
import dev.holdgate.spi.ped.Candidate;
import dev.holdgate.spi.ped.Decision;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.state.ProtectedState;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The policy in force, and the way to replace it. The state's epoch is what makes a reload atomic: once it has risen,
 * the old policy can record no evidence and its authority cannot be consumed. Any thread may call.
 */
public final class LivePolicy implements PolicyControl {
    private static final long WORKER_IDLE_SECONDS = 5;

    private final Path file;
    private final Supplier<Policy> loader;
    private final ProtectedState state;
    private final RuleStore rules;
    private final Desk desk;

    /** Has a thread only while a shadow has work, so there is nothing to close. */
    private final Executor shadowWorker = new ThreadPoolExecutor(
            0,
            1,
            WORKER_IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Thread.ofPlatform().name("holdgate-shadow").daemon().factory());

    /** It is open from before the rise of the epoch until the new policy is published. In a fleet that can take seconds. */
    private volatile CompletableFuture<Optional<Denied>> adoption = CompletableFuture.completedFuture(Optional.empty());

    private volatile InForce inForce;

    private record InForce(
            Policy policy, PolicyPed ped, @Nullable Shadow shadow, CatchUp catchUp) {}

    /** Puts a policy in force, which was loaded from the file. The loader reads that file again for each reload. */
    public LivePolicy(
            Path file, Policy policy, Supplier<Policy> loader, ProtectedState state, RuleStore rules, Desk desk) {
        this.desk = desk;
        this.file = file.toAbsolutePath();
        this.state = state;
        this.loader = loader;
        this.rules = rules;
        this.inForce = new InForce(policy, adopt(policy), null, new CatchUp());
    }

    private PolicyPed adopt(Policy policy) {
        RuleStore.Adopted adopted = rules.adoptPolicy(policy.digest(), past -> Renames.revise(policy, past));
        return new PolicyPed(
                policy, state, desk, adopted.epochs().policy(), adopted.rules().keptAs());
    }

    /** Reads a policy file, and refuses one with a destination that would expose the state directory. */
    public static Policy load(Path file, Path stateDir) {
        Policy policy = Policy.load(file);
        Exposure.of(stateDir, policy.destinations()).ifPresent(exposure -> {
            throw new PolicyException(List.of(new PolicyException.Problem(file, 0, 0, exposure)));
        });
        return policy;
    }

    public Map<String, Declaration> destinations() {
        return inForce.policy.destinations();
    }

    /** Returns what enforces the policy that is in force now. */
    public PolicyPed current() {
        return inForce.ped;
    }

    public @Nullable TrustedVerifier verifier() {
        return inForce.policy.verifier();
    }

    /** An act that meets a reload half way, here or on another node, waits and is judged by the new policy. */
    public Decision decide(Candidate candidate) {
        long epoch = state.epochs().policy();
        CompletableFuture<Optional<Denied>> reloading = adoption;
        boolean settled = reloading.isDone();
        InForce judge = inForce;
        if (judge.ped.epoch() < epoch) {
            return settled ? judge.catchUp.decide() : new Decision.Wait(reloading);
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
        return judge.policy.reduction(tensor, asked);
    }

    public void precheck(Descriptor tensor) throws Refusal {
        inForce.ped.precheck(tensor);
    }

    public @Nullable Json termValue(String key, Descriptor call) throws Refusal {
        return inForce.policy.termValue(key, call);
    }

    /** Reads the file under the lock, so that of two reloads at once the older text cannot win. */
    @Override
    public synchronized Reloaded reload() {
        Policy next = loader.get();
        InForce last = inForce;
        boolean changed = !next.digest().equals(last.policy.digest());
        Shadow shadow = shadowBeside(next);
        adoption = new CompletableFuture<>();
        try {
            replace(next, adopt(next), shadow);
        } finally {
            adoption.complete(Optional.empty());
        }
        return new Reloaded(file, state.epochs().policy(), changed);
    }

    /** Takes up the policy that another node has put in force, as soon as this node's file has it too. */
    public synchronized void follow(Digest policy, long epoch) {
        if (inForce.ped.epoch() < epoch) {
            try {
                Policy next = inForce.policy.digest().equals(policy) ? inForce.policy : loader.get();
                if (next.digest().equals(policy)) {
                    Map<String, String> keptAs = Renames.revise(
                                    next, new RuleStore.Past(rules.knownRules(), _ -> false, true))
                            .keptAs();
                    replace(next, new PolicyPed(next, state, desk, epoch, keptAs), shadowBeside(next));
                }
            } catch (PolicyException | UncheckedIOException _) {
                // The file may be on its way, or the database away. This is called again in a second.
            }
        }
    }

    private void replace(Policy policy, PolicyPed ped, @Nullable Shadow shadow) {
        CatchUp waiting = inForce.catchUp;
        inForce = new InForce(policy, ped, shadow, new CatchUp());
        waiting.finish();
    }

    private @Nullable Shadow shadowBeside(Policy next) {
        Shadow shadow = inForce.shadow;
        return shadow == null || next.digest().equals(inForce.policy.digest()) ? shadow : shadow.beside(next);
    }

    @Override
    public synchronized void startShadow(Path shadowFile) {
        Policy onTrial = Policy.load(shadowFile);
        replaceShadow(new Shadow(shadowFile.toAbsolutePath(), onTrial, inForce.policy, shadowWorker));
    }

    @Override
    public Optional<ShadowReport> shadowReport() {
        return Optional.ofNullable(inForce.shadow).map(Shadow::report);
    }

    @Override
    public Optional<ShadowReport> stopShadow() {
        return replaceShadow(null).map(Shadow::report);
    }

    private synchronized Optional<Shadow> replaceShadow(@Nullable Shadow next) {
        InForce last = inForce;
        inForce = new InForce(last.policy, last.ped, next, last.catchUp);
        return Optional.ofNullable(last.shadow);
    }
}
