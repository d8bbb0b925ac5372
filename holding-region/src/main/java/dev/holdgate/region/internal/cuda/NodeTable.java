package dev.holdgate.region.internal.cuda;

import dev.holdgate.format.digest.Pieces;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.Span;

/**
 * The node of each piece of each large region, as its first measurement found it. They stay on the device until the act's
 * authority is consumed. They need no wipe: without the act's key, a node says nothing of its piece but its precision.
 */
final class NodeTable {
    private final long poolBase;
    private final long poolBytes;
    private final long address;

    NodeTable(Gpu gpu, Span pool) {
        this.poolBase = pool.address();
        this.poolBytes = pool.sizeBytes();
        this.address = gpu.deviceMemory(Contents.nodeCapacity(pool.sizeBytes()) * Layouts.RESULT.byteSize());
    }

    /** Returns the most pieces that this many regions can have. */
    int mostPieces(int regions) {
        return Pieces.count(poolBytes) + regions;
    }

    /** Returns where a region's nodes lie, as one {@code Result} each, or 0 if it has a single piece. */
    long addressFor(Contents region) {
        return region.pieces() == 1 ? 0 : address + region.firstNode(poolBase) * Layouts.RESULT.byteSize();
    }
}
