package dev.holdgate.djl;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toUnmodifiableMap;

import ai.djl.ndarray.NDArray;
import ai.djl.pytorch.engine.PtNDArray;
import ai.djl.pytorch.jni.LibUtils;
import dev.holdgate.DType;
import dev.holdgate.Producer;
import dev.holdgate.region.ManagedTensor;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Borrows tensors from libtorch. Every fact about one is libtorch's own, and none is a field that DJL has cached. */
final class Libtorch {
    /** With this, DJL runs each model on a stream from PyTorch's pool, and neither names it nor waits for it. */
    static final String POOLED_STREAMS = "ai.djl.pytorch.enable_cuda_stream";

    /** DJL's handle of an array of strings, which libtorch never sees. */
    private static final long NO_TENSOR = -1;

    private static final Map<String, DType> TYPE_NAMES = Map.ofEntries(
            entry("bool", DType.BOOL),
            entry("uint8", DType.U8),
            entry("uint16", DType.U16),
            entry("uint32", DType.U32),
            entry("uint64", DType.U64),
            entry("int8", DType.I8),
            entry("int16", DType.I16),
            entry("int32", DType.I32),
            entry("int64", DType.I64),
            entry("float16", DType.F16),
            entry("bfloat16", DType.BF16),
            entry("float32", DType.F32),
            entry("float64", DType.F64),
            entry("float8_e4m3fn", DType.F8_E4M3),
            entry("float8_e4m3fnuz", DType.F8_E4M3FNUZ),
            entry("float8_e5m2", DType.F8_E5M2),
            entry("float8_e5m2fnuz", DType.F8_E5M2FNUZ),
            entry("complex64", DType.C64));

    /** DJL loads one libtorch for the life of the process. */
    private static volatile @Nullable Libtorch loaded;

    private final Shim shim;
    private final Map<Integer, DType> types;
    private final int cpu;
    private final int cuda;

    Libtorch(Shim shim) {
        this.shim = shim;
        this.types = TYPE_NAMES.entrySet().stream()
                .collect(toUnmodifiableMap(type -> shim.constant("dtype_" + type.getKey()), Map.Entry::getValue));
        this.cpu = shim.constant("device_type_cpu");
        this.cuda = shim.constant("device_type_cuda");
    }

    /** Returns the libtorch that an array lives in. */
    static Libtorch of(NDArray array) {
        var _ = handleOf(array);
        Libtorch libtorch = loaded;
        if (libtorch == null) {
            libtorch = new Libtorch(new Shim(Shim.symbolsIn(Path.of(LibUtils.getLibtorchPath()))));
            loaded = libtorch;
        }
        return libtorch;
    }

    private static long handleOf(NDArray array) {
        if (!(requireNonNull(array, "array") instanceof PtNDArray tensor)) {
            throw refusal("it is a " + array.getClass().getName() + ", and only the PyTorch engine is supported");
        }
        if (tensor.isReleased()) {
            throw refusal("it is closed, or its NDManager is");
        }
        long handle = tensor.getHandle();
        if (handle == NO_TENSOR) {
            throw refusal("its elements are strings");
        }
        return handle;
    }

    /** Returns the array's tensor, with a reference of its own to the storage. */
    ManagedTensor borrow(NDArray array) {
        long tensor = handleOf(array);
        int deviceType = shim.intOf(tensor, "device_type");
        if (deviceType != cpu && deviceType != cuda) {
            throw refusal("it is on PyTorch's device type " + deviceType + ", which is neither the CPU nor CUDA");
        }
        Layout layout = layoutOf(tensor);
        long address = shim.longOf(tensor, "data_ptr");
        requireResolved(tensor, address, "aten::resolve_conj", "conjugated");
        requireResolved(tensor, address, "aten::resolve_neg", "negated");
        if (deviceType == cpu) {
            return ManagedTensor.onCpu(address, layout.dtype, layout.shape, layout.strides, keep(array, layout));
        }
        int device = shim.intOf(tensor, "device_index");
        Producer producer = producerOn(device);
        return ManagedTensor.onCuda(
                device, address, layout.dtype, layout.shape, layout.strides, producer, keep(array, layout));
    }

    private Layout layoutOf(long tensor) {
        int type = shim.intOf(tensor, "dtype");
        DType dtype = types.get(type);
        if (dtype == null) {
            throw refusal("PyTorch's scalar type " + type + " is quantised or has no DType: dequantise or cast it");
        }
        Layout layout;
        long storedElements;
        try {
            storedElements =
                    shim.longOf(tensor, "storage_size") / dtype.sizeBytes() - shim.longOf(tensor, "storage_offset");
            layout = new Layout(dtype, shim.arrayOf(tensor, "sizes"), shim.arrayOf(tensor, "strides"));
        } catch (Shim.Failure failure) {
            IllegalArgumentException refusal = refusal("it is sparse, nested or in MKL-DNN's layout: make it dense");
            refusal.initCause(failure);
            throw refusal;
        }
        if (!layout.fitsIn(storedElements)) {
            throw refusal("it reaches past its storage, which has been shrunk or freed");
        }
        return layout;
    }

    /**
     * PyTorch conjugates and negates a view by a flag, so its memory does not hold its values. The shim cannot read the
     * flags, but resolving one moves the data only if it is set.
     */
    private void requireResolved(long tensor, long address, String operator, String kind) {
        long resolved = shim.apply(operator, tensor);
        try {
            if (shim.longOf(resolved, "data_ptr") != address) {
                throw refusal("it is a " + kind + " view, whose memory does not hold its values: duplicate it");
            }
        } finally {
            shim.delete(resolved);
        }
    }

    private Producer producerOn(int device) {
        if (Boolean.getBoolean(POOLED_STREAMS)) {
            throw new IllegalStateException(
                    "with " + POOLED_STREAMS + ", DJL runs a model on a CUDA stream that it does not name: unset it");
        }
        long stream = shim.currentStream(device);
        // The default stream is the same on every carrier. Any other belongs to the carrier of this moment.
        if (stream != 0 && Thread.currentThread().isVirtual()) {
            throw new IllegalStateException("PyTorch's current CUDA stream is not the default one, and does not follow"
                    + " a virtual thread: run the model and hold its output on a platform thread");
        }
        return new Producer.Stream(stream);
    }

    /**
     * Takes a reference to the storage, and returns what drops it. It is a view and not a second handle, since {@code
     * NDArray.set} gives every handle of a tensor another storage.
     */
    private Runnable keep(NDArray array, Layout layout) {
        long view = shim.newView(handleOf(array), layout.shape, layout.strides);
        return () -> {
            try {
                shim.delete(view);
            } finally {
                // An array that was made from Java data owns the direct buffer that its storage points into.
                Reference.reachabilityFence(array);
            }
        };
    }

    private static IllegalArgumentException refusal(String cause) {
        return new IllegalArgumentException("the NDArray cannot be held: " + cause);
    }

    @SuppressWarnings("ArrayRecordComponent") // It is never compared or shared.
    private record Layout(DType dtype, long[] shape, long[] strides) {
        boolean fitsIn(long elements) {
            if (dtype.sizeBytes(shape) == 0) {
                return true;
            }
            long last = 0;
            for (int i = 0; i < shape.length; i++) {
                last = Math.addExact(last, Math.multiplyExact(shape[i] - 1, strides[i]));
            }
            return last < elements;
        }
    }
}
