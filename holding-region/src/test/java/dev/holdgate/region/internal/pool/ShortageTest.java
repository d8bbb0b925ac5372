package dev.holdgate.region.internal.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.DType;
import dev.holdgate.Producer;
import dev.holdgate.Reduction;
import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.tensor.Plan;
import dev.holdgate.platform.Platform;
import dev.holdgate.platform.Scheduler;
import dev.holdgate.region.ManagedTensor;
import dev.holdgate.region.internal.device.Bulk;
import dev.holdgate.region.internal.device.Device;
import dev.holdgate.region.internal.device.Span;
import dev.holdgate.region.internal.host.EmulatedDevice;
import dev.holdgate.region.suite.Harness;
import dev.holdgate.spi.backend.ReductionGroup;
import dev.holdgate.spi.backend.Region;
import dev.holdgate.spi.backend.RowGroup;
import dev.holdgate.spi.backend.Slot;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A shortage, or a fault in the host's code, ends one act. The pool reports no fault, and gets all its memory back. */
class ShortageTest {
    private static final int CAPACITY = 4096;
    private static final DigestKey KEY = new DigestKey(new byte[DigestKey.BYTES]);
    private static final Tensor OUTPUT = Tensor.of(new float[] {1, 2, 3, 4}, 1, 4);

    private final List<Throwable> faults = new CopyOnWriteArrayList<>();
    private final Set<String> failing = ConcurrentHashMap.newKeySet();
    private final Platform system = Platform.system();
    private volatile Error shortage = new OutOfMemoryError();
    private OptionalInt gpu = OptionalInt.empty();
    private EmulatedDevice device;
    private final Pool pool = Pool.open(
            (bytes, _, _) -> {
                device = new EmulatedDevice(bytes);
                return shortOfMemory(Device.class, device);
            },
            new PoolSettings(CAPACITY, 16, CAPACITY, 16, Duration.ZERO, CAPACITY),
            new Platform(system.clock(), system.random(), shortOfMemory(Scheduler.class, system.scheduler())),
            faults::add);

    @AfterEach
    void thePoolRecovers() throws Refusal {
        failing.clear();
        Harness.await(() -> pool.usage().bytes() == 0);
        Harness.assertZero(device.view(new Span(0, device.base(), CAPACITY)).toArray(ValueLayout.JAVA_BYTE));
        try (Region whole = pool.hold(Tensor.of(new float[CAPACITY / Float.BYTES]), null, KEY)) {
            assertThat(whole.captured()).isCompleted();
        }
        pool.close();
        assertThat(faults).isEmpty();
    }

    @Test
    void aRegionThatCannotBeWipedIsNotLentUntilItHasBeen() throws Refusal {
        Region region = pool.hold(OUTPUT, null, KEY);
        failing.add("wipe");
        region.close();

        assertThatThrownBy(() -> pool.reserve(CAPACITY, null)).hasMessageContaining("pool:capacity");
    }

    @ParameterizedTest
    @ValueSource(strings = {"execute", "wipe"})
    void aBatchEnds(String method) throws Refusal {
        RowGroup rows = pool.rows(OUTPUT);
        Region row = rows.add(OUTPUT, null, KEY);
        rows.start();
        failing.add(method);
        row.close();

        assertThat(row.captured()).isCompleted();
    }

    @Test
    void aSnapshotWithNoStackIsDenied() throws Refusal {
        shortage = new StackOverflowError();
        failing.add("capture");

        try (Region region = pool.hold(OUTPUT, null, KEY)) {
            assertThat(region.captured().exceptionNow()).hasMessageContaining("region:stack");
        }
    }

    @Test
    void aSmallReductionOnTheHostNeedsNoThread() throws Refusal {
        failing.add("execute");
        ReductionGroup group = pool.reductions();
        Plan plan = Plan.of(DType.F32, List.of(1L, 4L), Reduction.topK(1));

        try (Region result = group.add(pool.hold(OUTPUT, null, KEY), plan, KEY)) {
            group.start();
            assertThat(result.captured()).isCompleted();
        }
    }

    @Test
    void aReductionOnAGpuWithNoThreadIsDenied() throws Refusal {
        gpu = OptionalInt.of(0);
        Plan plan = Plan.of(DType.F32, List.of(1L, 4L), Reduction.topK(1));
        failing.add("execute");
        for (int round = 0; round < 2; round++) {
            ReductionGroup group = pool.reductions();
            try (Region result = group.add(pool.hold(OUTPUT, null, KEY), plan, KEY)) {
                group.start();
                assertThat(result.captured().exceptionNow()).isInstanceOf(OutOfMemoryError.class);
            }
        }
    }

    @Test
    void aSlotWhoseProducerCannotBeWatchedStillEnds() throws Refusal {
        Slot slot = pool.reserve(16, null);
        failing.add("whenFinished");

        try (Region region =
                slot.hold(Tensor.onDevice(slot.address(), DType.U8, 16).after(new Producer.Event(7)), KEY)) {
            assertThat(region.captured().exceptionNow()).isInstanceOf(OutOfMemoryError.class);
        }
    }

    @Test
    void aTaskThatThrowsWhenItIsWatchedIsAFailedProducer() throws Refusal {
        CompletableFuture<Void> broken = new CompletableFuture<>() {
            @Override
            public CompletableFuture<Void> whenComplete(BiConsumer<? super Void, ? super Throwable> action) {
                throw new AssertionError("the host's own stage");
            }
        };

        try (Region region = pool.hold(OUTPUT.after(new Producer.Task(broken)), null, KEY)) {
            assertThat(region.captured().exceptionNow()).hasMessageContaining("region:producer");
        }
    }

    @Test
    void aDeleterWithNoThreadRunsOnceThereIsOne() throws Refusal {
        CompletableFuture<Void> task = new CompletableFuture<>();
        CompletableFuture<Void> deleted = new CompletableFuture<>();
        ManagedTensor lent = lend(() -> deleted.complete(null));
        try (Region _ = pool.hold(lent.tensor().after(new Producer.Task(task)), null, KEY)) {
            lent.close();
            failing.add("execute");
            task.complete(null);
            assertThat(deleted).isNotDone();
        }

        failing.clear();
        Harness.await(() -> pool.usage().bytes() == 0 && deleted.isDone());
    }

    @Test
    void whatADeleterThrowsGoesNoFurther() {
        ManagedTensor lent = lend(() -> {
            throw new AssertionError("the host's own deleter");
        });

        assertThatNoException().isThrownBy(lent::close);
    }

    private static ManagedTensor lend(Runnable deleter) {
        return ManagedTensor.onCpu(
                Arena.global().allocate(8).address(), DType.U8, new long[] {8}, new long[] {1}, deleter);
    }

    /** Returns a wrapper whose methods run out of memory while their names are in {@link #failing}. */
    private <T> T shortOfMemory(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
                    if (failing.contains(method.getName())) {
                        throw shortage;
                    }
                    try {
                        Object result = method.getName().equals("gpu") ? gpu : method.invoke(real, arguments);
                        return result instanceof Bulk bulk ? shortOfMemory(Bulk.class, bulk) : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
