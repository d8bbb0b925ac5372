package dev.holdgate.ped.internal.policy.live;

import dev.holdgate.ped.PolicyException;
import dev.holdgate.ped.ShadowReport;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.watch.PolicyFile;
import dev.holdgate.ped.internal.state.Exposure;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the live policy in step with its file, and knows why the two differ. The file is read under this object's monitor,
 * so that of two changes at once the older text cannot win. Any thread may call.
 */
public final class Rollout implements PolicyControl, AutoCloseable {
    private static final String LOGGER = "dev.holdgate.policy";
    private static final long LOOK_MILLIS = 500;

    /** A replacement that failed for want of a disk or a database is tried again after so many looks. */
    private static final int RETRY_LOOKS = 6;

    private final PolicyFile file;
    private final LivePolicy live;
    private final PolicyStore store;
    private final Path stateDir;
    private final WaitingEdit waiting;
    private final CountDownLatch closed = new CountDownLatch(1);

    /** What the file held when it was last accepted. */
    private volatile Policy accepted;

    private volatile @Nullable String pendingEdit;
    private volatile @Nullable String refusal;
    private volatile @Nullable String notFollowed;

    /** What was in force after the last reload. The next reports a change even if that was taken up just before it. */
    private PolicyStore.Adopted reloaded;

    private int looksToRetry;
    private @Nullable Problem logged;

    /** Why the file is not the policy in force. The message may have several lines. */
    public record Problem(Kind kind, String message) {
        public enum Kind {
            /** It waits for a reload. */
            EDITED,
            REFUSED,
            SUPERSEDED
        }
    }

    /** Takes a policy that has been read from the file, and offered to the store. */
    public Rollout(
            PolicyFile file, Policy read, LivePolicy live, PolicyStore store, WaitingEdit waiting, Path stateDir) {
        this.waiting = waiting;
        this.file = file;
        this.accepted = read;
        this.live = live;
        this.reloaded = live.adopted();
        this.store = store;
        this.stateDir = stateDir;
    }

    /** Refuses a policy with a destination that would expose the state directory. */
    static Policy requireUnexposed(Policy policy, Path file, Path stateDir) {
        Exposure.of(stateDir, policy.destinations()).ifPresent(exposure -> {
            throw new PolicyException(List.of(new PolicyException.Problem(file, 0, 0, exposure)));
        });
        return policy;
    }

    public Path file() {
        return file.path();
    }

    public synchronized void start() {
        file.watch();
        noteEdit();
        logProblem();
        Thread.ofPlatform().name("holdgate-policy-file").daemon().start(this::watch);
    }

    private void watch() {
        while (closed.getCount() > 0) {
            try {
                if (!closed.await(LOOK_MILLIS, TimeUnit.MILLISECONDS)) {
                    look();
                }
            } catch (InterruptedException | RuntimeException | Error _) {
                // The next look finds the same.
            }
        }
        // Closing takes the system some milliseconds, which nobody need wait for.
        synchronized (this) {
            file.close();
        }
    }

    synchronized void look() {
        if (closed.getCount() == 0) {
            return;
        }
        file.look();
        if (file.isWhole() && (file.isReplaced() || (looksToRetry > 0 && --looksToRetry == 0))) {
            takeUp();
        }
        noteEdit();
        logProblem();
    }

    private void noteEdit() {
        waiting.note(file.editedContent(), accepted);
        pendingEdit = file.pendingEdit();
    }

    private void takeUp() {
        looksToRetry = RETRY_LOOKS;
        try {
            Policy next = file.readIfUnchanged();
            if (next != null) {
                PolicyStore.Adopted before = live.adopted();
                adopt(next, false);
                if (differsFrom(before) && problem() == null) {
                    log(
                            Level.INFO,
                            file() + " was replaced, and is in force in epoch "
                                    + live.adopted().epoch());
                }
            }
        } catch (PolicyException invalid) {
            refuse(invalid);
        } catch (RuntimeException failure) {
            refusal = file() + " cannot be put in force yet: " + failure.getMessage();
        }
    }

    @Override
    public Reloaded reload() {
        Reloaded result;
        synchronized (this) {
            try {
                adopt(file.readAgain(), true);
                result = new Reloaded(file(), live.adopted().epoch(), differsFrom(reloaded));
                reloaded = live.adopted();
            } catch (PolicyException invalid) {
                refuse(invalid);
                // The caller is told, so the log need not be.
                logged = refusedProblem();
                throw invalid;
            } finally {
                noteEdit();
            }
        }
        store.awaitOtherNodes();
        return result;
    }

    private void adopt(Policy next, boolean evenIfSuperseded) {
        live.adopt(requireUnexposed(next, file(), stateDir), evenIfSuperseded);
        accepted = next;
        refusal = null;
        notFollowed = null;
        looksToRetry = 0;
    }

    private boolean differsFrom(PolicyStore.Adopted earlier) {
        PolicyStore.Adopted now = live.adopted();
        return now.epoch() != earlier.epoch() || !now.policy().hasTextOf(earlier.policy());
    }

    private void refuse(PolicyException invalid) {
        refusal = file() + " was refused, so the policy stays as it was:\n" + invalid.getMessage();
        looksToRetry = file.wasUnreadable() ? RETRY_LOOKS : 0;
    }

    /** Takes up what another node of the fleet has put in force. */
    public void follow() {
        try {
            live.follow();
            notFollowed = null;
        } catch (RuntimeException failure) {
            // A database that is away is the lease's to report, until this node needs a policy from it.
            notFollowed =
                    failure instanceof UncheckedIOException && live.whyNotReady() == null ? null : failure.getMessage();
        }
    }

    /** Returns null if the file is the policy in force. It never waits. */
    public @Nullable Problem problem() {
        String behind = notFollowed;
        String edit = pendingEdit;
        Problem refused = refusedProblem();
        if (behind != null) {
            return new Problem(Problem.Kind.SUPERSEDED, behind);
        } else if (edit != null) {
            return new Problem(Problem.Kind.EDITED, edit);
        } else if (refused != null || accepted.hasTextOf(live.adopted().policy())) {
            return refused;
        }
        return new Problem(
                Problem.Kind.SUPERSEDED,
                file() + " has been superseded, so this node runs the fleet's policy instead; give it the current file,"
                        + " or run 'holdgate policy reload' to take the whole fleet back to this one");
    }

    private @Nullable Problem refusedProblem() {
        String why = refusal;
        return why == null ? null : new Problem(Problem.Kind.REFUSED, why);
    }

    private void logProblem() {
        Problem problem = problem();
        if (problem != null && !problem.equals(logged)) {
            log(Level.WARNING, problem.message);
        }
        logged = problem;
    }

    private static void log(Level level, String message) {
        System.getLogger(LOGGER).log(level, message);
    }

    @Override
    public void startShadow(Path shadowFile) {
        live.startShadow(shadowFile);
    }

    @Override
    public Optional<ShadowReport> shadowReport() {
        return live.shadowReport();
    }

    @Override
    public Optional<ShadowReport> stopShadow() {
        return live.stopShadow();
    }

    /** Returns once no replacement is being taken up. It can be repeated. */
    @Override
    public synchronized void close() {
        closed.countDown();
        waiting.note(null, accepted);
    }
}
