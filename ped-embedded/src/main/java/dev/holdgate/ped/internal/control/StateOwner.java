package dev.holdgate.ped.internal.control;

import dev.holdgate.format.authority.Epochs;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.policy.live.PolicyControl;
import dev.holdgate.ped.internal.review.Reviewing;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.ProtectedState;
import dev.holdgate.spi.state.Resolution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** This process, as the owner of an open state.
 *
 * @param shared the fleet's state, or else the same again
 */
public record StateOwner(
        DirectoryState state,
        ProtectedState shared,
        @Nullable PolicyControl enforced,
        @Nullable Reviewing desk,
        @Nullable Supplier<OwnerStatus> reporter)
        implements Owner {
    public StateOwner(DirectoryState state) {
        this(state, state, null, null, null);
    }

    @Override
    public OwnerStatus status() throws IOException {
        return reporter != null ? reporter.get() : Owner.super.status();
    }

    @Override
    public PolicyControl policy() throws IOException {
        return enforced != null ? enforced : Owner.super.policy();
    }

    @Override
    public Reviewing reviews() throws IOException {
        return desk != null ? desk : Owner.super.reviews();
    }

    @Override
    public Epochs revoke(Revocation revocation, Attribution attribution) {
        return shared.revoke(revocation, attribution);
    }

    @Override
    public Epochs lift(Revocation revocation, Attribution attribution) {
        return shared.lift(revocation, attribution);
    }

    @Override
    public List<Revocation> revocations() {
        return state.revocations();
    }

    @Override
    public List<RevocationChange> origins() {
        return state.origins();
    }

    @Override
    public byte[] checkpoint() {
        return state.signing().checkpoint().toBytes();
    }

    @Override
    public Verifier rotateKey() throws IOException {
        return state.signing().rotateKey();
    }

    @Override
    public void resolve(Resolution resolution) {
        shared.resolve(resolution);
    }
}
