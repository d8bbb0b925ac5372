package dev.holdgate.ped.internal.state;

import dev.holdgate.DiskHeadroom;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Outcome.InDoubt;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.DescriptorCodec;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.ped.internal.budget.Accounts;
import dev.holdgate.ped.internal.budget.LoggedBudgets;
import dev.holdgate.ped.internal.budget.StreamCharge;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.EvidenceLog;
import dev.holdgate.ped.internal.log.Health;
import dev.holdgate.ped.internal.log.Journal;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.LogSettings;
import dev.holdgate.ped.internal.log.StateErrors;
import dev.holdgate.ped.spi.Spending;
import dev.holdgate.ped.spi.StandaloneState;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Deferral;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Evidence;
import dev.holdgate.spi.state.Matches;
import dev.holdgate.spi.state.Progress;
import dev.holdgate.spi.state.ProtectedState;
import dev.holdgate.spi.state.Resolution;
import dev.holdgate.spi.state.ReviewApproval;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import dev.holdgate.spi.state.Store;
import dev.holdgate.spi.state.StreamMeter;
import dev.holdgate.spi.state.ValidationRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Protected state in a directory that this process owns. Once it is closed, calls that record throw {@link
 * IllegalStateException}, and receipts can still be had.
 *
 * <p>A directory whose log can be read but not written, as on a full disk, opens in a shortage: it takes
 * revocations, and lets nothing through until it has recovered.
 */
public final class DirectoryState implements ProtectedState, AutoCloseable {
    /** The file that marks a directory as a fleet's member, so that it is never opened alone with stale epochs. */
    public static final String FLEET_MARKER = "fleet";

    private final LogFiles files;
    private final Platform platform;
    private final StateFiles resources;
    private final @Nullable Path namedCheckpoint;
    private final UUID sinkId;
    private final FaultHandler faults;
    private final EvidenceLog log;
    private final Health health;
    private final Journal journal;
    private final StateTables tables;
    private final InForce inForce;
    private final OpenActs acts;
    private final Accounts accounts;
    private final Pseudonyms pseudonyms;
    private final LogSigning signing;
    private final EpochChanges changes;
    private final DirectoryRules rules;

    private volatile boolean justJoined;

    /** Set under the journal's monitor. */
    private volatile boolean closed;

    private DirectoryState(StateFiles opened, Platform platform, StateOptions options) throws IOException {
        this.files = opened.log();
        Reserve reserve = opened.reserve();
        this.resources = opened;
        StateSetup setup = opened.setup();
        LoggedBudgets logged = opened.budgets();
        LogSettings settings = new LogSettings(
                files, setup.keys(), options.segmentBytes(), options.outsideCheckpoint(), options.checkpointBeside());
        Recovery recovery = Recovery.read(settings, reserve, logged, options);
        this.platform = platform;
        this.namedCheckpoint = options.outsideCheckpoint();
        this.sinkId = recovery.scan().sink();
        this.faults = new FaultHandler(files.state(), reserve, platform);
        this.log = new EvidenceLog(settings, recovery.scan(), platform, faults);
        this.health = log.health();
        this.journal = log.journal();
        this.tables = new StateTables(log, platform, recovery, options.uptime());
        this.inForce = tables.inForce;
        this.acts = tables.acts;
        this.accounts = tables.budgets.accounts();
        this.pseudonyms = new Pseudonyms(files, platform, health, logged.hasPseudonyms() || tables.marks.size() > 0);
        this.signing = new LogSigning(log, setup);
        this.changes = new EpochChanges(this, log, inForce, reserve);
        this.rules = new DirectoryRules(files, setup.keys(), tables, changes);
        recovery.start(log, tables, platform.clock());
        if (recovery.restored() != null && health.isGood()) {
            RestoreMarks.clear(files);
        }
    }

    /**
     * Opens a directory on the real disk, with the default options.
     *
     * @throws dev.holdgate.ped.StateException if it is owned, damaged or unusable
     */
    public static DirectoryState open(Path directory, Platform platform) {
        return open(directory, platform, Disk.system(), StateOptions.defaults());
    }

    /**
     * Opens a directory: sets it up if it is new, and recovers it if its last owner crashed.
     *
     * @throws dev.holdgate.ped.StateException if it is owned, damaged, rolled back or unusable
     */
    public static DirectoryState open(Path directory, Platform platform, Disk disk, StateOptions given) {
        LogFiles files = new LogFiles(disk, directory.toAbsolutePath());
        try {
            StateOptions options =
                    given.withOutsideCheckpoint(StateSetup.locateOutside(files, given.outsideCheckpoint()));
            StateFiles opened = StateFiles.open(files, platform, options);
            try {
                return new DirectoryState(opened, platform, options);
            } catch (IOException | RuntimeException | Error e) {
                try (opened) {
                    throw e;
                }
            }
        } catch (IOException e) {
            throw StateErrors.explain(directory, e);
        } catch (UncheckedIOException e) {
            throw StateErrors.explain(directory, new IOException(e.getMessage(), e));
        }
    }

