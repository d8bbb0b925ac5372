package dev.holdgate.ped.internal.embedded;

import dev.holdgate.Attestation;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.Status;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.json.Json;
import dev.holdgate.ped.Approval;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Review;
import dev.holdgate.ped.Revocation;
import dev.holdgate.ped.ShadowReport;
import dev.holdgate.ped.internal.control.ControlServer;
import dev.holdgate.ped.internal.control.Doubts;
import dev.holdgate.ped.internal.control.StateOwner;
import dev.holdgate.ped.internal.keys.Token;
import dev.holdgate.ped.internal.log.StateErrors;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.attestation.TrustedVerifier;
import dev.holdgate.ped.internal.policy.live.DirectoryPolicyStore;
import dev.holdgate.ped.internal.policy.live.FleetPolicyStore;
import dev.holdgate.ped.internal.policy.live.LivePolicy;
import dev.holdgate.ped.internal.policy.live.PolicyStore;
import dev.holdgate.ped.internal.policy.live.Rollout;
import dev.holdgate.ped.internal.policy.live.WaitingEdit;
import dev.holdgate.ped.internal.policy.watch.PolicyFile;
import dev.holdgate.ped.internal.review.Desk;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.spi.SharedState;
import dev.holdgate.platform.Clock;
import dev.holdgate.spi.ped.Candidate;
import dev.holdgate.spi.ped.Decision;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.ProtectedState;
import dev.holdgate.spi.state.Resolution;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The owner of a state directory: its state, its live policy, its reviews and its control socket. */
final class DirectoryPed extends EmbeddedPed {
    private final DirectoryState state;
    private final ProtectedState shared;
    private final Runnable closing;
    private final Clock clock;
    private final Desk desk;
    private final LivePolicy policy;
    private final Rollout rollout;
    private final StatusReporter reporter;
    private final ControlServer control;

    DirectoryPed(PolicyFile file, Policy read, DirectoryState state, @Nullable SharedState member, Clock clock) {
        this.state = state;
        this.shared = member == null ? state : member;
        this.closing = member == null ? state::close : member::close;
        this.clock = clock;
        this.desk = new Desk(shared, clock);
        PolicyStore store =
                member == null ? new DirectoryPolicyStore(state) : new FleetPolicyStore(file.path(), member, state);
        WaitingEdit waiting = new WaitingEdit(state.directory());
        Policy loaded = waiting.resume(file, read);
        this.policy = new LivePolicy(loaded, shared, store, desk);
        this.rollout = new Rollout(file, loaded, policy, store, waiting, state.directory());
        store.awaitOtherNodes();
        this.reporter = new StatusReporter(rollout, policy, state, member);
        this.control = listen(new StateOwner(state, shared, rollout, desk, reporter));
        rollout.start();
        if (member != null) {
            member.watchPolicy(rollout::follow);
        }
    }

    @Override
    public long reload() {
        return rollout.reload().epoch();
    }

    @Override
    public Optional<String> policyProblem() {
        return Optional.ofNullable(rollout.problem()).map(Rollout.Problem::message);
    }

    @Override
    public @Nullable String whyNotReady() {
        return policy.whyNotReady();
    }

    @Override
    public void startShadow(Path policyFile) {
        policy.startShadow(policyFile);
    }

    @Override
    public Optional<ShadowReport> shadowReport() {
        return policy.shadowReport();
    }

    @Override
    public Optional<ShadowReport> stopShadow() {
        return policy.stopShadow();
    }

    @Override
    public List<Review> reviews() {
        return desk.list();
    }

    @Override
    public List<String> approve(String id, Approval approval) {
        return desk.approve(id, approval.consent());
    }

    @Override
    public void deny(String id, String reviewer, String reason) {
        desk.deny(id, reviewer, reason);
    }

    @Override
    public Attestation attest(String bundle, byte[] nonce) {
        return Attestation.of(TrustedVerifier.appraise(policy.verifier(), bundle, nonce, clock));
    }

    @Override
    public void revoke(Revocation revocation) {
        shared.revoke(revocation.stored());
    }

    @Override
    public void revoke(Revocation revocation, String by, String reason) {
        shared.revoke(revocation.stored(), new Attribution(by, reason));
    }

    @Override
    public void lift(Revocation revocation, String by, String reason) {
        shared.lift(revocation.stored(), new Attribution(by, reason));
    }

    @Override
    public void lift(Revocation revocation) {
        shared.lift(revocation.stored());
    }

    @Override
    public List<Revocation> revocations() {
        return state.revocations().stream().map(Revocation::of).toList();
    }

    @Override
    public void resolve(String id, boolean effected, String by) {
        try {
            Doubts.resolve(
                    new StateOwner(state, shared, null, null, null),
                    state.directory(),
                    new Resolution(ActId.parse(id), effected, by));
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    @Override
    public byte[] checkpoint() {
        return state.signing().checkpoint().toBytes();
    }

    @Override
    public String signWithToken(Path library, long slot) {
        Token token = new Token(library.toAbsolutePath(), slot);
        try {
            return state.signing().rotateKey(keys -> keys.moveTo(token)).toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    @Override
    public void reportFrom(Supplier<Optional<String>> whyNotReady, Supplier<Status> load) {
        reporter.reportFrom(whyNotReady, load);
    }

    @Override
    public ProtectedState state() {
        return shared;
    }

    @Override
    public Map<String, Declaration> destinations() {
        return policy.destinations();
    }

    @Override
    public @Nullable Reduction reduction(Descriptor tensor, boolean asked) {
        return policy.reduction(tensor, asked);
    }

    @Override
    public void precheck(Descriptor tensor) throws Refusal {
        policy.precheck(tensor);
    }

    @Override
    public @Nullable Json termValue(String key, Descriptor call) throws Refusal {
        return policy.termValue(key, call);
    }

    @Override
    public Decision decide(Candidate candidate) {
        return policy.decide(candidate);
    }

    @Override
    public void close() {
        try {
            rollout.close();
            control.close();
        } catch (IOException e) {
            throw new UncheckedIOException("the control socket cannot be removed: " + e, e);
        } finally {
            closing.run();
        }
    }

    private static ControlServer listen(StateOwner owner) {
        try {
            return ControlServer.start(owner.state().directory(), owner);
        } catch (IOException e) {
            throw StateErrors.explain(owner.state().directory(), e);
        }
    }
}
