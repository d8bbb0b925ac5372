package dev.holdgate.ped;

import dev.holdgate.Attestation;
import dev.holdgate.data.Internal;
import dev.holdgate.spi.ped.PolicyDomain;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/**
 * A PED in the host's own process. It decides by a policy file, and keeps its evidence in a state directory. Give it to
 * {@link dev.holdgate.Egress.Builder#ped}, which then owns it.
 *
 * <p>It takes up the policy file by itself, within seconds, whenever that or a file which it names is replaced by a rename
 * or a swapped link. An edit in place waits for {@link #reload}.
 *
 * <p>Any thread may call. Until it is closed it also answers commands such as {@code holdgate revoke}, on a socket in
 * the state directory that only this process's user can reach.
 */
public abstract class EmbeddedPed implements PolicyDomain {
    /** It is for Holdgate alone, and may change in any release. */
    @Internal
    protected EmbeddedPed() {}

    /**
     * Loads a policy and puts it in force, in a new epoch if it differs from the last. A new state directory sets itself
     * up, and has no other owner until this PED is closed. A checkpoint is kept beside the directory, if it can be, so
     * that a restore from an earlier copy is refused.
     *
     * @throws PolicyException if the policy is unreadable or invalid, or has a new rule that may be a renamed one with
     *     spending and does not say. The state then keeps the policy that it had.
     * @throws StateException if the directory is owned, damaged, rolled back or unusable, or lies in a destination
     */
    public static EmbeddedPed open(Path policyFile, Path stateDir) {
        return factory().open(policyFile, stateDir);
    }

    /**
     * Opens as {@link #open(Path, Path)} does, with a further checkpoint that must be written for acts to go on.
     *
     * @param checkpointFile a checkpoint that the log must continue, which this PED creates and keeps up to date; put
     *     it where a restore of the directory does not reach
     * @throws StateException of kind {@link StateException.Kind#ROLLED_BACK} if the log does not continue it
     */
    public static EmbeddedPed open(Path policyFile, Path stateDir, Path checkpointFile) {
        return factory().open(policyFile, stateDir, checkpointFile);
    }

    /**
     * Opens as one node of a fleet, with which it shares its epochs, revocations, budgets, duplicates and pins. Its
     * evidence stays in its own directory. A policy that the fleet has never had becomes the fleet's. If the fleet has left
     * this one, the node runs the fleet's instead, and {@link #policyProblem} says so. A directory that has stood alone
     * brings its revocations, spending, duplicates and pins to the fleet, and from then on opens only there.
     *
     * @throws StateException also if the fleet cannot be reached, or the directory has been rolled back or belongs to
     *     another fleet
     */
    public static EmbeddedPed open(Path policyFile, Path stateDir, Fleet fleet) {
        return factory().open(policyFile, stateDir, fleet);
    }

    /**
     * Reads the policy file again and puts it in force, destinations included. Once this returns, no act is consumed
     * under the old policy. A change starts a new epoch, in which every open act and stream is decided again. Those that the
     * new policy allows go on, under its terms. Only this takes a fleet back to a policy that it has left.
     *
     * @return the policy epoch, which stays as it was if only comments or layout have changed
     * @throws PolicyException if {@link #open(Path, Path)} would refuse the file, in which case the old policy stays
     *     in force
     * @throws IllegalStateException if this PED is closed
     * @throws UncheckedIOException if the log cannot be written
     */
    public abstract long reload();

    /**
     * Says why the policy file is not the policy in force, or nothing if it is. It may have been edited in place, or refused,
     * or superseded in the fleet. Each new problem is also logged to {@code dev.holdgate.policy}.
     */
    @Override
    public abstract Optional<String> policyProblem();

    /**
     * Tries a policy beside the live one, in place of any other shadow. It decides every act again on another thread,
     * and can release nothing. Each new kind of disagreement is logged to {@code dev.holdgate.shadow}.
     *
     * @throws PolicyException if the file is unreadable or invalid, in which case nothing changes
     */
    public abstract void startShadow(Path policyFile);

    /** Returns how the shadow policy has differed from the live one, or nothing if there is no shadow. */
    public abstract Optional<ShadowReport> shadowReport();

    /** Stops the shadow policy, and returns its last report if there was one. */
    public abstract Optional<ShadowReport> stopShadow();

    /** Returns the acts that wait for review, oldest first. */
    public abstract List<Review> reviews();