    /** Returns whether a directory has a log, or anything in its store. */
    public static boolean hasContent(Disk disk, Path directory) throws IOException {
        return disk.exists(new LogFiles(disk, directory).head())
                || !new FileStore(disk, directory).hashedNames().isEmpty();
    }

    /** Returns what it would bring to a fleet. */
    public StandaloneState export() {
        return new StateExport(this, tables, pseudonyms, new FileStore(files.disk(), files.state()));
    }

    /** Returns the directory, as an absolute path. */
    public Path directory() {
        return files.state();
    }

    public LogSigning signing() {
        return signing;
    }

    public EpochChanges changes() {
        return changes;
    }

    public DirectoryRules rules() {
        return rules;
    }

    /** Does at once what the owner does to closed segments in the background, and returns what went wrong. */
    public List<String> compact() {
        requireOpen();
        return log.compactNow();
    }

    /** Returns what keeps closed segments from being compressed, archived or deleted, if anything. */
    public @Nullable String compactionProblem() {
        return log.compactionProblem();
    }

    @Override
    public UUID sinkId() {
        return sinkId;
    }

    @Override
    public void begin(UUID run, Consumer<Throwable> onFault) {
        synchronized (journal) {
            requireWritable();
            if (faults.hasBegun()) {
                throw new IllegalStateException("a run has already begun on this state");
            }
            journal.append(new Entry.RunBegan(platform.clock().wallMillis(), run));
            faults.begin(onFault);
            log.endStartUp();
        }
    }

    @Override
    public @Nullable String whyNotReady() {
        return closed ? "the state is closed" : log.whyNotReady();
    }

    @Override
    public DiskHeadroom diskHeadroom() {
        return new DiskHeadroom(files.freeBytes(), log.bytesPerSecond());
    }

    /** Returns the spending in those budgets, of these names and windows, that have been used most lately. */
    public List<Spending> spending(Map<String, Duration> windows) {
        return accounts.spending(windows);
    }

    /** Returns the checkpoint that the user has named, if any. */
    public @Nullable Path namedCheckpoint() {
        return namedCheckpoint;
    }

    @Override
    public Epochs epochs() {
        return inForce.epochs();
    }

    /**
     * {@inheritDoc} It is on disk by then, even if the log cannot be written.
     *
     * @throws IllegalArgumentException if the name is not one that an act could have
     * @throws IllegalStateException if too many are in force; a revocation of everything always has room
     * @throws UncheckedIOException if not even the reserve can be written; it holds, and is logged on recovery
     */
    @Override
    public Epochs revoke(Revocation given, Attribution attribution) {
        return changes.revoke(given.wellFormed(), attribution);
    }

    @Override
    public Epochs lift(Revocation revocation, Attribution attribution) {
        return changes.lift(revocation, attribution);
    }

    void syncOrExplain(String change, long records) {
        try {
            journal.sync(records);
        } catch (UncheckedIOException e) {
            throw new UncheckedIOException(
                    "the " + change + " holds in this process, but is not yet on disk: " + e.getMessage(),
                    new IOException(e));
        }
    }

    /** Returns the revocations in force, by scope and name. */
    public List<Revocation> revocations() {
        return inForce.revocations.list();
    }

    /** Returns who made each revocation in force, when and why. It leaves out those of which the log no longer says. */
    public List<RevocationChange> origins() {
        synchronized (journal) {
            return inForce.revocations.origins();
        }
    }

    /** Keeps the encoded files of an epoch's policy in the log. Call it before any act is decided by that policy. */
    public void recordPolicy(long epoch, byte[] files) {
        synchronized (journal) {
            requireOpen();
            tables.policyTexts.record(journal, epoch, files);
        }
    }

    @Override
    public void requireNotRevoked(Descriptor act) throws Refusal {
        inForce.revocations.requireNoneCovers(act);
    }

    @Override
    public void referred(Descriptor act, List<String> rules) throws Refusal {
        byte[] descriptor = PreparedAct.encode(act);
        synchronized (journal) {
            requireWritable();
            acts.refer(act.id(), rules, descriptor);
        }
        journal.write();
    }

    @Override
    public Epochs approved(ReviewApproval approval) {
        synchronized (journal) {
            requireWritable();
            acts.approve(approval);
            return inForce.epochs();
        }
    }

    @Override
    public ValidationRequest prepare(ValidationRequest request) throws Refusal {
        requireWritable();
        PreparedAct prepared = PreparedAct.of(request, pseudonyms);
        load(prepared.budgets());
        return request.with(prepared);
    }

