package dev.holdgate.fleet.internal.node;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.holdgate.DiskHeadroom;
import dev.holdgate.Outcome;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Outcome.InDoubt;
import dev.holdgate.Refusal;
import dev.holdgate.fleet.internal.db.Database;
import dev.holdgate.fleet.internal.db.FleetEpochs;
import dev.holdgate.fleet.internal.db.SharedPolicy;
import dev.holdgate.fleet.internal.db.SharedStore;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.ped.node.NodeDirectory;
import dev.holdgate.ped.spi.SharedState;
import dev.holdgate.ped.spi.Spending;
import dev.holdgate.ped.spi.StoredPolicy;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Evidence;
import dev.holdgate.spi.state.Mark;
import dev.holdgate.spi.state.Matches;
import dev.holdgate.spi.state.Progress;
import dev.holdgate.spi.state.ProtectedState;
import dev.holdgate.spi.state.Resolution;
import dev.holdgate.spi.state.ReviewApproval;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.Store;
import dev.holdgate.spi.state.StreamMeter;
import dev.holdgate.spi.state.ValidationRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Protected state whose epochs, revocations, budgets, marks and pins are the fleet's, and whose log is the node's own. An
 * act makes no round trip unless it has marks, or this node has no slice of one of its budgets.
 */
public final class FleetState implements SharedState {
    private static final String PRUNE = """
        delete from holdgate.spent where until < now(); delete from holdgate.marks where until < now();
        delete from holdgate.evidence where until < now(); delete from holdgate.counting where until < now();
        update holdgate.imports set secret = null where until < now() and secret is not null;
        delete from holdgate.slices s using holdgate.nodes n where n.id = s.node and n.seen + s.lasts + interval '1 minute' < now()""";

    private final Database database;
    private final NodeDirectory directory;
    private final ProtectedState local;
    private final NodeLease lease;
    private final FleetEpochs fleetEpochs;
    private final DatabaseWorker worker = new DatabaseWorker();
    private final Slices slices;
    private final SharedMarks marks;

    /** Null in a sink, which decides nothing. */
    private final @Nullable FleetPseudonyms pseudonyms;

    private final Map<ActId, FleetCharge> spending = new ConcurrentHashMap<>();
    private final Map<ActId, Evidence> pedEvidence = new ConcurrentHashMap<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile Watcher watcher = new Watcher() {};

    /** Lets a remote PED's server or client follow the acts in this state. It must not block. */
    public interface Watcher {
        default void validated(ValidationRequest request) {}

        /** The outcome is null for a release. */
        default void ended(ActId act, @Nullable Outcome outcome) {}
    }

    /** The request for this node's own log, and the act's budgets and marks under the names that the database uses. */
    private record Prepared(ValidationRequest own, List<Budget> budgets, List<SharedMarks.HashedMark> marks)
            implements ValidationRequest.Prepared {}

    FleetState(Database database, NodeDirectory directory, NodeLease lease, @Nullable FleetPseudonyms pseudonyms)
            throws SQLException {
        this.database = database;
        this.directory = directory;
        this.local = directory.state();
        this.lease = lease;
        this.fleetEpochs = new FleetEpochs(database);
        ActiveRules activeRules = new ActiveRules(database);
        this.slices = new Slices(database, lease, worker, activeRules);
        this.marks = new SharedMarks(database, lease, worker, activeRules);
        this.pseudonyms = pseudonyms;
        try {
            lease.start();
        } catch (SQLException | RuntimeException | Error e) {
            worker.finish(() -> {});
            throw e;
        }
        if (pseudonyms != null) {
            worker.every(Duration.ofMillis(250), () -> tidy(false));
            worker.every(Duration.ofMinutes(10), () -> database.execute(PRUNE));
        }
    }

    private void tidy(boolean all) throws SQLException {
        slices.tidy(all);
        marks.tidy();
    }

    public Database database() {
        return database;
    }

    public NodeDirectory directory() {
        return directory;
    }

