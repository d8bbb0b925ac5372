package dev.holdgate.onnxruntime;

import static dev.holdgate.onnxruntime.OrtFunction.ALLOCATOR_GET_INFO;
import static dev.holdgate.onnxruntime.OrtFunction.CREATE_ALLOCATOR;
import static dev.holdgate.onnxruntime.OrtFunction.MEMORY_INFO_GET_ID;
import static dev.holdgate.onnxruntime.OrtFunction.MEMORY_INFO_GET_NAME;
import static dev.holdgate.onnxruntime.OrtFunction.RELEASE_ALLOCATOR;
import static dev.holdgate.onnxruntime.OrtFunction.RELEASE_MEMORY_INFO;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtException.OrtErrorCode;
import java.util.OptionalInt;

/** A kind of memory on one device, in ONNX Runtime's words: what an {@code OrtMemoryInfo} says. */
record Location(String name, int device) {
    static final Location CPU = new Location("Cpu", 0);

    private static final String CUDA = "Cuda";
    private static final String CUDA_PINNED = "CudaPinned";
    private static final int DEVICE_TYPE_CPU = 0;

    /** Reads an {@code OrtMemoryInfo*}. All memory that the host can read is {@link #CPU}. */
    static Location of(OrtApi api, long memoryInfo) throws OrtException {
        String name = api.getString(MEMORY_INFO_GET_NAME, memoryInfo);
        // Newer runtimes count pinned memory as the GPU's.
        return api.deviceTypeOf(memoryInfo) == DEVICE_TYPE_CPU || name.equals(CUDA_PINNED)
                ? CPU
                : new Location(name, api.getInt(MEMORY_INFO_GET_ID, memoryInfo));
    }

    /**
     * Returns where a session should put its outputs: on the backend's GPU if the session runs there, and otherwise in
     * host memory, which every provider can write and every backend can read.
     */
    static Location forOutputs(OrtApi api, long session, OptionalInt backendGpu) throws OrtException {
        if (backendGpu.isEmpty()) {
            return CPU;
        }
        Location gpu = new Location(CUDA, backendGpu.getAsInt());
        return gpu.hasAllocatorIn(api, session) ? gpu : CPU;
    }

    boolean isCuda() {
        return name.equals(CUDA);
    }

    /** Returns a new {@code OrtMemoryInfo*}, which the caller releases. */
    long createMemoryInfo(OrtApi api) throws OrtException {
        return api.createMemoryInfo(name, device);
    }

    /** A session has an allocator for each device that its providers use. */
    private boolean hasAllocatorIn(OrtApi api, long session) throws OrtException {
        long memoryInfo = createMemoryInfo(api);
        long allocator;
        try {
            allocator = api.get(CREATE_ALLOCATOR, session, memoryInfo);
        } catch (OrtException e) {
            if (e.getCode() == OrtErrorCode.ORT_INVALID_ARGUMENT) {
                return false;
            }
            throw e;
        } finally {
            api.release(RELEASE_MEMORY_INFO, memoryInfo);
        }
        try {
            // Older runtimes find an allocator by the GPU's number alone, so it may be another provider's.
            return equals(of(api, api.get(ALLOCATOR_GET_INFO, allocator)));
        } finally {
            api.release(RELEASE_ALLOCATOR, allocator);
        }
    }
}
