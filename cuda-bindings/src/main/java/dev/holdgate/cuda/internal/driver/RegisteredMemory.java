package dev.holdgate.cuda.internal.driver;

import static dev.holdgate.cuda.internal.ffm.MemoryApi.cuMemHostRegister_v2;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.cuMemHostUnregister;

import java.lang.foreign.MemorySegment;

/** The host's own memory, page-locked so that a GPU can copy straight into it. */
public final class RegisteredMemory extends Resource {
    private final MemorySegment address;

    public RegisteredMemory(Context context, MemorySegment memory) {
        super(context);
        this.address = MemorySegment.ofAddress(memory.address());
        context.run("cuMemHostRegister_v2", _ -> cuMemHostRegister_v2(address, memory.byteSize(), 0));
    }

    @Override
    void release() {
        context.run("cuMemHostUnregister", _ -> cuMemHostUnregister(address));
    }
}
