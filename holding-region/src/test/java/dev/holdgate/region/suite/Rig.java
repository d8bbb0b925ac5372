package dev.holdgate.region.suite;

import dev.holdgate.Backend;
import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import dev.holdgate.region.ManagedTensor;
import dev.holdgate.region.PoolLimits;
import java.util.concurrent.CompletableFuture;

/**
 * A backend, and a way to its device's memory that goes around Holdgate. Each test has its own. Any thread may call,
 * the ring thread included, and no call may wait for a {@link SlowProducer}.
 */
public interface Rig extends AutoCloseable {
    Backend backend(PoolLimits limits);

    /** Returns the custody of the tensors that {@link #tensorAt} makes. */
    Custody custody();

    /** Returns the address of new device memory, which lasts until {@link #close}. The size is at least 1. */
    long allocate(long sizeBytes);

    /** Writes device memory, the pool's included, and returns when it is written. */
    void write(long address, byte[] bytes);

    /** Reads device memory, the pool's included. */
    byte[] read(long address, int sizeBytes);

    default Tensor tensorAt(long address, Producer producer, DType dtype, long... shape) {
        return Tensor.onDevice(address, dtype, shape).after(producer);
    }

    default Tensor viewAt(long address, DType dtype, long[] shape, long[] strides) {
        return Tensor.onDevice(address, dtype, shape, strides).after(Producer.FINISHED);
    }

    /** Lends bytes as a framework on this device would. */
    default ManagedTensor lend(long address, long sizeBytes, Runnable deleter) {
        return ManagedTensor.onCpu(address, DType.U8, new long[] {1, sizeBytes}, new long[] {sizeBytes, 1}, deleter);
    }

    /** Starts a producer that writes only once it is told to finish. On CUDA it should be a stream of its own. */
    default SlowProducer writeLater(long address, byte[] bytes) {
        return taskWriting(address, bytes);
    }

    /** Starts a slow producer that is a task on the host. */
    default SlowProducer taskWriting(long address, byte[] bytes) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        return new SlowProducer(new Producer.Task(done), () -> {
            write(address, bytes);
            done.complete(null);
        });
    }

    @Override
    void close();

    /** A producer, and what lets it go on. */
    record SlowProducer(Producer producer, Runnable go) {
        public void finish() {
            go.run();
        }
    }
}
