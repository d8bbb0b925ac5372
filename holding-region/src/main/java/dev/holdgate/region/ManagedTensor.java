package dev.holdgate.region;

import static java.util.Objects.requireNonNull;

import dev.holdgate.DType;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.data.Owner;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * A tensor that a framework lends to Holdgate, together with the deleter that gives it back. It is the Java form of
 * DLPack's {@code DLManagedTensor}.
 *
 * <pre>{@code
 * try (ManagedTensor output = ManagedTensor.fromDLPack(pointer, new Producer.Stream(stream))) {
 *     held = egress.hold(output.tensor(), intent);
 * }
 * }</pre>
 *
 * <p>The deleter is called exactly once: when this is closed, no snapshot reads the memory any more, and the
 * producer of each hold has finished or failed. That may be inside {@link #close}, or later on one of Holdgate's threads.
 * A factory that throws has already called it. Any thread may call.
 *
 * <p>A task that fails counts as finished. So give the model's own future, and not one that times out while the model
 * still writes. To stop waiting, cancel the act.
 *
 * <p>The deleter only keeps the memory allocated. A framework that writes to the same tensor again must do so on the
 * producer's stream, or wait for {@code Held.sourceReusable}.
 */
public final class ManagedTensor implements AutoCloseable {
    private final Tensor tensor;
    private final Loan loan;

    private ManagedTensor(Tensor tensor, Loan loan) {
        this.tensor = tensor.ownedBy(loan);
        this.loan = loan;
    }

    /**
     * Takes over a {@code DLManagedTensorVersioned} of DLPack 1, and reads its type, shape, strides and device.
     *
     * <p>It accepts every type that safetensors has, with one lane.
     *
     * @param address that of the struct. A wrong one crashes the JVM.
     * @param producer what writes the tensor: the stream that was given to the exporter, or {@link Producer#FINISHED}
     * @throws IllegalArgumentException if its version, device or type is not supported
     */
    public static ManagedTensor fromDLPack(long address, Producer producer) {
        return from(DLPack.versioned(address), producer);
    }

    /** Does as {@link #fromDLPack} for the {@code DLManagedTensor} that frameworks exported before DLPack 1. */
    public static ManagedTensor fromUnversionedDLPack(long address, Producer producer) {
        return from(DLPack.unversioned(address), producer);
    }

    private static ManagedTensor from(DLPack exported, Producer producer) {
        return lend(exported::delete, exported::gpu, () -> exported.tensor().after(producer));
    }

    /**
     * Takes over a finished tensor in a framework's CPU memory. Read every argument from the framework itself.
     *
     * @param address that of the first element. A wrong one crashes the JVM.
     * @param strides in elements
     * @throws IllegalArgumentException as {@link Tensor#onHost(MemorySegment, DType, long[], long[])} does
     */
    public static ManagedTensor onCpu(long address, DType dtype, long[] shape, long[] strides, Runnable deleter) {
        return lend(deleter, OptionalInt::empty, () -> DLPack.onCpu(address, dtype, shape, strides));
    }

    /**
     * Takes over a tensor in a framework's memory on a CUDA device. Read every argument from the framework itself.
     *
     * @param address that of the first element
     * @param strides in elements
     * @throws IllegalArgumentException as {@link Tensor#onDevice(long, DType, long[], long[])} does
     */
    public static ManagedTensor onCuda(
            int device, long address, DType dtype, long[] shape, long[] strides, Producer producer, Runnable deleter) {
        return lend(
                deleter,
                () -> OptionalInt.of(device),
                () -> Tensor.onDevice(address, dtype, shape, strides).after(producer));
    }

    private static ManagedTensor lend(Runnable deleter, Supplier<OptionalInt> gpu, Supplier<Tensor> tensor) {
        requireNonNull(deleter, "deleter");
        try {
            return new ManagedTensor(tensor.get(), new Loan(gpu.get(), deleter));
        } catch (RuntimeException | Error refused) {
            deleter.run();
            throw refused;
        }
    }

    /** Returns the tensor to hold. It may be named or reduced, and held any number of times until this is closed. */
    public Tensor tensor() {
        return tensor;
    }

    /** Gives the tensor up. It does not wait for a snapshot, and it can be repeated. */
    @Override
    public void close() {
        loan.close();
    }

    @Override
    public String toString() {
        return "ManagedTensor[" + tensor + "]";
    }

    /** Counts the host, until it closes the tensor, and each snapshot that may still read it. */
    private static final class Loan implements Owner {
        private static final System.Logger LOG = System.getLogger(ManagedTensor.class.getName());

        private final OptionalInt gpu;
        private final Runnable deleter;
        private final AtomicInteger users = new AtomicInteger(1);
        private boolean closed;

        Loan(OptionalInt gpu, Runnable deleter) {
            this.gpu = gpu;
            this.deleter = deleter;
        }

        @Override
        public OptionalInt gpu() {
            return gpu;
        }

        @Override
        public synchronized void requireOpen() {
            if (closed) {
                throw new IllegalArgumentException("the tensor's ManagedTensor is closed: hold it before closing that");
            }
        }

        @Override
        public synchronized void retain() {
            requireOpen();
            users.incrementAndGet();
        }

        @Override
        public void release() {
            if (users.decrementAndGet() == 0) {
                try {
                    deleter.run();
                } catch (Throwable failure) {
                    LOG.log(
                            System.Logger.Level.WARNING,
                            "a tensor''s deleter threw {0}",
                            failure.getClass().getName());
                }
            }
        }

        void close() {
            synchronized (this) {
                if (closed) {
                    return;
                }
                closed = true;
            }
            release();
        }
    }
}