    @Override
    public void requireRoom(List<Budget> wanted, long bytes) throws Refusal {
        load(wanted);
        synchronized (journal) {
            if (accounts.areInMemory(wanted)) {
                acts.requireRoom(wanted, bytes);
            }
        }
    }

    private void load(List<Budget> budgets) {
        if (accounts.mustWaitForRoom(budgets)) {
            log.tidyNow();
        }
        try {
            accounts.load(budgets);
        } catch (IOException e) {
            throw health.fail(e);
        }
    }

    @Override
    public Evidence validate(ValidationRequest request) throws Refusal {
        if (!(request.prepared() instanceof PreparedAct prepared)) {
            return validate(prepare(request));
        }
        synchronized (journal) {
            requireWritable();
            if (accounts.areInMemory(prepared.budgets())) {
                return acts.validate(request, prepared);
            }
        }
        // An account has been moved to the disk since the act was prepared. If loading fails, asking again says why.
        throw new Deferral(CompletableFuture.runAsync(() -> load(prepared.budgets()), platform.scheduler())
                .handle((_, _) -> Optional.empty()));
    }

    @Override
    public @Nullable Evidence evidence(ActId act) {
        synchronized (journal) {
            return acts.evidence(act);
        }
    }

    @Override
    public long consume(ActId act) throws Refusal {
        synchronized (journal) {
            requireWritable();
            return acts.consume(act);
        }
    }

    @Override
    public void commit(Durability durability, long syncedRecords) {
        requireOpen();
        long written = journal.write();
        journal.sync(durability == Durability.DISK ? written : syncedRecords);
        log.keepUp();
    }

    @Override
    public StreamMeter meter(ActId stream) {
        synchronized (journal) {
            StreamCharge chunks = acts.consumed(stream).chunks;
            return chunks == null ? StreamMeter.NONE : new LoggedMeter(chunks, journal, this::requireWritable);
        }
    }

    @Override
    public void streamed(ActId stream, Progress progress) {
        synchronized (journal) {
            requireOpen();
            acts.streamed(stream, progress);
        }
    }

    @Override
    public void screened(ActId act, Matches matches) {
        synchronized (journal) {
            requireOpen();
            acts.screened(act, matches);
        }
    }

    @Override
    public void cutShort(ActId stream, Denied why) {
        synchronized (journal) {
            requireOpen();
            acts.cutShort(stream, why);
        }
    }

    @Override
    public Supplier<CompletableFuture<byte[]>> released(ActId act) {
        synchronized (journal) {
            requireOpen();
            long validation = acts.consumed(act).index();
            long release = journal.nextIndex();
            Supplier<CompletableFuture<byte[]>> receipt = () -> log.receipt(validation, release);
            acts.released(act);
            return receipt;
        }
    }

    @Override
    public void inDoubt(ActId act, InDoubt outcome) {
        synchronized (journal) {
            requireOpen();
            acts.inDoubt(act, outcome.reason());
        }
    }

    @Override
    public void denied(Descriptor act, Denied outcome) {
        synchronized (journal) {
            requireOpen();
            if (acts.denyIfOpen(act.id(), outcome)) {
                return;
            }
        }
        byte[] descriptor = DescriptorCodec.encode(act);
        synchronized (journal) {
            requireOpen();
            tables.denials.record(act.intent().tenant().orElse(null), descriptor, outcome, acts.isReferred(act.id()));
            acts.endReferral(act.id());
        }
    }

    @Override
    public void resolve(Resolution resolution) {
        synchronized (journal) {
            requireWritable();
            acts.resolve(resolution);
        }
        syncOrExplain("resolution", journal.size());
    }

    @Override
    public Store store() {
        return new FileStore(files.disk(), files.state());
    }

    @Override
    public byte[] derivedKey(String use) throws Refusal {
        requireOpen();
        return pseudonyms.derivedKey(use);
    }

    /**
     * Ends the acts that are still open, hands back unused budget, signs the log and gives up the directory. It can be
     * repeated.
     *
     * @throws UncheckedIOException if a run had begun, and the log fails only now; the directory is given up even so
     */
    @Override
    public void close() {
        synchronized (changes) {
            synchronized (journal) {
                if (closed) {
                    return;
                }
                closed = true;
            }
            try (resources) {
                log.close(tables::stop);
            } catch (IOException e) {
                throw new UncheckedIOException("the state's files cannot be closed: " + e, e);
            } catch (UncheckedIOException e) {
                if (faults.hasBegun()) {
                    throw e;
                }
            }
        }
    }

    void requireWritable() {
        requireOpen();
        health.require();
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the state is closed");
        }
    }

    public void noteJoining() {
        justJoined = true;
    }

    /** Returns whether it stood alone until this run. */
    public boolean hasJustJoined() {
        return justJoined;
    }
}
