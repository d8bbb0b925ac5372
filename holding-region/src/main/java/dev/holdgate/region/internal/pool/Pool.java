package dev.holdgate.region.internal.pool;

import dev.holdgate.Custody;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.internal.act.Refusal;
import dev.holdgate.internal.digest.DigestKey;
import dev.holdgate.internal.digest.Measurement;
import dev.holdgate.internal.platform.Platform;
import dev.holdgate.internal.region.Owner;
import dev.holdgate.internal.region.Parked;
import dev.holdgate.internal.region.ReductionGroup;
import dev.holdgate.internal.region.Region;
import dev.holdgate.internal.region.Regions;
import dev.holdgate.internal.region.RowGroup;
import dev.holdgate.internal.region.Slot;
import dev.holdgate.internal.sink.Permit;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.Device;
import dev.holdgate.region.internal.device.Span;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The regions and landing slots of one device. */
public final class Pool implements Regions {
    private final Device device;
    private final PoolLimits limits;
    private final Leases leases;
    private final Producers producers;
    private final Lot lot;
    private final Results results;
    private final Platform platform;

    private Pool(Device device, PoolLimits limits, Platform platform, Consumer<Throwable> onFault) {
        this.device = device;
        this.limits = limits;
        this.leases = new Leases(device, limits, platform.scheduler(), onFault);
        this.producers = new Producers(device, platform.scheduler());
        this.lot = new Lot(limits.parkedBytes());
        this.results = new Results(device, leases);
        this.platform = platform;
    }

    public static Pool open(Device.Opener opener, PoolLimits limits, Platform platform, Consumer<Throwable> onFault) {
        return new Pool(opener.open(Span.padded(limits.capacityBytes()), platform, onFault), limits, platform, onFault);
    }

    @Override
    public Custody custodyOf(Tensor source) {
        Producers.requireReadable(source);
        return device.custodyOf(source);
    }

    @Override
    public Region hold(Tensor source, @Nullable String tenant, DigestKey key) throws Refusal {
        Owner owner = source.owner();
        if (owner == null) {
            return holdKept(source, tenant, key);
        }
        owner.retain();
        Region region = null;
        try {
            region = holdKept(source, tenant, key);
            return region;
        } finally {
            if (region == null || region.captured().isDone()) {
                owner.release();
            } else {
                var _ = region.captured().whenComplete((_, _) -> leases.onWorker(owner::release));
            }
        }
    }

    private Region holdKept(Tensor source, @Nullable String tenant, DigestKey key) throws Refusal {
        long sizeBytes = source.sizeBytes();
        CompletableFuture<Void> finished = producers.whenFinished(source.producer());
        PooledRegion region;
        try {
            Shortage.requireCanEverFit(sizeBytes, "the output", limits);
            region = snapshot(new Claim(Claim.Kind.REGION, sizeBytes, tenant), finished, source, key);
        } catch (Refusal refusal) {
            finished.cancel(false);
            throw refusal;
        }
        if (!finished.isDone()) {
            var _ = region.captured().whenComplete((_, _) -> finished.cancel(false));
        }
        return region;
    }

    private PooledRegion snapshot(Claim claim, CompletableFuture<Void> finished, Tensor source, DigestKey key)
            throws Refusal {
        Lease lease = leases.take(claim);
        PooledRegion region =
                new PooledRegion(device, leases, lease, new Contents(lease.span(), source.dtype(), key), null);
        producers.captureAfter(finished, source, region);
        return region;
    }

    @Override
    public RowGroup rows(Tensor batch) {
        return rowsOf(batch, null);
    }

    private RowGroup rowsOf(Tensor batch, @Nullable Lease slot) {
        PooledRows.Source source = new PooledRows.Source(batch, producers.whenFinished(batch.producer()), slot);
        Owner owner = batch.owner();
        if (owner != null) {
            owner.retain();
        }
        return new PooledRows(device, leases, limits, platform, source);
    }