    /**
     * Lets an act that waits for review ask for authority again. Every other check still applies, so its outcome comes
     * from {@link dev.holdgate.Outcome.Pending#afterReview}.
     *
     * @return the identifiers of the waiting acts that the approval covers
     * @throws IllegalArgumentException if no such act waits, or it does not fit the envelope
     * @throws UncheckedIOException if the log cannot be written
     */
    public abstract List<String> approve(String id, Approval approval);

    /**
     * Denies an act that waits for review, with EF-071. The reviewer and the reason go to its caller and to the log.
     *
     * @throws IllegalArgumentException if no such act waits
     */
    public abstract void deny(String id, String reviewer, String reason);

    /**
     * Verifies NVIDIA's attestation result for one machine against the policy's {@code verifier}. If that gives its keys by URL,
     * this fetches them when it needs to, and may then wait some seconds.
     * A bundle that fails gives an attestation all the same, which says why and gets every act that carries it denied.
     *
     * @param bundle the detached EAT bundle, as JSON
     * @param nonce the 32 random bytes that the GPUs were challenged with
     * @throws IllegalArgumentException if the nonce has another length
     */
    public abstract Attestation attest(String bundle, byte[] nonce);

    /**
     * Stops a set of acts until it is lifted, across restarts. Once this returns it is on disk, even a full one, and no
     * act that it covers is consumed. Its open streams are cut short, and other acts go on. In a fleet it returns once every
     * node has it, or has lost its lease. The log names the operating system's user as the one who made it.
     *
     * @throws IllegalArgumentException if no act could have that name
     * @throws IllegalStateException if this PED is closed, or too many are in force; {@link Revocation#everything}
     *     always has room
     * @throws UncheckedIOException if it could not be stored; outside a fleet it still holds until this PED is closed
     */
    public abstract void revoke(Revocation revocation);

    /**
     * Revokes as {@link #revoke(Revocation)} does, and keeps in the log who did so and why.
     *
     * @param reason empty if there is none
     * @throws IllegalArgumentException also if {@code by} is blank, or either text is longer than 1,024 characters
     */
    public abstract void revoke(Revocation revocation, String by, String reason);

    /**
     * Ends a revocation, in a new epoch. No authority from before it comes back.
     *
     * @throws UncheckedIOException if the log cannot be written
     */
    public abstract void lift(Revocation revocation);

    /** Lifts as {@link #lift(Revocation)} does, and keeps in the log who did so and why. */
    public abstract void lift(Revocation revocation, String by, String reason);

    /** Returns the revocations in force, however they were made. */
    public abstract List<Revocation> revocations();

    /**
     * Records how an act {@linkplain dev.holdgate.Outcome.InDoubt in doubt} ended, once its destination has told you. If
     * it had no effect, the same payment or call is no longer a duplicate. It stays counted in its budgets either way.
     * This reads the whole log.
     *
     * @param by who found it out, for the log
     * @throws IllegalArgumentException if the log has no such act in doubt, or it has been resolved already
     * @throws UncheckedIOException if the log does not verify, or cannot be written
     */
    public abstract void resolve(String id, boolean effected, String by);

    /** Signs all that has been recorded, and returns the checkpoint: a C2SP signed note, to keep somewhere else. */
    public abstract byte[] checkpoint();

    /**
     * Signs with a key in a PKCS#11 token from now on, and makes one there unless the key in force is already in it.
     * This and every later owner of the directory read the token's PIN from {@code HOLDGATE_PKCS11_PIN}.
     *
     * @param library the vendor's module
     * @param slot the ID of the token's slot
     * @return the public key, as {@code holdgate receipt verify} takes it; earlier receipts still need the earlier keys
     * @throws UncheckedIOException if the token cannot be used
     */
    public abstract String signWithToken(Path library, long slot);

    private static Factory factory() {
        return ServiceLoader.load(Factory.class, Factory.class.getClassLoader())
                .findFirst()
                .orElseThrow();
    }

    /** Keeps this package apart from the code behind it. It is for Holdgate alone, and may change in any release. */
    @Internal
    public interface Factory {
        EmbeddedPed open(Path policyFile, Path stateDir);

        EmbeddedPed open(Path policyFile, Path stateDir, Path checkpointFile);

        EmbeddedPed open(Path policyFile, Path stateDir, Fleet fleet);
    }
}
