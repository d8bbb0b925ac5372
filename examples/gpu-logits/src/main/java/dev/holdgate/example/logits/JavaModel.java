package dev.holdgate.example.logits;

import dev.holdgate.DType;
import dev.holdgate.Producer;
import dev.holdgate.Tensor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Writes logits to native memory, which the emulated backend takes for a GPU's. */
final class JavaModel implements Model {
    private final Arena arena = Arena.ofShared();
    private final MemorySegment tokens = arena.allocate(ValueLayout.JAVA_INT, REQUESTS);

    @Override
    public Tensor forward() {
        long address =
                arena.allocateFrom(ValueLayout.JAVA_FLOAT, Model.logits()).address();
        return Tensor.onDevice(address, DType.F32, REQUESTS, VOCABULARY).after(Producer.FINISHED);
    }

    @Override
    public Tensor nextTokens() {
        return Tensor.onDevice(tokens.address(), DType.I32, REQUESTS).after(Producer.FINISHED);
    }

    @Override
    public void close() {
        arena.close();
    }
}
