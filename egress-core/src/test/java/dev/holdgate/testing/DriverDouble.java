package dev.holdgate.testing;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The controls of the CUDA driver double in {@code native}. A test of any module that has the tag {@code double} runs in
 * a JVM whose driver it is, as do the processes that the test starts. Call {@link #reset} before each.
 *
 * <p>Lazy streams run work only when something ordered after it is queried or waited for, which exposes a result that
 * is read too early. Eager streams run it at once, which exposes a buffer that is overwritten before its copy. {@code
 * -Dholdgate.double.streams=eager} makes them the default.
 *
 * <p>New memory is dirty, the host faults on a device address, and every access by a kernel is checked. {@link
 * Framework} allocates and uploads as a host's framework would, and works on a GPU too.
 *
 * <p>A kernel must be listed in {@code kernel_names.h}, and may use only the intrinsics of {@code intrinsics.h}, which
 * has no warp shuffles. It declares its {@code __shared__} variables itself, with nothing before the keyword.
 */
public final class DriverDouble {
    public static final int OUT_OF_MEMORY = 2;
    public static final int ILLEGAL_ADDRESS = 700;
    public static final int LAUNCH_TIMEOUT = 702;
    public static final int LAUNCH_FAILED = 719;

    private static final String DIRECTORY = System.getProperty("holdgate.double");
    private static final AtomicLong SEEDS = new AtomicLong(Long.getLong("holdgate.double.seed", 0) << 20);

    private DriverDouble() {}

    /** Returns whether this JVM was started with the double as its driver. */
    public static boolean isInUse() {
        return DIRECTORY != null;
    }

    /**
     * Forgets injected faults, restores every setting, and gives the threads of kernels a new order.
     * {@code -Dholdgate.double.seed} picks another series of orders.
     */
    public static void reset() {
        if (!Files.exists(Path.of(requireNonNull(DIRECTORY, "-Dholdgate.double is not set"), "libcuda.so.1"))) {
            Outside.missing("g++, which builds the CUDA driver double,");
        }
        Framework.invoke("double_reset", SEEDS.incrementAndGet());
    }

    /**
     * Makes work run as soon as it can, or only once something waits for it. Streams are lazy by default, unless the
     * environment has {@code HOLDGATE_DOUBLE_STREAMS=eager}.
     */
    public static void eager(boolean eager) {
        Framework.invoke("double_eager", eager ? 1 : 0);
    }

    public static boolean isEager() {
        return Framework.invoke("double_is_eager") != 0;
    }

    /** Keeps every kernel and memset from running, as another's long kernel would. Copies still run. */
    public static void busy(boolean busy) {
        Framework.invoke("double_busy", busy ? 1 : 0);
    }

    /**
     * Makes new work wait for the earlier work of every stream in its hardware queue. A device has 8. The default streams
     * have the first, and a new stream takes the emptiest.
     */
    public static void shareQueues(boolean shared) {
        Framework.invoke("double_share_queues", shared ? 1 : 0);
    }

    /** Sets how many devices there are, 1 or 2. */
    public static void devices(int count) {
        if (count != 1 && count != 2) {
            throw new IllegalArgumentException("the double has 1 or 2 devices, not " + count);
        }
        Framework.invoke("double_devices", count);
    }

    /** Sets how long a free waits for the device before it gives {@link #LAUNCH_TIMEOUT}. The default is 20 s. */
    public static void freeDeadline(Duration deadline) {
        Framework.invoke("double_free_deadline", deadline.toMillis());
    }

    /** Makes the driver report that a kernel uses this much local memory for each thread. */
    public static void spill(String kernel, int bytes) {
        withText("double_spill", kernel, bytes);
    }

    /** Zeroes the counts of launches, synchronisations, bytes and residue, and restarts {@link #mostStreams}. */
    public static void restartCounts() {
        Framework.invoke("double_restart_counts");
    }

    /** Counts the launches of all kernels. */
    public static long launches() {
        return count("launches:");
    }

    public static long launches(String kernel) {
        return count("launches:" + kernel);
    }

    /** Counts the waits for a stream or an event, whether by blocking or by polling until new work has finished. */
    public static long synchronisations() {
        return count("synchronisations");
    }

    /** Counts the streams that have been created and not destroyed. */
    public static long streams() {
        return count("streams");
    }

    public static long mostStreams() {
        return count("most_streams");
    }

    /** Returns the most bytes that a block of any kernel has left unwiped in shared memory. */
    public static long sharedResidue() {
        return count("shared_residue:");
    }

    public static long sharedResidue(String kernel) {
        return count("shared_residue:" + kernel);
    }

    /** Counts every byte that a copy or a kernel has put in host memory. */
    public static long bytesToHost() {
        return count("bytes_to_host");
    }

    public static long deviceBytesRead() {
        return count("device_bytes_read");
    }

    public static long pinnedBytes() {
        return count("pinned_bytes");
    }

    /** Counts what has not been given back: allocations, streams, events, modules and holds on the context. */
    public static long resources() {
        return count("allocations") + count("handles") + count("retains");
    }

    /** Makes the next call of a function fail. The codes 700, 716 and 719 then stick to the context. */
    public static void fail(String function, int code) {
        withText("double_fail", function, code);
    }

    /** Keeps a kernel's launches from running until {@link #resume}. */
    public static void stall(String kernel) {
        withText("double_stall", kernel, 0);
    }

    public static void resume() {
        stall("");
    }

    /** Makes a kernel's launches end well without having run. */
    public static void drop(String kernel) {
        withText("double_drop", kernel, 0);
    }

    /** Returns whether these bytes are among the first 4 MiB that have gone to the host. */
    public static boolean hasCrossed(byte[] bytes) {
        return (byte) withBytes("double_crossed", bytes, 0) != 0;
    }

    public static boolean isInPinnedMemory(byte[] bytes) {
        return withBytes("double_find", bytes, 1) != 0;
    }

    public static boolean isInDeviceMemory(byte[] bytes) {
        return addressOf(bytes) != 0;
    }

    /** Returns the lowest device address that holds these bytes, or 0. */
    public static long addressOf(byte[] bytes) {
        return withBytes("double_find", bytes, 0);
    }

    /** Flips the lowest bit of a byte on the device, without a copy that would be counted. */
    public static void flip(long address) {
        Framework.invoke("double_flip", address, 1);
    }

    /** Returns a constant of {@code layout.cuh}, a struct's size, or the offset of {@code Struct.field}. */
    public static long layout(String name) {
        return withText("double_layout", name, 0);
    }

    private static long count(String name) {
        return withText("double_count", name, 0);
    }

    private static long withText(String function, String text, long more) {
        try (Arena arena = Arena.ofConfined()) {
            return Framework.invoke(function, arena.allocateFrom(text).address(), more);
        }
    }

    private static long withBytes(String function, byte[] bytes, long more) {
        try (Arena arena = Arena.ofConfined()) {
            return Framework.invoke(
                    function, arena.allocateFrom(JAVA_BYTE, bytes).address(), bytes.length, more);
        }
    }
}
