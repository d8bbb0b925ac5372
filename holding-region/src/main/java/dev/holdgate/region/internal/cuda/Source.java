package dev.holdgate.region.internal.cuda;

import dev.holdgate.Custody;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.internal.driver.Context;
import dev.holdgate.cuda.internal.driver.CudaException;
import dev.holdgate.cuda.internal.driver.Mapping;
import dev.holdgate.data.Owner;

/** A range that kernels can safely read. One bad access would kill the context, and the host's model with it. */
record Source(long deviceAddress, Custody custody, boolean writable) {
    /**
     * Checks a tensor at a GPU address, and throws {@link IllegalArgumentException} if kernels cannot read it all. Under a
     * caching allocator the driver knows only the whole slab, so a tensor that strays within that passes.
     */
    static Source of(Context context, Tensor tensor) {
        Owner owner = tensor.owner();
        int named = owner == null ? context.ordinal() : owner.gpu().orElse(context.ordinal());
        if (named != context.ordinal()) {
            throw unreadable(tensor, "is on CUDA device " + named + ", and the backend is on " + context.ordinal());
        }
        long extentBytes = tensor.extentBytes();
        if (extentBytes == 0) {
            return new Source(0, Custody.DEVICE, true);
        }
        Mapping first = mappingAt(context, tensor, 0);
        Custody custody = switch (first.kind()) {
            case DEVICE -> Custody.DEVICE;
            case MANAGED, PINNED -> Custody.HOST;
            case FOREIGN ->
                throw unreadable(tensor, "is not in the primary context of CUDA device " + context.ordinal());
            case UNKNOWN -> throw unreadable(tensor, "is not CUDA memory, or has been freed");
        };
        Mapping last = first;
        boolean writable = first.writable();
        for (long checked = last.bytesToEnd(); checked < extentBytes; checked += last.bytesToEnd()) {
            last = last.continues() ? mappingAt(context, tensor, checked) : null;
            if (last == null || last.kind() != Mapping.Kind.DEVICE) {
                throw unreadable(tensor, "takes " + extentBytes + " bytes, but its allocation ends after " + checked);
            }
            writable &= last.writable();
        }
        return new Source(first.deviceAddress(), custody, writable);
    }

    /** Returns where kernels find a part of the tensor that this source was made from. */
    long addressOf(Tensor part, Tensor whole) {
        return deviceAddress + part.memory().address() - whole.memory().address();
    }

    private static Mapping mappingAt(Context context, Tensor tensor, long offset) {
        try {
            return Mapping.of(context, tensor.memory().address() + offset);
        } catch (CudaException e) {
            throw e.isBadArgument() ? unreadable(tensor, "is not mapped: " + e.getMessage()) : e;
        }
    }

    private static IllegalArgumentException unreadable(Tensor tensor, String why) {
        return new IllegalArgumentException(
                tensor + " at 0x" + Long.toHexString(tensor.memory().address()) + " " + why);
    }
}