    @Override
    public ReductionGroup reductions() {
        return results.group();
    }

    @Override
    public Slot reserve(long capacityBytes, @Nullable String tenant) throws Refusal {
        Shortage.requireCanEverFit(capacityBytes, "the landing slot", limits);
        return new PooledSlot(leases.take(new Claim(Claim.Kind.SLOT, capacityBytes, tenant)));
    }

    @Override
    public Parked park(Region region) throws Refusal {
        PooledRegion held = (PooledRegion) region;
        return new ParkedRegion(
                device, leases, Parcel.of(held.contents().span(), device.cipher(), lot, platform), held);
    }

    @Override
    public List<Measurement> measureAgain(List<Region> regions, List<Permit> permits) {
        if (regions.size() == 1) {
            return measureAlone(regions.getFirst(), permits.getFirst());
        }
        List<Contents> batch = new ArrayList<>(regions.size());
        List<@Nullable Measurement> expected = new ArrayList<>(regions.size());
        for (int i = 0; i < regions.size(); i++) {
            PooledRegion region = (PooledRegion) regions.get(i);
            batch.add(region.contents());
            expected.add(toStage(region, permits.get(i)));
        }
        return device.measureAgain(batch, expected);
    }

    private List<Measurement> measureAlone(Region region, Permit permit) {
        return region instanceof ParkedRegion parked
                ? List.of(parked.measureAgain(permit))
                : device.measureAgain(
                        List.of(((PooledRegion) region).contents()),
                        Collections.singletonList(toStage(region, permit)));
    }

    private static @Nullable Measurement toStage(Region region, Permit permit) {
        Measurement authorised = permit.expected(region.lease());
        return permit.isSealed() ? null : authorised;
    }

    @Override
    public OptionalInt gpu() {
        return device.gpu();
    }

    @Override
    public Usage usage() {
        return new Usage(leases.leasedBytes(), limits.capacityBytes(), lot.bytes());
    }

    @Override
    public void close() {
        leases.close();
    }

    private final class PooledSlot implements Slot {
        private final Lease lease;

        PooledSlot(Lease lease) {
            this.lease = lease;
        }

        @Override
        public long address() {
            return lease.span().address();
        }

        @Override
        public boolean isOnDevice() {
            return device.gpu().isPresent();
        }

        @Override
        public MemorySegment memory() {
            return device.hostView(lease.span());
        }

        @Override
        public Region hold(Tensor source, DigestKey key) throws Refusal {
            long sizeBytes = source.sizeBytes();
            requireInside(source.memory(), source.extentBytes());
            CompletableFuture<Void> finished = producers.whenFinished(source.producer());
            PooledRegion region;
            try {
                Shortage.requireCanEverFit(
                        lease.span().sizeBytes() + sizeBytes, "the landing slot and its snapshot", limits);
                region =
                        snapshot(new Claim(Claim.Kind.SLOT_SNAPSHOT, sizeBytes, lease.tenant()), finished, source, key);
            } catch (Refusal refusal) {
                var _ = finished.whenComplete((_, _) -> leases.end(lease));
                throw refusal;
            }
            var _ = finished.whenComplete((_, _) -> leases.endAfter(region.captured(), lease));
            return region;
        }

        @Override
        public RowGroup rows(Tensor batch) {
            requireInside(batch.memory(), batch.extentBytes());
            return rowsOf(batch, lease);
        }

        @Override
        public void cancel(Producer producer) {
            var _ = producers.whenFinished(producer).whenComplete((_, _) -> leases.end(lease));
        }

        private void requireInside(MemorySegment source, long sizeBytes) {
            long offset = source.address() - address();
            if (!source.isNative() || offset < 0 || offset > lease.span().sizeBytes() - sizeBytes) {
                throw new IllegalArgumentException("the tensor does not lie within this landing slot");
            }
        }
    }
}
