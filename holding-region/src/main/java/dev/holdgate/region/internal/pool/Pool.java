package dev.holdgate.region.internal.pool;

import dev.holdgate.Custody;
import dev.holdgate.Producer;
import dev.holdgate.Refusal;
import dev.holdgate.Registration;
import dev.holdgate.Tensor;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.platform.Platform;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.Device;
import dev.holdgate.region.internal.host.HostSampler;
import dev.holdgate.spi.backend.CopyPermit;
import dev.holdgate.spi.backend.Parked;
import dev.holdgate.spi.backend.ReductionGroup;
import dev.holdgate.spi.backend.Region;
import dev.holdgate.spi.backend.Regions;
import dev.holdgate.spi.backend.RowGroup;
import dev.holdgate.spi.backend.Sampler;
import dev.holdgate.spi.backend.Slot;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The regions and landing slots of one device. */
public final class Pool implements Regions {
    private final Device device;
    private final PoolSettings limits;
    private final Leases leases;
    private final Producers producers;
    private final ParkingQuota quota;
    private final ReductionRunner results;
    private final Platform platform;

    private Pool(Device device, PoolSettings limits, Platform platform, Consumer<Throwable> onFault) {
        this.device = device;
        this.limits = limits;
        this.leases = new Leases(device, limits, platform.scheduler(), onFault);
        this.producers = new Producers(device, leases, platform.scheduler());
        this.quota = new ParkingQuota(limits.parkedBytes());
        this.results = new ReductionRunner(device, leases, platform.scheduler());
        this.platform = platform;
    }

    public static Pool open(Device.Opener opener, PoolSettings limits, Platform platform, Consumer<Throwable> onFault) {
        Device device = opener.open(limits.reserveOffset() + limits.reserveBytes(), platform, onFault);
        return new Pool(device, limits, platform, onFault);
    }

    @Override
    public Custody custodyOf(Tensor source) {
        Producers.requireReadable(source);
        return device.custodyOf(source);
    }

    @Override
    public Region hold(Tensor source, @Nullable String tenant, DigestKey key) throws Refusal {
        return hold(source, new LeaseRequest(LeaseRequest.Kind.REGION, source.sizeBytes(), tenant), null, key);
    }

    /** Holds a source, which lies in the slot if there is one. */
    Region hold(Tensor source, LeaseRequest request, @Nullable PooledSlot slot, DigestKey key) throws Refusal {
        HeldSource held = producers.watch(source, slot);
        Lease lease = null;
        PooledRegion region = null;
        try {
            if (slot == null) {
                Limit.requireCanEverFit(request.sizeBytes(), "the output", limits);
            } else {
                Limit.requireCanEverFit(
                        slot.sizeBytes() + request.sizeBytes(), "the landing slot and its snapshot", limits);
            }
            lease = leases.take(request);
            region = new PooledRegion(device, leases, lease, new Contents(lease.span(), source.dtype(), key), null);
            producers.capture(held, region);
            return region;
        } catch (RuntimeException | Error failure) {
            if (region != null) {
                region.close();
            } else if (lease != null) {
                leases.end(lease);
            }
            throw failure;
        } finally {
            held.letGoAfter(region == null ? Continuation.DONE : region.captured());
        }
    }

    @Override
    public void decline(Tensor source) {
        if (source.owner() != null) {
            producers.watch(source, null).letGoAfter(Continuation.DONE);
        }
    }

    CompletableFuture<Void> whenFinished(Producer producer) {
        device.requireUsable(producer);
        return producers.whenFinished(producer);
    }

    @Override
    public RowGroup rows(Tensor batch) {
        return rows(batch, null);
    }

    /** Starts a batch, which lies in the slot if there is one. */
    RowGroup rows(Tensor batch, @Nullable PooledSlot slot) {
        return new PooledRows(device, leases, limits, platform, producers.watch(batch, slot));
    }

    @Override
    public ReductionGroup reductions() {
        return results.group();
    }

    @Override
    public Sampler sampler(boolean onHost) {
        return onHost ? new HostSampler() : device.sampler();
    }

    @Override
    public Slot reserve(long capacityBytes, @Nullable String tenant) throws Refusal {
        Limit.requireCanEverFit(capacityBytes, "the landing slot", limits);
        Lease lease = leases.take(new LeaseRequest(LeaseRequest.Kind.SLOT, capacityBytes, tenant));
        try {
            return new PooledSlot(this, leases, lease, leases.slots().take(capacityBytes, tenant));
        } catch (Refusal | RuntimeException | Error failure) {
            leases.end(lease);
            throw failure;
        }
    }

    @Override
    public Parked park(Region region) throws Refusal {
        PooledRegion held = (PooledRegion) region;
        ParkedCiphertext ciphertext = ParkedCiphertext.of(held, device.cipher(), quota, platform);
        try {
            return new ParkedRegion(device, leases, ciphertext, held);
        } catch (OutOfMemoryError noHeap) {
            ciphertext.close();
            throw noHeap;
        }
    }

    @Override
    public List<Measurement> measureAgain(List<Region> regions, List<CopyPermit> permits) {
        if (regions.size() == 1) {
            return measureAlone(regions.getFirst(), permits.getFirst());
        }
        if (!((PooledRegion) regions.getFirst()).contents().isSmall()) {
            return IntStream.range(0, regions.size())
                    .mapToObj(i -> measureAlone(regions.get(i), permits.get(i)).getFirst())
                    .toList();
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

    private List<Measurement> measureAlone(Region region, CopyPermit permit) {
        if (region instanceof ParkedRegion parked) {
            return List.of(parked.measureAgain(permit));
        }
        Contents contents = ((PooledRegion) region).contents();
        return contents.isSmall()
                ? device.measureAgain(List.of(contents), Collections.singletonList(toStage(region, permit)))
                : List.of(settle(device, contents, region, permit));
    }

    /** Has the sink settle a large region from its nodes. They leave the device only under a consumed authority. */
    static Measurement settle(Device device, Contents contents, Region region, CopyPermit permit) {
        var _ = permit.expected(region.lease());
        return permit.settle(
                region.lease(),
                contents.pieces() == 1 ? List.of(region.captured().resultNow()) : device.nodes(contents));
    }

    private static @Nullable Measurement toStage(Region region, CopyPermit permit) {
        Measurement authorised = permit.expected(region.lease());
        return permit.isSealed() ? null : authorised;
    }

    @Override
    public Registration register(MemorySegment buffer) {
        return device.register(buffer);
    }

    @Override
    public OptionalInt gpu() {
        return device.gpu();
    }

    @Override
    public Usage usage() {
        return new Usage(leases.leasedBytes(), limits.capacityBytes(), quota.bytes());
    }

    @Override
    public void close() {
        leases.close();
    }
}
