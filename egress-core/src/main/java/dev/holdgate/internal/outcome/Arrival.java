package dev.holdgate.internal.outcome;

import java.nio.file.Path;

/** Where a whole delivery ended up. */
public sealed interface Arrival {
    record File(Path path) implements Arrival {}

    record At(long offset) implements Arrival {}

    /** A call was made. */
    record Done() implements Arrival {}
}
