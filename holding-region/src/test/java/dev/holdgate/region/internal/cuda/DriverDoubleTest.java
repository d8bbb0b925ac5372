package dev.holdgate.region.internal.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.DType;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.cuda.internal.driver.Program;
import dev.holdgate.cuda.internal.driver.Stream;
import dev.holdgate.internal.digest.DigestKey;
import dev.holdgate.kernels.internal.Ptx;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.Span;
import dev.holdgate.testing.DriverDouble;
import dev.holdgate.testing.Framework;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The other tests prove something only if the double is as strict as it claims. */
@Tag("double")
class DriverDoubleTest extends OnCuda {
    /** The operating system does the touching, since it reports a fault where the JVM would crash. */
    @Test
    @SuppressWarnings("restricted")
    void theHostCannotTouchADeviceAddress(@TempDir Path directory) throws IOException {
        ByteBuffer device =
                MemorySegment.ofAddress(rig.allocate(8)).reinterpret(8).asByteBuffer();
        try (FileChannel file = FileChannel.open(directory.resolve("out"), CREATE, WRITE)) {
            assertThatIOException().isThrownBy(() -> file.write(device));
        }
    }

    @Test
    void workWaitsUntilSomethingOrdersIt() {
        Stream stream = rig.own(new Stream(rig.context, false));
        MemorySegment pinned = rig.own(new PinnedMemory(rig.context, 8)).host().fill((byte) 1);
        long address = h.upload(new byte[8]);

        stream.copyToDevice(pinned, address);

        assertThat(rig.read(address, 8)).containsOnly(0);
        assertThat(stream.isIdle()).isFalse();
        assertThat(stream.isIdle()).isTrue();
        assertThat(rig.read(address, 8)).containsOnly(1);
    }

    @Test
    void aContextIsCurrentOnOneThreadOnly() {
        Supplier<Integer> query = () -> Framework.status("cuStreamQuery", 0);

        assertThat(Framework.inContext(query)).isZero();
        assertThat(Framework.inContext(() -> CompletableFuture.supplyAsync(query, Thread.ofPlatform()::start)
                        .join()))
                .isEqualTo(201);
    }

    @Test
    void newMemoryIsDirty() {
        assertThat(rig.read(rig.allocate(64), 64)).doesNotContain(0);
    }

    @Test
    void anAsynchronousCopyRefusesPageableMemory() {
        Stream stream = rig.own(new Stream(rig.context, false));
        long address = rig.allocate(8);
        try (Arena arena = Arena.ofConfined()) {
            assertThatThrownBy(() -> stream.copyToHost(address, arena.allocate(8)))
                    .hasMessageContaining("CUDA_ERROR_INVALID_VALUE");
        }
    }

    @Test
    void anInjectedErrorThatDoesNotStickFailsOneCall() {
        DriverDouble.fail("cuMemAlloc_v2", DriverDouble.OUT_OF_MEMORY);

        assertThatThrownBy(() -> rig.allocate(1)).hasMessageContaining("CUDA_ERROR_OUT_OF_MEMORY");
        assertThat(rig.allocate(1)).isNotZero();
    }

    @Test
    void bytesThatCrossAreCountedWhetherACopyOrAKernelMovesThem() {
        byte[] copied = h.randomBytes(100);
        byte[] written = h.randomBytes(9);
        DriverDouble.restartCounts();

        rig.read(h.upload(copied), copied.length);
        assertThat(DriverDouble.bytesToHost()).isEqualTo(100);
        assertThat(DriverDouble.hasCrossed(copied)).isTrue();
        assertThat(DriverDouble.hasCrossed(written)).isFalse();

        snapshotToHost(written);
        assertThat(DriverDouble.bytesToHost()).isEqualTo(109 + Layouts.RESULT.byteSize());
        assertThat(DriverDouble.hasCrossed(written)).isTrue();
        assertThat(DriverDouble.launches()).isEqualTo(1);
    }

    /** Two threads write 16 bytes each, so the bytes cross in order only when the threads ran in order. */
    @Test
    void theOrderOfAKernelsThreadsChangesWithTheSeed() {
        byte[] bytes = h.randomBytes(32);
        Set<Boolean> inOrder = new HashSet<>();

        for (int run = 0; run < 64 && inOrder.size() < 2; run++) {
            DriverDouble.reset();
            DriverDouble.restartCounts();
            snapshotToHost(bytes);
            inOrder.add(DriverDouble.hasCrossed(bytes));
        }

        assertThat(inOrder).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"0, CUDA_ERROR_ILLEGAL_ADDRESS", "1, CUDA_ERROR_MISALIGNED_ADDRESS"})
    void aKernelsBadAccessSticksToTheContext(int misalignment, String error) {
        Stream stream = rig.own(new Stream(rig.context, false));
        PinnedMemory span = rig.own(new PinnedMemory(rig.context, 32));
        span.host().setAtIndex(JAVA_LONG, 0, rig.allocate(64));
        span.host().setAtIndex(JAVA_LONG, 1, 65);

        rig.own(new Program(rig.context, Ptx.text()))
                .kernel("wipe", Layouts.THREADS)
                .launch(stream, 1, 1, span.deviceAddressOf(span.host()) + misalignment);

        assertThat(stream.isIdle()).isFalse();
        assertThatThrownBy(stream::isIdle).hasMessageContaining(error);
        assertThatThrownBy(() -> rig.allocate(1)).hasMessageContaining(error);
    }

    private void snapshotToHost(byte[] bytes) {
        Stream stream = rig.own(new Stream(rig.context, false));
        PinnedMemory pinned = rig.own(new PinnedMemory(rig.context, 3 * KIB));
        long job = pinned.deviceAddressOf(pinned.host());
        Contents target = new Contents(new Span(1, job + KIB, bytes.length), DType.U8, new DigestKey(new byte[32]));
        Job.snapshot(h.upload(bytes), target).write(pinned.host(), 1, 0);
        rig.own(new Program(rig.context, Ptx.text()))
                .kernel("measure_small", Layouts.THREADS)
                .launch(stream, 1, 1, job, job + 2 * KIB);
        Framework.call("cuStreamSynchronize", stream.handle());
    }
}
