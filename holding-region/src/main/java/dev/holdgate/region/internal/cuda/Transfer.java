package dev.holdgate.region.internal.cuda;

import dev.holdgate.format.age.ChunkKey;
import dev.holdgate.format.age.Chunks;
import dev.holdgate.format.digest.Pieces;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.PieceCheck;
import org.jspecify.annotations.Nullable;

/**
 * A region on its way to the host, a window of several pieces at a time.
 *
 * @param check null if the pieces go unchecked, which only ciphertext may
 * @param head what is sealed before the region's bytes
 * @param key null if they go in the clear
 * @param windowBytes how much of the region each window has
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared or printed.
record Transfer(
        Contents contents,
        @Nullable PieceCheck check,
        byte[] head,
        @Nullable ChunkKey key,
        long windowBytes) {
    Transfer(Contents contents, @Nullable PieceCheck check, byte[] head, @Nullable ChunkKey key) {
        this(contents, check, head, key, Size.of(contents.span()).copyBytes);
    }

    static Transfer inTheClear(Contents contents, PieceCheck check) {
        return new Transfer(contents, check, new byte[0], null);
    }

    /** Returns it as it goes straight into a registered buffer. In the clear, a window can fill the room for ciphertext too. */
    Transfer direct() {
        return key == null ? new Transfer(contents, check, head, null, 2 * windowBytes) : this;
    }

    int windows() {
        return Math.toIntExact(Math.max(1, Math.ceilDiv(contents.sizeBytes(), windowBytes)));
    }

    /** Returns where in the region a window starts, which for the one past the last is the region's end. */
    long offset(int window) {
        return Math.min(contents.sizeBytes(), window * windowBytes);
    }

    Chunks chunks() {
        return new Chunks(head.length + contents.sizeBytes());
    }

    /** The head pushes the region's bytes back, so the last window may have one chunk more than the others. */
    long firstChunk(int window) {
        return window == windows() ? chunks().count() : offset(window) / Chunks.PLAIN_BYTES;
    }

    /** For the same reason, a window's first chunk starts in the last piece of the window before. */
    int firstPiece(int window) {
        return (int) (Math.max(0, offset(window) - head.length) / Pieces.BYTES);
    }

    int endPiece(int window) {
        return Pieces.count(offset(window + 1));
    }

    /** Returns how many bytes cross to the host for a window. */
    long outputBytes(int window) {
        if (key == null) {
            return offset(window + 1) - offset(window);
        }
        return Math.min(chunks().sealedBytes(), firstChunk(window + 1) * Chunks.SEALED_BYTES)
                - firstChunk(window) * Chunks.SEALED_BYTES;
    }
}
