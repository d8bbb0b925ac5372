package dev.holdgate.region.suite;

import dev.holdgate.Custody;
import dev.holdgate.Refusal;
import dev.holdgate.Registration;
import dev.holdgate.Tensor;
import dev.holdgate.format.age.ChunkKey;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.spi.backend.CopyPermit;
import dev.holdgate.spi.backend.Parked;
import dev.holdgate.spi.backend.ReductionGroup;
import dev.holdgate.spi.backend.Region;
import dev.holdgate.spi.backend.Regions;
import dev.holdgate.spi.backend.RowGroup;
import dev.holdgate.spi.backend.Sampler;
import dev.holdgate.spi.backend.Slot;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/** A bug above the backend: whichever act is released, it asks for the bytes of the first region that was held. */
final class Misrouting implements Regions {
    private final Regions pool;
    private Region first;

    Misrouting(Regions pool) {
        this.pool = pool;
    }

    @Override
    public Custody custodyOf(Tensor source) {
        return pool.custodyOf(source);
    }

    @Override
    public Region hold(Tensor source, String tenant, DigestKey key) throws Refusal {
        Region region = pool.hold(source, tenant, key);
        first = first == null ? region : first;
        return new Misrouted(region, first);
    }

    @Override
    public void decline(Tensor source) {
        pool.decline(source);
    }

    @Override
    public RowGroup rows(Tensor batch) {
        return pool.rows(batch);
    }

    @Override
    public ReductionGroup reductions() {
        return pool.reductions();
    }

    @Override
    public Sampler sampler(boolean onHost) {
        return pool.sampler(onHost);
    }

    @Override
    public Slot reserve(long capacityBytes, String tenant) throws Refusal {
        return pool.reserve(capacityBytes, tenant);
    }

    @Override
    public Parked park(Region region) {
        throw new AssertionError("no misrouted act is parked");
    }

    @Override
    public List<Measurement> measureAgain(List<Region> regions, List<CopyPermit> permits) {
        return pool.measureAgain(
                regions.stream().map(region -> ((Misrouted) region).own()).toList(), permits);
    }

    @Override
    public Registration register(MemorySegment buffer) {
        return pool.register(buffer);
    }

    @Override
    public OptionalInt gpu() {
        return pool.gpu();
    }

    @Override
    public Usage usage() {
        return pool.usage();
    }

    @Override
    public void close() {
        pool.close();
    }

    private record Misrouted(Region own, Region other) implements Region {
        @Override
        public long lease() {
            return own.lease();
        }

        @Override
        public CompletableFuture<Measurement> captured() {
            return own.captured();
        }

        @Override
        public void copyOut(CopyPermit permit, Receiver receiver) throws IOException, Refusal {
            other.copyOut(permit, receiver);
        }

        @Override
        public void sealOut(CopyPermit permit, byte[] head, ChunkKey key, Receiver receiver)
                throws IOException, Refusal {
            other.sealOut(permit, head, key, receiver);
        }

        @Override
        public void close() {
            own.close();
        }
    }
}
