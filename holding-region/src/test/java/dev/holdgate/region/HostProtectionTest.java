package dev.holdgate.region;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.DType;
import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Landing;
import dev.holdgate.Tensor;
import dev.holdgate.region.suite.Harness;
import dev.holdgate.region.suite.Recorder;
import dev.holdgate.testing.AllowingPed;
import dev.holdgate.testing.MemoryState;
import dev.holdgate.testing.Outside;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A process that holds a marked output, and then crashes. */
class HostProtectionTest {
    private static final int MARK_BYTES = 64;
    private static final long OUTPUT = 1;
    private static final long CONTROL = 2;

    @TempDir
    private Path directory;

    /** Makes the mark a byte at a time, so that no other copy of it is in the process. */
    private static MemorySegment mark(MemorySegment memory, long seed) {
        for (long at = 0; at < memory.byteSize(); at++) {
            memory.set(JAVA_BYTE, at, (byte) (new SplittableRandom(seed << 8 | at % MARK_BYTES).nextLong() | 1));
        }
        return memory;
    }

    /** Holds the mark in a small and a large region, a landing slot and staging. Then it reports, and waits. */
    public static void main(String[] arguments) throws Exception {
        CountDownLatch staged = new CountDownLatch(1);
        Recorder stalled = new Recorder();
        stalled.beforeWrite(() -> {
            staged.countDown();
            new CompletableFuture<>().join();
        });
        Egress egress = Egress.builder()
                .backend(Backends.cpu(PoolLimits.defaults().capacityBytes(4 << 20)))
                .ped(new AllowingPed(new MemoryState(), Map.of("channel", AllowingPed.CHANNEL)))
                .destination("channel", Destination.channel(stalled))
                .build();
        for (int size : new int[] {1024, 1 << 20}) {
            MemorySegment source = mark(Arena.global().allocate(size), OUTPUT);
            Held held = egress.hold(Tensor.onHost(source, DType.U8, size), Harness.CHANNEL);
            source.fill((byte) 0);
            if (size > 1024) {
                held.release();
            }
        }
        mark(((Landing) egress.reserve(1024, Harness.CHANNEL)).memory(), OUTPUT);
        mark(Arena.global().allocate(1024), CONTROL);
        staged.await();
        IO.println("held");
        Thread.sleep(Duration.ofMinutes(5));
    }

    @Test
    void aCoreDumpHasNoRegionSlotOrStaging() throws Exception {
        Process process = start(List.of(Outside.program("prlimit").toString(), "--core=unlimited"));
        try {
            // A system that pipes its dumps elsewhere is asked through the debugger, which leaves out the same pages.
            boolean inPlace =
                    Files.readString(Path.of("/proc/sys/kernel/core_pattern")).matches("core[^/]*");
            String pid = Long.toString(process.pid());
            new ProcessBuilder(
                            inPlace
                                    ? List.of("sh", "-c", "kill -ABRT $0", pid)
                                    : List.of(Outside.program("gcore").toString(), pid))
                    .directory(directory.toFile())
                    .start()
                    .waitFor();
            if (inPlace) {
                process.waitFor();
            }
        } finally {
            process.destroyForcibly();
        }

        try (Stream<Path> files = Files.list(directory)) {
            Path core = files.filter(file -> file.getFileName().toString().startsWith("core"))
                    .findFirst()
                    .orElseThrow();
            assertThat(contains(core, CONTROL))
                    .as("ordinary native memory is in the dump")
                    .isTrue();
            assertThat(contains(core, OUTPUT)).as("the output is in the dump").isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1300, 4096})
    void thePoolIsLockedAsFarAsTheLimitAllows(int limitKib) throws Exception {
        Process process = start(Outside.withLockLimit(limitKib * 1024L));
        try {
            assertThat(Files.readString(Path.of("/proc/" + process.pid() + "/status")))
                    .containsPattern("VmLck:\\s+" + limitKib + " kB");
        } finally {
            process.destroyForcibly();
        }
    }

    private Process start(List<String> prefix) throws IOException {
        List<String> command = new ArrayList<>(prefix);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Xmx48m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:CompressedClassSpaceSize=32m",
                "-cp",
                System.getProperty("java.class.path"),
                HostProtectionTest.class.getName()));
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        assertThat(process.inputReader().readLine()).isEqualTo("held");
        return process;
    }

    /** Looks for two marks in a row, since a processor's registers may still hold one. */
    private static boolean contains(Path core, long seed) throws IOException {
        MemorySegment marks = mark(MemorySegment.ofArray(new byte[2 * MARK_BYTES]), seed);
        byte first = marks.get(JAVA_BYTE, 0);
        try (Arena arena = Arena.ofConfined();
                FileChannel file = FileChannel.open(core)) {
            MemorySegment dump = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), arena);
            for (long at = 0; at <= dump.byteSize() - marks.byteSize(); at++) {
                if (dump.get(JAVA_BYTE, at) == first
                        && dump.asSlice(at, marks.byteSize()).mismatch(marks) < 0) {
                    return true;
                }
            }
            return false;
        }
    }
}
