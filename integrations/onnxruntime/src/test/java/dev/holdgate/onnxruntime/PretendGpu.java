package dev.holdgate.onnxruntime;

import static dev.holdgate.onnxruntime.OrtFunction.ALLOCATOR_GET_INFO;
import static dev.holdgate.onnxruntime.OrtFunction.BIND_OUTPUT_TO_DEVICE;
import static dev.holdgate.onnxruntime.OrtFunction.CREATE_ALLOCATOR;
import static dev.holdgate.onnxruntime.OrtFunction.GET_TENSOR_MEMORY_INFO;
import static dev.holdgate.onnxruntime.OrtFunction.GET_TENSOR_MUTABLE_DATA;
import static dev.holdgate.onnxruntime.OrtFunction.MEMORY_INFO_GET_ID;
import static dev.holdgate.onnxruntime.OrtFunction.SYNCHRONIZE_BOUND_OUTPUTS;
import static dev.holdgate.onnxruntime.WatchedApi.answer;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import ai.onnxruntime.OrtException;
import dev.holdgate.testing.Framework;

/**
 * Makes a session on the CPU answer as one on a GPU does, and moves an output that is bound there into the driver's
 * memory. It shows what Holdgate does with those answers, and not that the CUDA provider gives them.
 */
final class PretendGpu {
    private Location bound = Location.CPU;
    private boolean finished;

    PretendGpu(WatchedApi runtime, Location location, long outputBytes) throws OrtException {
        OrtApi api = runtime.api();
        long gpu = location.createMemoryInfo(api);
        long cpu = Location.CPU.createMemoryInfo(api);
        runtime.replace(CREATE_ALLOCATOR, (session, wanted, out, _) -> {
            boolean mine = api.getInt(MEMORY_INFO_GET_ID, wanted) == location.device();
            return runtime.real(CREATE_ALLOCATOR, session, mine ? cpu : wanted, out, 0);
        });
        runtime.replace(ALLOCATOR_GET_INFO, (_, out, _, _) -> answer(out, gpu));
        runtime.replace(BIND_OUTPUT_TO_DEVICE, (binding, name, wanted, _) -> {
            bound = Location.of(api, wanted);
            finished = false;
            return runtime.real(BIND_OUTPUT_TO_DEVICE, binding, name, cpu, 0);
        });
        runtime.replace(SYNCHRONIZE_BOUND_OUTPUTS, (_, _, _, _) -> {
            finished = true;
            return 0;
        });
        runtime.replace(GET_TENSOR_MEMORY_INFO, (_, out, _, _) -> answer(out, bound.isCuda() ? gpu : cpu));
        runtime.replace(GET_TENSOR_MUTABLE_DATA, (value, out, _, _) -> {
            long status = runtime.real(GET_TENSOR_MUTABLE_DATA, value, out, 0, 0);
            if (!bound.isCuda()) {
                return status;
            }
            byte[] bytes = WatchedApi.at(WatchedApi.read(out), outputBytes).toArray(JAVA_BYTE);
            return answer(out, Framework.upload(finished ? bytes : new byte[bytes.length]));
        });
    }

    /** Returns where the last output was asked for. */
    Location bound() {
        return bound;
    }
}
