package dev.holdgate.example.logits;

import dev.holdgate.DType;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.JCudaHandles;
import java.nio.ByteOrder;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;

/** Writes logits to GPU 0 through JCuda. One platform thread makes, uses and closes it. */
final class JCudaModel implements Model {
    private static final long SIZE_BYTES = DType.F32.sizeBytes(REQUESTS, VOCABULARY);

    private final CUdevice device = new CUdevice();
    private final CUcontext context = new CUcontext();
    private final CUstream stream = new CUstream();
    private final CUdeviceptr output = new CUdeviceptr();
    private final CUdeviceptr tokens = new CUdeviceptr();
    private final Pointer pinned = new Pointer();

    JCudaModel() {
        JCudaDriver.setExceptionsEnabled(true);
        JCudaDriver.cuInit(0);
        JCudaDriver.cuDeviceGet(device, 0);
        // Holdgate reads memory of the primary context, and not of one from cuCtxCreate.
        JCudaDriver.cuDevicePrimaryCtxRetain(context, device);
        JCudaDriver.cuCtxPushCurrent(context);
        JCudaDriver.cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING);
        JCudaDriver.cuMemAlloc(output, SIZE_BYTES);
        JCudaDriver.cuMemAlloc(tokens, DType.I32.sizeBytes(REQUESTS));
        JCudaDriver.cuMemHostAlloc(pinned, SIZE_BYTES, JCudaDriver.CU_MEMHOSTALLOC_DEVICEMAP);
        pinned.getByteBuffer(0, SIZE_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .asFloatBuffer()
                .put(Model.logits());
    }

    @Override
    public Tensor forward() {
        // A real model launches its kernels on the stream here.
        JCudaDriver.cuMemcpyHtoDAsync(output, pinned, SIZE_BYTES, stream);
        return Tensor.onDevice(JCudaHandles.address(output), DType.F32, REQUESTS, VOCABULARY)
                .after(JCudaHandles.handle(stream));
    }

    @Override
    public Tensor nextTokens() {
        return Tensor.onDevice(JCudaHandles.address(tokens), DType.I32, REQUESTS)
                .after(JCudaHandles.handle(stream));
    }

    @Override
    public void close() {
        JCudaDriver.cuStreamSynchronize(stream);
        JCudaDriver.cuMemFreeHost(pinned);
        JCudaDriver.cuMemFree(output);
        JCudaDriver.cuMemFree(tokens);
        JCudaDriver.cuStreamDestroy(stream);
        JCudaDriver.cuCtxPopCurrent(context);
        JCudaDriver.cuDevicePrimaryCtxRelease(device);
    }
}
