package dev.holdgate.ped.internal.state;

import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.keys.KeyDirectory;
import dev.holdgate.ped.internal.log.EvidenceLog;
import java.io.IOException;
import java.util.List;

/** The checkpoints of an owner's log, and the keys that sign them. Any thread may call. */
public final class LogSigning {
    private final EvidenceLog log;
    private final StateSetup setup;

    /** A change to the keys, such as {@link KeyDirectory#rotate}. */
    public interface Rotation {
        Verifier apply(KeyDirectory keys) throws IOException;
    }

    LogSigning(EvidenceLog log, StateSetup setup) {
        this.log = log;
        this.setup = setup;
    }

    /** Syncs and signs all that has been recorded, and returns the checkpoint, whose bytes are the signed note. */
    public Checkpoint checkpoint() {
        return log.checkpoint();
    }

    /** Returns the latest checkpoint that has been signed, without signing another. */
    public Checkpoint latestCheckpoint() {
        return log.latestCheckpoint();
    }

    /** Returns every public key that has signed this log, oldest first. */
    public List<Verifier> publicKeys() {
        return setup.keys().verifiers();
    }

    /** Puts a new key file in force, signs a checkpoint with it, and returns its public half. */
    public Verifier rotateKey() throws IOException {
        return rotateKey(KeyDirectory::rotate);
    }

    /**
     * Changes the keys while nothing is being signed, then signs a checkpoint with the key in force.
     *
     * @throws IllegalStateException if the options named a signer
     */
    public Verifier rotateKey(Rotation rotation) throws IOException {
        KeyDirectory keys = setup.keyDirectory();
        if (keys == null) {
            throw new IllegalStateException("this state signs with a key that was given to it, and cannot rotate it");
        }
        Verifier key = log.betweenSignatures(() -> rotation.apply(keys));
        log.checkpoint();
        return key;
    }
}
