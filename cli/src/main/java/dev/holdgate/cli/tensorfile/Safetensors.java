package dev.holdgate.cli.tensorfile;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Comparator.comparingLong;

import dev.holdgate.cli.tensorfile.SafetensorsHeader.Entry;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** Reads safetensors: a 64-bit length, a JSON header of that length, then data that the tensors cover exactly once. */
final class Safetensors {
    /** The limit of the format's own library. */
    static final long MAX_HEADER_BYTES = 100_000_000;

    private Safetensors() {}

    /** Returns the tensors, and adds to a set whatever else the header has. */
    static List<Entry> read(MemorySegment file, HeapRoom room, Set<String> dropped) throws IOException {
        MemorySegment header = header(file);
        MemorySegment data = file.asSlice(Long.BYTES + header.byteSize());
        List<Entry> entries = SafetensorsHeader.parse(header, data, room, dropped);
        for (Entry entry : entries) {
            requireTrueSize(entry);
        }
        requireExactCover(entries, data.byteSize());
        return entries;
    }

    private static MemorySegment header(MemorySegment file) throws BadFileException {
        long availableBytes = file.byteSize() - Long.BYTES;
        if (availableBytes < 0) {
            throw new BadFileException("is truncated: it ends inside the length of its header");
        }
        long headerBytes = file.get(JAVA_LONG_UNALIGNED.withOrder(LITTLE_ENDIAN), 0);
        if (Long.compareUnsigned(headerBytes, MAX_HEADER_BYTES) > 0) {
            throw new BadFileException("is damaged, or not safetensors: its header claims %s bytes, and the limit is %d"
                    .formatted(Long.toUnsignedString(headerBytes), MAX_HEADER_BYTES));
        }
        if (headerBytes > availableBytes) {
            throw new BadFileException("is truncated: its header claims %d bytes, but only %d follow"
                    .formatted(headerBytes, availableBytes));
        }
        return file.asSlice(Long.BYTES, headerBytes);
    }

    private static void requireTrueSize(Entry entry) throws BadFileException {
        long sizeBytes;
        try {
            sizeBytes = entry.dtype().sizeBytes(entry.shape());
        } catch (IllegalArgumentException e) {
            throw new BadFileException("tensor '" + entry.name() + "': " + e.getMessage(), e);
        }
        if (entry.end() - entry.begin() != sizeBytes) {
            throw new BadFileException("tensor '%s': %s%s has a size of %d bytes, but its data_offsets are [%d, %d]"
                    .formatted(
                            entry.name(),
                            entry.dtype(),
                            Arrays.toString(entry.shape()),
                            sizeBytes,
                            entry.begin(),
                            entry.end()));
        }
    }

    private static void requireExactCover(List<Entry> entries, long dataBytes) throws BadFileException {
        long covered = 0;
        String previous = "";
        for (Entry entry : entries.stream()
                .sorted(comparingLong(Entry::begin).thenComparingLong(Entry::end))
                .toList()) {
            if (entry.begin() < covered) {
                throw new BadFileException("tensors '%s' and '%s' overlap".formatted(previous, entry.name()));
            }
            if (entry.begin() > covered) {
                throw new BadFileException("has a hole: the %d bytes before tensor '%s' belong to no tensor"
                        .formatted(entry.begin() - covered, entry.name()));
            }
            covered = entry.end();
            previous = entry.name();
        }
        DataLength.require(covered, dataBytes);
    }
}
