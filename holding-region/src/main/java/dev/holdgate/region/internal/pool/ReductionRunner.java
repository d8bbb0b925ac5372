package dev.holdgate.region.internal.pool;

import dev.holdgate.Refusal;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.tensor.Plan;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.Derivation;
import dev.holdgate.region.internal.device.Device;
import dev.holdgate.spi.backend.ReductionGroup;
import dev.holdgate.spi.backend.Region;
import dev.holdgate.spi.backend.Regions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * Makes the results of reductions: brief ones on the host at once, and others on workers. None waits for room, since a pool
 * full of sources would then wait for itself: with no room, a result is written over its source. Any thread may call.
 */
final class ReductionRunner {
    /** The host rounds this many elements in about a millisecond. */
    private static final long MAX_BRIEF_ELEMENTS = 1 << 17;

    /** Ranking an element may take this many times as long. */
    private static final int RANKING_COST = 8;

    private final Device device;
    private final Leases leases;
    private final Executor workers;

    /** Small acts that came alone. One worker serves them, and what gathers while it works goes into one launch. */
    private List<Task> lone = new ArrayList<>();

    private List<Task> served = new ArrayList<>();
    private boolean serving;

    /** A reduction, and what of its source's memory the result does not take over. */
    private record Task(Derivation derivation, PooledRegion result, Lease spent) {}

    ReductionRunner(Device device, Leases leases, Executor workers) {
        this.workers = workers;
        this.device = device;
        this.leases = leases;
    }

    ReductionGroup group() {
        List<Task> tasks = new ArrayList<>();
        return new ReductionGroup() {
            @Override
            public Region add(Region source, Plan plan, DigestKey key) throws Refusal {
                return prepare((PooledRegion) source, plan, key, tasks);
            }

            @Override
            public void start() {
                if (isBrief(tasks)) {
                    run(tasks);
                    return;
                }
                try {
                    if (tasks.size() == 1
                            && tasks.getFirst().derivation().source().sizeBytes() <= Regions.SMALL_BYTES) {
                        queue(tasks.getFirst());
                    } else if (!tasks.isEmpty()) {
                        workers.execute(() -> run(tasks));
                    }
                } catch (RuntimeException | Error noThread) {
                    abort(tasks, noThread);
                }
            }
        };
    }

    private boolean isBrief(List<Task> tasks) {
        long elements = 0;
        for (int i = 0; i < tasks.size(); i++) {
            Plan plan = tasks.get(i).derivation().plan();
            elements += plan.rows() * plan.columns() * (plan.ranks() ? RANKING_COST : 1);
        }
        return !tasks.isEmpty()
                && elements <= MAX_BRIEF_ELEMENTS
                && device.gpu().isEmpty();
    }

    private Region prepare(PooledRegion source, Plan plan, DigestKey key, List<Task> tasks) throws Refusal {
        Lease whole = source.openLease();
        Lease.Pair room = roomFor(plan, whole);
        try {
            Contents contents = Contents.of(room.kept().span(), plan.mantissas(), key);
            tasks.add(new Task(
                    new Derivation(plan, whole.span(), contents), source.succeed(room.kept(), contents), room.spent()));
            return tasks.getLast().result();
        } catch (OutOfMemoryError noHeap) {
            leases.end(room.spent());
            source.closeWith(room.kept());
            throw noHeap;
        }
    }

    /** Apart from its source a result is made by the whole device, but over it by one block, unless nothing moves. */
    private Lease.Pair roomFor(Plan plan, Lease source) throws Refusal {
        if (!plan.isElementwise()) {
            try {
                return new Lease.Pair(
                        leases.takeNow(new LeaseRequest(LeaseRequest.Kind.RESULT, plan.sizeBytes(), source.tenant())),
                        source);
            } catch (Refusal full) {
                if (!plan.fitsInPlace()) {
                    throw full;
                }
            }
        }
        return leases.split(source, plan.sizeBytes());
    }

    /** The task is queued only if this returns. */
    private synchronized void queue(Task task) {
        if (!serving) {
            workers.execute(this::serve);
            serving = true;
        }
        lone.add(task);
    }

    private void serve() {
        for (List<Task> tasks = takeLone(); !tasks.isEmpty(); tasks = takeLone()) {
            run(tasks);
        }
    }

    /** Swaps two lists, so that the worker needs no heap to go on. */
    private synchronized List<Task> takeLone() {
        List<Task> tasks = lone;
        served.clear();
        lone = served;
        served = tasks;
        serving = !tasks.isEmpty();
        return tasks;
    }

    private void run(List<Task> tasks) {
        List<Lease> spent;
        List<Measurement> found;
        try {
            spent = new ArrayList<>(tasks.size());
            List<Derivation> derivations = new ArrayList<>(tasks.size());
            for (Task task : tasks) {
                spent.add(task.spent());
                derivations.add(task.derivation());
            }
            found = device.bulk().reduce(derivations);
        } catch (RuntimeException | Error failure) {
            abort(tasks, failure);
            return;
        }
        leases.endNow(spent);
        for (int i = 0; i < tasks.size(); i++) {
            tasks.get(i).result().finish(found.get(i));
        }
    }

    private void abort(List<Task> tasks, Throwable why) {
        for (int i = 0; i < tasks.size(); i++) {
            leases.end(tasks.get(i).spent());
            tasks.get(i).result().abort(why);
        }
    }
}
