package dev.holdgate.region.internal.cuda;

import static dev.holdgate.region.suite.Expected.assertRefused;
import static dev.holdgate.region.suite.Harness.CHANNEL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Held;
import dev.holdgate.Landing;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.internal.driver.DeviceMemory;
import dev.holdgate.cuda.internal.driver.Event;
import dev.holdgate.cuda.internal.driver.PinnedMemory;
import dev.holdgate.cuda.internal.driver.Stream;
import dev.holdgate.region.suite.Rig;
import dev.holdgate.testing.Framework;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The addresses, streams and events that a host may hand over, and those that it may not. */
@Tag("cuda")
class SourcesTest extends OnCuda {
    private byte[] bytes;

    @BeforeEach
    void start() {
        h.egress();
        bytes = h.randomBytes(SMALL);
    }

    @Test
    void anAddressThatKernelsCouldNotReadIsMisuseAndHarmsNothing() {
        long address = h.upload(h.randomBytes(2 * MIB));
        try (Arena arena = Arena.ofConfined()) {
            assertMisuse(at(arena.allocate(SMALL).address(), Producer.FINISHED), "not CUDA memory");
        }
        assertMisuse(at(0, Producer.FINISHED), "not CUDA memory");
        assertMisuse(at(address + 2 * MIB - SMALL + 1, Producer.FINISHED), "its allocation ends after 1535");

        h.assertNothingLeft();
        h.assertArrives(h.hold(bytes, CHANNEL), bytes);
    }

    @Test
    void anEmptyTensorNeedsNoAddress() {
        Tensor empty = Tensor.onDevice(0, DType.F32, 0, 384).after(Producer.FINISHED);

        h.assertArrives(h.egress().hold(empty, CHANNEL), new byte[0]);
    }

    @Test
    void aSourceFreedWhileItsProducerRunsIsADenial() {
        CompletableFuture<Void> task = new CompletableFuture<>();
        Held held;
        try (DeviceMemory memory = new DeviceMemory(rig.context, 2 * MIB)) {
            held = h.egress().hold(at(memory.address(), new Producer.Task(task)), CHANNEL);
        }

        task.complete(null);

        assertRefused(held.release().join(), "region:source");
        h.assertNothingLeft();
    }

    @Test
    void pinnedAndManagedMemoryHaveHostCustody() {
        MemorySegment pinned = rig.own(new PinnedMemory(rig.context, SMALL)).host();
        pinned.copyFrom(MemorySegment.ofArray(bytes));
        long managed = Framework.inContext(
                () -> Framework.written(out -> Framework.status("cuMemAllocManaged", out, SMALL, 1)));
        rig.write(managed, bytes);

        for (long address : new long[] {pinned.address(), managed}) {
            Held held = h.egress().hold(at(address, Producer.FINISHED), CHANNEL);
            assertThat(held.custody()).isEqualTo(Custody.HOST);
            h.assertArrives(held, bytes);
        }
        Framework.call("cuMemFree_v2", managed);
    }

    @Test
    void aLandingSlotIsNotHostMemory() {
        Landing slot = h.reserve(SMALL, CHANNEL);

        assertThatIllegalStateException().isThrownBy(slot::memory).withMessageContaining("GPU memory");

        slot.cancel(Producer.FINISHED);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 1, Stream.PER_THREAD})
    void aDefaultStreamMeansWhatItDoesOnTheCallersThread(long stream) {
        long address = h.upload(new byte[SMALL]);
        Rig.SlowProducer slow = rig.writeLater(stream, address, bytes);

        Held held = h.egress().hold(at(address, slow.producer()), CHANNEL);

        assertWaitsFor(slow, held);
    }

    @Test
    void workQueuedAfterTheHoldIsNotWaitedFor() {
        long address = h.upload(new byte[SMALL]);
        long next = rig.allocate(SMALL);
        long stream = rig.own(new Stream(rig.context, false)).handle();
        Rig.SlowProducer first = rig.writeLater(stream, address, bytes);
        Held held = h.egress().hold(at(address, first.producer()), CHANNEL);
        Rig.SlowProducer second = rig.writeLater(stream, next, bytes);

        assertWaitsFor(first, held);
        second.finish(); // Otherwise the device would be freed during the next test.
    }

    @Test
    void anEventMayBeDestroyedOnceTheHoldHasReturned() {
        long address = h.upload(new byte[SMALL]);
        long stream = rig.own(new Stream(rig.context, false)).handle();
        Rig.SlowProducer slow = rig.writeLater(stream, address, bytes);
        Held held;
        try (Event event = new Event(rig.context)) {
            event.recordOn(stream);
            held = h.egress().hold(at(address, new Producer.Event(event.handle())), CHANNEL);
        }

        assertWaitsFor(slow, held);
    }

    @Test
    void aNullEventIsMisuse() {
        assertMisuse(at(h.upload(bytes), new Producer.Event(0)), "cuEventQuery");
    }

    @Test
    void aVirtualThreadMayNameAnyStreamButItsOwn() {
        long address = h.upload(new byte[SMALL]);
        Rig.SlowProducer slow = rig.writeLater(address, bytes);

        Held held = CompletableFuture.supplyAsync(
                        () -> {
                            assertMisuse(at(address, new Producer.Stream(Stream.PER_THREAD)), "virtual thread");
                            return h.egress().hold(at(address, slow.producer()), CHANNEL);
                        },
                        Thread.ofVirtual()::start)
                .join();

        assertWaitsFor(slow, held);
    }

    @Test
    void aCapturingStreamIsRefusedAndOtherActsLeaveItsGraphAlone() {
        long address = h.upload(bytes);
        long capturing = rig.own(new Stream(rig.context, false)).handle();
        long ordinary = rig.own(new Stream(rig.context, false)).handle();
        Framework.call("cuStreamBeginCapture_v2", capturing, 0);
        try {
            assertMisuse(at(address, new Producer.Stream(capturing)), "capturing a graph");
            h.assertArrives(h.egress().hold(at(address, new Producer.Stream(ordinary)), CHANNEL), bytes);
        } finally {
            Framework.inContext(() -> Framework.written(out -> Framework.status("cuStreamEndCapture", capturing, out)));
        }
    }

    @Test
    void theCallersThreadIsLeftWithNoContext() {
        h.assertArrives(h.egress().hold(at(h.upload(bytes), new Producer.Stream(0)), CHANNEL), bytes);

        assertThat(Framework.written(out -> Framework.status("cuCtxGetCurrent", out)))
                .isZero();
    }

    private static Tensor at(long address, Producer producer) {
        return Tensor.onDevice(address, DType.U8, SMALL).after(producer);
    }

    private void assertMisuse(Tensor tensor, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> h.egress().hold(tensor, CHANNEL))
                .withMessageContaining(cause);
    }

    private void assertWaitsFor(Rig.SlowProducer slow, Held held) {
        h.assertArrives(h.hold(new byte[0], CHANNEL), new byte[0]);
        assertThat(held.sourceReusable()).isNotDone();
        slow.finish();
        h.assertArrives(held, bytes);
    }
}