    /** Waits until this node has heard of epochs that another process has seen. It waits one lease at most. */
    public void awaitEpochs(Epochs least) throws Refusal, InterruptedException {
        if (epochs().isBehind(least)) {
            lease.requireEpochs(least);
        }
    }

    public void watch(Watcher only) {
        watcher = only;
    }

    @Override
    public void watchPolicy(Runnable listener) {
        Thread.ofPlatform().name("holdgate-policy").daemon().start(new PolicyWatch(lease, listener));
    }

    @Override
    public ProtectedState local() {
        return local;
    }

    @Override
    public UUID sinkId() {
        return local.sinkId();
    }

    @Override
    public void begin(UUID run, Consumer<Throwable> onFault) {
        local.begin(run, onFault);
    }

    @Override
    public @Nullable String whyNotReady() {
        if (!lease.isRunning()) {
            return "the node has no lease from the fleet's database";
        }
        if (worker.isStalled()) {
            return "the thread that calls the fleet's database has stalled";
        }
        return local.whyNotReady();
    }

    @Override
    public @Nullable DiskHeadroom diskHeadroom() {
        return local.diskHeadroom();
    }

    @Override
    public List<Spending> spending(Map<String, Duration> windows) {
        try {
            return FleetSpending.read(database, slices.recentBudgets(), windows);
        } catch (SQLException e) {
            throw new UncheckedIOException(Database.unreachable(e));
        }
    }

    @Override
    public Epochs epochs() {
        return local.epochs();
    }

    @Override
    public void requireCurrent() throws Refusal {
        var _ = lease.require();
    }

    @Override
    public StoredPolicy changePolicy(PolicyRevision revision) {
        return reached(change(() -> SharedPolicy.change(database, revision)));
    }

    @Override
    public @Nullable StoredPolicy policyAfter(long epoch, long revision) {
        return change(() -> SharedPolicy.after(database, epoch, revision))
                .map(this::reached)
                .orElse(null);
    }

