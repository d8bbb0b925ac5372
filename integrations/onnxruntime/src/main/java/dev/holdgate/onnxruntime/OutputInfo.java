package dev.holdgate.onnxruntime;

import static dev.holdgate.onnxruntime.OrtFunction.GET_DIMENSIONS;
import static dev.holdgate.onnxruntime.OrtFunction.GET_DIMENSIONS_COUNT;
import static dev.holdgate.onnxruntime.OrtFunction.GET_TENSOR_ELEMENT_TYPE;
import static dev.holdgate.onnxruntime.OrtFunction.GET_TENSOR_MEMORY_INFO;
import static dev.holdgate.onnxruntime.OrtFunction.GET_TENSOR_MUTABLE_DATA;
import static dev.holdgate.onnxruntime.OrtFunction.GET_TENSOR_TYPE_AND_SHAPE;
import static dev.holdgate.onnxruntime.OrtFunction.IS_TENSOR;
import static dev.holdgate.onnxruntime.OrtFunction.RELEASE_TENSOR_TYPE_AND_SHAPE_INFO;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import ai.onnxruntime.OrtException;
import dev.holdgate.DType;
import dev.holdgate.Producer;
import dev.holdgate.region.ManagedTensor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** What a finished {@code OrtValue} says of itself. The model's declaration plays no part. */
final class OutputInfo {
    private final Location location;
    private final long address;
    private final DType dtype;
    private final long[] shape;

    private OutputInfo(Location location, long address, DType dtype, long[] shape) {
        this.location = location;
        this.address = address;
        this.dtype = dtype;
        this.shape = shape;
    }

    /** @throws IllegalArgumentException unless it is a dense tensor of numbers, in host or CUDA memory */
    static OutputInfo read(OrtApi api, String name, long value) throws OrtException {
        if (api.getInt(IS_TENSOR, value) == 0) {
            throw refused(name, "is not a dense tensor");
        }
        long info = api.get(GET_TENSOR_TYPE_AND_SHAPE, value);
        try (Arena arena = Arena.ofConfined()) {
            DType dtype = dtypeOf(name, api.getInt(GET_TENSOR_ELEMENT_TYPE, info));
            long rank = api.get(GET_DIMENSIONS_COUNT, info);
            MemorySegment shape = arena.allocate(JAVA_LONG, rank);
            api.call(GET_DIMENSIONS, info, shape.address(), rank);
            Location location = Location.of(api, api.get(GET_TENSOR_MEMORY_INFO, value));
            if (!location.equals(Location.CPU) && !location.isCuda()) {
                throw refused(name, "is in " + location.name() + " memory");
            }
            return new OutputInfo(location, api.get(GET_TENSOR_MUTABLE_DATA, value), dtype, shape.toArray(JAVA_LONG));
        } finally {
            api.release(RELEASE_TENSOR_TYPE_AND_SHAPE_INFO, info);
        }
    }

    ManagedTensor lend(Runnable deleter) {
        long[] strides = new long[shape.length];
        for (int i = shape.length - 1; i >= 0; i--) {
            strides[i] = i == shape.length - 1 ? 1 : strides[i + 1] * shape[i + 1];
        }
        return location.isCuda()
                ? ManagedTensor.onCuda(location.device(), address, dtype, shape, strides, Producer.FINISHED, deleter)
                : ManagedTensor.onCpu(address, dtype, shape, strides, deleter);
    }

    static IllegalArgumentException refused(String name, String why) {
        return new IllegalArgumentException("the output '" + name + "' " + why + ", and cannot be held");
    }

    /** @param type an {@code ONNXTensorElementDataType} */
    private static DType dtypeOf(String name, int type) {
        return switch (type) {
            case 1 -> DType.F32;
            case 2 -> DType.U8;
            case 3 -> DType.I8;
            case 4 -> DType.U16;
            case 5 -> DType.I16;
            case 6 -> DType.I32;
            case 7 -> DType.I64;
            case 9 -> DType.BOOL;
            case 10 -> DType.F16;
            case 11 -> DType.F64;
            case 12 -> DType.U32;
            case 13 -> DType.U64;
            case 16 -> DType.BF16;
            default -> throw refused(name, "has ONNX's type " + type);
        };
    }
}
