package dev.holdgate.onnxruntime;

import static dev.holdgate.onnxruntime.OrtFunction.ALLOCATOR_FREE;
import static dev.holdgate.onnxruntime.OrtFunction.BIND_INPUT;
import static dev.holdgate.onnxruntime.OrtFunction.BIND_OUTPUT_TO_DEVICE;
import static dev.holdgate.onnxruntime.OrtFunction.CREATE_IO_BINDING;
import static dev.holdgate.onnxruntime.OrtFunction.GET_ALLOCATOR_WITH_DEFAULT_OPTIONS;
import static dev.holdgate.onnxruntime.OrtFunction.GET_BOUND_OUTPUT_VALUES;
import static dev.holdgate.onnxruntime.OrtFunction.RELEASE_IO_BINDING;
import static dev.holdgate.onnxruntime.OrtFunction.RELEASE_MEMORY_INFO;
import static dev.holdgate.onnxruntime.OrtFunction.RUN_WITH_BINDING;
import static dev.holdgate.onnxruntime.OrtFunction.SYNCHRONIZE_BOUND_INPUTS;
import static dev.holdgate.onnxruntime.OrtFunction.SYNCHRONIZE_BOUND_OUTPUTS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import ai.onnxruntime.OrtException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** An {@code OrtIoBinding}, for one run on one thread. */
final class Binding implements AutoCloseable {
    private static final long DEFAULT_RUN_OPTIONS = 0;

    private final OrtApi api;
    private final long session;
    private final long binding;

    Binding(OrtApi api, long session) throws OrtException {
        this.api = api;
        this.session = session;
        this.binding = api.get(CREATE_IO_BINDING, session);
    }

    void bindInput(String name, long value) throws OrtException {
        bind(BIND_INPUT, name, value);
    }

    /** Runs the model, and gives each finished output to a new owner. */
    void run(List<String> names, Location location, Outputs owner) throws OrtException {
        long memoryInfo = location.createMemoryInfo(api);
        try {
            for (String name : names) {
                bind(BIND_OUTPUT_TO_DEVICE, name, memoryInfo);
            }
        } finally {
            api.release(RELEASE_MEMORY_INFO, memoryInfo);
        }
        // A run waits for the provider's own stream, but the binding's copies to and from a GPU need not be on it. An
        // output that is read early has another request's bytes. On the CPU neither wait does anything.
        api.call(SYNCHRONIZE_BOUND_INPUTS, binding);
        api.call(RUN_WITH_BINDING, session, DEFAULT_RUN_OPTIONS, binding);
        api.call(SYNCHRONIZE_BOUND_OUTPUTS, binding);
        giveOutputs(names, owner);
    }

    private void bind(OrtFunction function, String name, long target) throws OrtException {
        try (Arena arena = Arena.ofConfined()) {
            api.call(function, binding, arena.allocateFrom(name).address(), target);
        }
    }

    private void giveOutputs(List<String> names, Outputs owner) throws OrtException {
        long allocator = api.get(GET_ALLOCATOR_WITH_DEFAULT_OPTIONS);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(JAVA_LONG);
            long count = api.get(GET_BOUND_OUTPUT_VALUES, binding, allocator, out.address());
            long array = out.get(JAVA_LONG, 0);
            try {
                owner.take(names, OrtApi.pointersAt(array, count));
            } finally {
                api.call(ALLOCATOR_FREE, allocator, array);
            }
        }
    }

    @Override
    public void close() {
        api.release(RELEASE_IO_BINDING, binding);
    }
}