    /** If the lease lapses instead, this node takes up the epoch before it gets another. */
    private StoredPolicy reached(StoredPolicy policy) {
        try {
            awaitEpochs(new Epochs(policy.epoch(), 0));
        } catch (Refusal _) {
            // Acts are denied meanwhile.
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        return policy;
    }

    @Override
    public void awaitOtherNodes() {
        var _ = change(fleetEpochs::awaitCurrent);
    }

    @Override
    public Epochs revoke(Revocation revocation, Attribution attribution) {
        return change(() -> fleetEpochs.revoke(revocation, attribution));
    }

    @Override
    public Epochs lift(Revocation revocation, Attribution attribution) {
        return change(() -> fleetEpochs.lift(revocation, attribution));
    }

    private interface Change<T> {
        T make() throws IOException;
    }

    private <T> T change(Change<T> change) {
        if (closed.get()) {
            throw new IllegalStateException("the state is closed");
        }
        try {
            return change.make();
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    @Override
    public void requireNotRevoked(Descriptor act) throws Refusal {
        local.requireNotRevoked(act);
    }

    @Override
    public void referred(Descriptor act, List<String> rules) throws Refusal {
        local.referred(act, rules);
    }

    @Override
    public Epochs approved(ReviewApproval approval) {
        return local.approved(approval);
    }

    @Override
    public ValidationRequest prepare(ValidationRequest request) throws Refusal {
        List<SharedMarks.HashedMark> wanted = new ArrayList<>();
        for (Mark mark : request.marks()) {
            wanted.add(requireNonNull(pseudonyms).hashed(mark));
        }
        ValidationRequest own = new ValidationRequest(
                request.act(), request.policyEpoch(), request.rules(), request.durability(), List.of());
        return request.with(new Prepared(
                local.prepare(own),
                pseudonyms == null ? request.budgets() : pseudonyms.stored(request.budgets()),
                wanted));
    }

    @Override
    public Evidence validate(ValidationRequest request) throws Refusal {
        requireCurrent();
        if (!(request.prepared() instanceof Prepared prepared)) {
            return validate(prepare(request));
        }
        Descriptor act = request.act();
        local.requireNotRevoked(act);
        if (!prepared.marks.isEmpty()) {
            marks.require(act.id(), prepared.marks);
        }
        ValidationRequest own = prepared.own.withRules(request.rules());
        FleetCharge counted = prepared.budgets.isEmpty()
                ? spending.get(act.id())
                : spending.computeIfAbsent(act.id(), _ -> new FleetCharge(slices, act.subject()));
        Evidence evidence = counted == null
                ? local.validate(own)
                : counted.charge(prepared.budgets, act.subject(), () -> local.validate(own));
        watcher.validated(request);
        return evidence;
    }

    @Override
    public void requireRoom(List<Budget> budgets, long bytes) throws Refusal {
        slices.end(slices.await(budgets, _ -> bytes, 1), false);
    }

    /** Opens an act in a sink's log on its PED's evidence, which is then what the act's authority must match. */
    public void validateIssued(ValidationRequest prepared, Evidence issued) throws Refusal {
        var _ = validate(prepared);
        pedEvidence.put(prepared.act().id(), issued);
    }

    @Override
    public @Nullable Evidence evidence(ActId act) {
        Evidence own = local.evidence(act);
        return own == null || pseudonyms != null ? own : pedEvidence.get(act);
    }

    /** Checks the lease again afterwards, since this thread may have been paused for any length of time. */
    @Override
    public long consume(ActId act) throws Refusal {
        requireCurrent();
        long syncedRecords = local.consume(act);
        FleetCharge counted = spending.get(act);
        if (counted == null) {
            requireCurrent();
        } else {
            counted.consume();
        }
        return syncedRecords;
    }

    @Override
    public void commit(Durability durability, long syncedRecords) {
        local.commit(durability, syncedRecords);
    }

    @Override
    public StreamMeter meter(ActId stream) {
        return requireNonNullElse(spending.get(stream), StreamMeter.NONE);
    }

    @Override
    public void streamed(ActId stream, Progress progress) {
        local.streamed(stream, progress);
    }

    @Override
    public void screened(ActId act, Matches matches) {
        local.screened(act, matches);
    }

    @Override
    public void cutShort(ActId stream, Denied why) {
        end(stream, new InDoubt(stream.toString(), why.reason()));
        local.cutShort(stream, why);
    }

    @Override
    public Supplier<CompletableFuture<byte[]>> released(ActId act) {
        end(act, null);
        return local.released(act);
    }

    @Override
    public void inDoubt(ActId act, InDoubt outcome) {
        end(act, outcome);
        local.inDoubt(act, outcome);
    }

    @Override
    public void denied(Descriptor act, Denied outcome) {
        end(act.id(), outcome);
        local.denied(act, outcome);
    }

    private void end(ActId act, @Nullable Outcome outcome) {
        boolean spent = !(outcome instanceof Denied);
        FleetCharge counted = spending.get(act);
        if (counted != null) {
            counted.end(spent);
            spending.remove(act);
        }
        marks.end(act, spent);
        pedEvidence.remove(act);
        watcher.ended(act, outcome);
    }

    @Override
    public void resolve(Resolution resolution) {
        try {
            if (!resolution.effected()) {
                marks.clear(List.of(resolution.act().toString()));
            }
        } catch (SQLException e) {
            throw new UncheckedIOException(Database.unreachable(e));
        }
        local.resolve(resolution);
    }

    @Override
    public Store store() {
        return new SharedStore(database);
    }

    @Override
    public byte[] derivedKey(String use) throws Refusal {
        return pseudonyms == null ? local.derivedKey(use) : pseudonyms.derivedKey(use);
    }

    /** If the database cannot be reached, the fleet treats this node as having crashed. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            lease.end();
            spending.values().forEach(counted -> counted.end(true));
            try (database) {
                try {
                    directory.close();
                } finally {
                    worker.finish(() -> {
                        tidy(true);
                        lease.giveUp();
                    });
                }
            }
        }
    }
}
