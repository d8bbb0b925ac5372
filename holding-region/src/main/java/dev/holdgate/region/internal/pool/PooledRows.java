package dev.holdgate.region.internal.pool;

import dev.holdgate.Tensor;
import dev.holdgate.internal.act.Refusal;
import dev.holdgate.internal.digest.DigestKey;
import dev.holdgate.internal.digest.Measurement;
import dev.holdgate.internal.platform.Platform;
import dev.holdgate.internal.region.Owner;
import dev.holdgate.internal.region.Region;
import dev.holdgate.internal.region.RowGroup;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.Device;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gives each row of a batch a region, and fills them all in one pass. Nothing else of the batch is read. */
final class PooledRows implements RowGroup {
    private final Device device;
    private final Leases leases;
    private final PoolLimits limits;
    private final Platform platform;
    private final Source source;
    private final Company company;
    private final long deadlineNanos;
    private final List<Row> rows = new ArrayList<>();

    /**
     * Where the rows come from.
     *
     * @param finished the mark of the batch's producer
     * @param slot the landing slot that the batch lies in, if it does
     */
    record Source(
            Tensor batch,
            CompletableFuture<Void> finished,
            @Nullable Lease slot) {}

    private record Row(Tensor tensor, Contents contents, PooledRegion region) {}

    PooledRows(Device device, Leases leases, PoolLimits limits, Platform platform, Source source) {
        this.device = device;
        this.leases = leases;
        this.limits = limits;
        this.platform = platform;
        this.source = source;
        this.company = new Company(leases);
        this.deadlineNanos = platform.clock().nanos() + limits.maxWait().toNanos();
    }

    @Override
    public Region add(Tensor row, @Nullable String tenant, DigestKey key) throws Refusal {
        long sizeBytes = row.sizeBytes();
        Shortage.requireCanEverFit(sizeBytes, "the output", limits);
        Claim claim = new Claim(source.slot() == null ? Claim.Kind.REGION : Claim.Kind.SLOT_ROW, sizeBytes, tenant);
        Lease lease = leases.take(claim, deadlineNanos - platform.clock().nanos());
        Contents contents = new Contents(lease.span(), row.dtype(), key);
        PooledRegion region = new PooledRegion(device, leases, lease, contents, company);
        company.join();
        rows.add(new Row(row, contents, region));
        return region;
    }

    @Override
    public void start() {
        company.leave();
        CompletableFuture<Void> finished = source.finished();
        CompletableFuture<?> unread = CompletableFuture.allOf(
                rows.stream().map(row -> row.region().captured()).toArray(CompletableFuture<?>[]::new));
        if (finished.state() == CompletableFuture.State.SUCCESS
                && !source.batch().isOnDevice()) {
            // The memory may be confined, and the caller is promised that it is reusable on return.
            capture();
        } else {
            var _ = finished.whenComplete((_, failure) -> captureOnWorker(failure));
        }
        Owner owner = source.batch().owner();
        if (owner != null && unread.isDone()) {
            owner.release();
        } else if (owner != null) {
            var _ = unread.whenComplete((_, _) -> leases.onWorker(owner::release));
        }
        Lease slot = source.slot();
        if (slot == null) {
            var _ = unread.whenComplete((_, _) -> finished.cancel(false));
        } else {
            var _ = finished.whenComplete((_, _) -> leases.endAfter(unread, slot));
        }
    }

    private void captureOnWorker(@Nullable Throwable producerFailure) {
        if (producerFailure != null) {
            rows.forEach(row -> row.region().fail(producerFailure));
            return;
        }
        try {
            platform.scheduler().execute(this::capture);
        } catch (RuntimeException | Error noThread) {
            rows.forEach(row -> row.region().fail(noThread));
        }
    }

    private void capture() {
        List<Row> open = rows.stream().filter(row -> row.region().begin()).toList();
        if (open.isEmpty()) {
            return;
        }
        try {
            List<Measurement> found = device.bulk()
                    .capture(
                            source.batch(),
                            open.stream().map(Row::tensor).toList(),
                            open.stream().map(Row::contents).toList());
            for (int i = 0; i < open.size(); i++) {
                open.get(i).region().captured().complete(found.get(i));
            }
        } catch (Refusal | RuntimeException | Error failure) {
            open.forEach(row -> row.region().captured().completeExceptionally(failure));
        }
    }
}
