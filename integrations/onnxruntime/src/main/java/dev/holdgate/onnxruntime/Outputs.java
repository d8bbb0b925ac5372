package dev.holdgate.onnxruntime;

import static dev.holdgate.onnxruntime.OrtFunction.RELEASE_VALUE;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import ai.onnxruntime.OrtException;
import dev.holdgate.Tensor;
import dev.holdgate.region.ManagedTensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;

/**
 * Owns the {@code OrtValue}s of one run, and releases each of them once. It is for one thread.
 *
 * <p>They are not wiped, since an output can be the very memory of one of the caller's inputs.
 */
final class Outputs implements AutoCloseable {
    private static final long MAX_WAIT_SECONDS = 10;

    private final OrtApi api;
    private final Map<String, ManagedTensor> lent = new HashMap<>();
    private final Semaphore released = new Semaphore(0);
    private int taken;

    Outputs(OrtApi api) {
        this.api = api;
    }

    /** Takes over all of the values, even if it throws. They are in the order of their names. */
    void take(List<String> names, long[] values) throws OrtException {
        taken = values.length;
        int next = 0;
        try {
            while (next < values.length) {
                String name = names.get(next);
                long value = values[next];
                OutputInfo info = OutputInfo.read(api, name, value);
                // From here the value is its deleter's, which a factory calls before it throws.
                next++;
                lent.put(name, info.lend(() -> release(value)));
            }
        } finally {
            for (; next < values.length; next++) {
                release(values[next]);
            }
        }
    }

    Tensor tensor(String name) {
        return requireNonNull(lent.get(name)).tensor().named(name);
    }

    private void release(long value) {
        api.release(RELEASE_VALUE, value);
        released.release();
    }

    /**
     * Waits for any snapshots on a GPU, so that the caller may close the session, or exit and so unload its provider.
     * After an interrupt or on a stuck GPU, a value is released later. It keeps its allocator alive until then.
     */
    @Override
    public void close() {
        lent.values().forEach(ManagedTensor::close);
        try {
            var _ = released.tryAcquire(taken, MAX_WAIT_SECONDS, SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
