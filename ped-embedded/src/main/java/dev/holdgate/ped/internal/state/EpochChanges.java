package dev.holdgate.ped.internal.state;

import dev.holdgate.data.Names;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.EvidenceLog;
import dev.holdgate.ped.internal.log.Journal;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Changes a directory's policy and revocations, and makes each change last. Its monitor is taken before the journal's, also
 * to close the directory, so that revocations reach the reserve in order.
 */
public final class EpochChanges {
    private final DirectoryState state;
    private final EvidenceLog log;
    private final Journal journal;
    private final InForce inForce;
    private final Reserve reserve;

    EpochChanges(DirectoryState state, EvidenceLog log, InForce inForce, Reserve reserve) {
        this.state = state;
        this.log = log;
        this.journal = log.journal();
        this.inForce = inForce;
        this.reserve = reserve;
    }

    /** Makes this the policy in force, in a new epoch unless it already is, and syncs that. If it throws, nothing has changed. */
    public synchronized Epochs adoptPolicy(Digest policy) {
        synchronized (journal) {
            state.requireWritable();
            inForce.adopt(policy);
        }
        // It is in force even if this fails. No act takes effect before it is synced, and each start adopts its own.
        var _ = trySync();
        return inForce.epochs();
    }

    /** Syncs the last change of epoch, and returns whether it could. */
    private boolean trySync() {
        try {
            journal.sync(inForce.recordsNeeded());
            log.checkpointSoon();
            return true;
        } catch (UncheckedIOException | OutOfMemoryError _) {
            return false;
        }
    }

    /** Runs work on a writable log, with no other change of epoch meanwhile. */
    synchronized <T> T exclusively(Supplier<T> work) {
        state.requireWritable();
        return work.get();
    }

    synchronized Epochs revoke(Revocation revocation, Attribution attribution) {
        Entry.Revoked revoked;
        synchronized (journal) {
            state.requireOpen();
            revoked = inForce.revoke(revocation, attribution);
        }
        if (!trySync()) {
            try {
                reserve.add(revoked, inForce.recordsNeeded());
            } catch (IOException e) {
                throw new UncheckedIOException("the revocation holds in this process, but is not on disk: " + e, e);
            }
        }
        return inForce.epochs();
    }

    synchronized Epochs lift(Revocation revocation, Attribution attribution) {
        Names.checked("name to lift", revocation.name());
        synchronized (journal) {
            state.requireWritable();
            inForce.lift(revocation, attribution);
        }
        state.syncOrExplain("lifting", inForce.recordsNeeded());
        log.checkpointSoon();
        return inForce.epochs();
    }

    /** Takes on a fleet's epochs, policy and revocations in one step. They last in the fleet, so this does not sync. */
    public synchronized void follow(
            Epochs epochs, @Nullable Digest policy, Set<Revocation> revoked, List<RevocationChange> history) {
        synchronized (journal) {
            state.requireOpen();
            inForce.follow(epochs, policy, revoked, history);
        }
    }
}
