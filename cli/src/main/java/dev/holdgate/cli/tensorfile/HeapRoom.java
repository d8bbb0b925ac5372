package dev.holdgate.cli.tensorfile;

/** Limits the heap that a file's list of tensors takes, so that the rest is enough to release them. */
final class HeapRoom {
    /** A name's string, the object that has it, and the references to that. */
    private static final int BYTES_PER_NAME = 104;

    private static final int ARRAY_HEADER_BYTES = 16;

    private final long heapBytes;
    private long leftBytes;

    HeapRoom(long heapBytes) {
        this.heapBytes = heapBytes;
        this.leftBytes = heapBytes / 8 * 5;
    }

    String keep(String name) throws BadFileException {
        boolean latin1 = name.chars().allMatch(unit -> unit <= 0xff);
        take(BYTES_PER_NAME + (latin1 ? 1L : 2L) * name.length());
        return name;
    }

    long[] keep(long[] shape) throws BadFileException {
        take(ARRAY_HEADER_BYTES + (long) Long.BYTES * shape.length);
        return shape;
    }

    private void take(long bytes) throws BadFileException {
        leftBytes -= bytes;
        if (leftBytes < 0) {
            throw new BadFileException("has too many tensors for a heap of " + (heapBytes >> 20)
                    + " MiB, of which their list may take five eighths: raise -Xmx in HOLDGATE_JAVA_OPTS");
        }
    }
}
