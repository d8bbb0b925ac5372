package dev.holdgate.ped.internal.log;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A place among the frames that are in memory. They lie in a chain of blocks, from which the journal drops those that
 * are hashed and synced. The frames before a cursor never change, and any thread may read them.
 *
 * @param records how many records the log has before it
 * @param bytes how many bytes this owner has appended before it
 */
record Cursor(Block block, int at, long records, long bytes) {
    /** Whole frames of one segment. The journal's monitor guards the last block. */
    static final class Block {
        final long segment;
        final long offset;
        final byte[] bytes;
        int length;

        @Nullable
        Block next;

        Block(long segment, long offset, int capacityBytes) {
            this.segment = segment;
            this.offset = offset;
            this.bytes = new byte[capacityBytes];
        }
    }

    /** Is given a range of whole frames in a block. */
    interface Reader {
        void read(Block block, int from, int to) throws IOException;
    }

    long segment() {
        return block.segment;
    }

    long offset() {
        return block.offset + at;
    }

    LogPosition place() {
        return new LogPosition(segment(), offset(), records);
    }

    /** Reads the frames from here to a later cursor. */
    @SuppressWarnings("ReferenceEquality") // Blocks are links of one chain.
    void readTo(Cursor end, Reader reader) throws IOException {
        int from = at;
        for (Block each = block; ; each = requireNonNull(each.next)) {
            int to = each == end.block ? end.at : each.length;
            if (to > from) {
                reader.read(each, from, to);
            }
            if (each == end.block) {
                return;
            }
            from = 0;
        }
    }
}
