package dev.holdgate.ped.internal.control;

import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.policy.live.PolicyControl;
import dev.holdgate.ped.internal.review.Reviewing;
import dev.holdgate.spi.state.Resolution;
import java.io.IOException;

/** What only the owner of a state directory can do. A call that has returned has taken hold. Any thread may call. */
public interface Owner extends Revoking {

    /** Records a finding that {@link Doubts} has checked. */
    void resolve(Resolution resolution) throws IOException;

    /** Returns a signed note that covers everything recorded so far. */
    byte[] checkpoint() throws IOException;

    /** Puts a new signing key in force, and returns its public half. */
    Verifier rotateKey() throws IOException;

    /** Returns the policy that it enforces. A command that owns the state for a moment has none. */
    default PolicyControl policy() throws IOException {
        throw new IOException("the state's owner enforces no policy");
    }

    /** Returns how it is doing. */
    default OwnerStatus status() throws IOException {
        throw new IOException("the state's owner serves no acts");
    }

    /** Returns its acts in review. */
    default Reviewing reviews() throws IOException {
        throw new IOException("the state's owner holds no acts");
    }
}
