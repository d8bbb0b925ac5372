package dev.holdgate.pack;

import java.io.IOException;
import java.nio.file.Path;

/** Work that can be run by its own name, or by its group's. */
record Part(String name, String group, Work work) {
    interface Work {
        /** Returns by the deadline, whatever the driver does. Its processes append their output to the log. */
        Result run(Path log, Deadline deadline) throws IOException, InterruptedException;
    }
}
