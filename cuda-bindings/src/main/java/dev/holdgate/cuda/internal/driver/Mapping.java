package dev.holdgate.cuda.internal.driver;

import static dev.holdgate.cuda.internal.driver.CudaException.check;
import static dev.holdgate.cuda.internal.ffm.Library.C_INT;
import static dev.holdgate.cuda.internal.ffm.Library.C_LONG;
import static dev.holdgate.cuda.internal.ffm.Library.C_LONG_LONG;
import static dev.holdgate.cuda.internal.ffm.Library.C_POINTER;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.CU_MEMORYTYPE_DEVICE;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.CU_MEMORYTYPE_HOST;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.CU_MEM_ACCESS_FLAGS_PROT_READ;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.CU_MEM_LOCATION_TYPE_DEVICE;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.CU_POINTER_ATTRIBUTE_CONTEXT;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.CU_POINTER_ATTRIBUTE_DEVICE_POINTER;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.CU_POINTER_ATTRIBUTE_IS_MANAGED;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.CU_POINTER_ATTRIBUTE_RANGE_SIZE;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.CU_POINTER_ATTRIBUTE_RANGE_START_ADDR;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.cuMemGetAccess;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.cuMemGetAddressRange_v2;
import static dev.holdgate.cuda.internal.ffm.MemoryApi.cuPointerGetAttributes;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * What lies at an address, as a context sees it.
 *
 * @param deviceAddress where its kernels find it
 * @param bytesToEnd from there to the end of the allocation, or of one chunk of virtual memory; 0 if its kernels
 *     cannot reach it
 * @param continues whether the same range of virtual memory goes on past that end, mapped or not
 * @param writable false for virtual memory that this device may only read
 */
public record Mapping(Kind kind, long deviceAddress, long bytesToEnd, boolean continues, boolean writable) {
    public enum Kind {
        DEVICE,
        MANAGED,
        PINNED,
        /** GPU memory of another device or context, or virtual memory that this device has no access to. */
        FOREIGN,
        /** Nothing that the driver knows. */
        UNKNOWN
    }

    public static Mapping of(Context context, long address) {
        return context.call(arena -> describe(context, address, arena));
    }

    // The driver answers for any address at all, so the values tell, and the status does not.
    private static Mapping describe(Context context, long address, Arena arena) {
        int[] attributes = {
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE(),
            CU_POINTER_ATTRIBUTE_IS_MANAGED(),
            CU_POINTER_ATTRIBUTE_CONTEXT(),
            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL(),
            CU_POINTER_ATTRIBUTE_DEVICE_POINTER(),
            CU_POINTER_ATTRIBUTE_RANGE_START_ADDR(),
            CU_POINTER_ATTRIBUTE_RANGE_SIZE(),
            CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE()
        };
        MemorySegment values = arena.allocate(C_LONG, attributes.length);
        MemorySegment targets = arena.allocate(C_POINTER, attributes.length);
        for (int i = 0; i < attributes.length; i++) {
            targets.setAtIndex(C_POINTER, i, values.asSlice(i * C_LONG.byteSize()));
        }
        check(
                "cuPointerGetAttributes",
                cuPointerGetAttributes(attributes.length, arena.allocateFrom(C_INT, attributes), targets, address));
        // Narrower values land in the low bytes of their zeroed words.
        int type = (int) values.getAtIndex(C_LONG, 0);
        boolean managed = values.getAtIndex(C_LONG, 1) != 0;
        // Stream-ordered and virtual allocations belong to a device, and to no context.
        boolean foreign = context.isAnother(values.getAtIndex(C_POINTER, 2))
                || (int) values.getAtIndex(C_LONG, 3) != context.ordinal();
        long deviceAddress = values.getAtIndex(C_LONG, 4);

        if (type != CU_MEMORYTYPE_DEVICE() && type != CU_MEMORYTYPE_HOST()) {
            return new Mapping(Kind.UNKNOWN, 0, 0, false, false);
        }
        Kind kind = managed ? Kind.MANAGED : type == CU_MEMORYTYPE_HOST() ? Kind.PINNED : Kind.DEVICE;
        boolean virtual = kind == Kind.DEVICE && values.getAtIndex(C_LONG, 2) == 0 && values.getAtIndex(C_LONG, 7) == 0;
        boolean reachable = deviceAddress != 0 && !(kind == Kind.DEVICE && foreign);
        long access = !reachable ? 0 : virtual ? access(context, address, arena) : CU_MEM_ACCESS_FLAGS_PROT_READWRITE();
        if ((access & CU_MEM_ACCESS_FLAGS_PROT_READ()) == 0) {
            return new Mapping(Kind.FOREIGN, 0, 0, false, false);
        }
        MemorySegment base = arena.allocate(C_LONG_LONG);
        MemorySegment size = arena.allocate(C_LONG);
        check("cuMemGetAddressRange_v2", cuMemGetAddressRange_v2(base, size, deviceAddress));
        long end = base.get(C_LONG_LONG, 0) + size.get(C_LONG, 0);
        long rangeEnd = values.getAtIndex(C_LONG, 5) + values.getAtIndex(C_LONG, 6);
        return new Mapping(
                kind,
                deviceAddress,
                end - deviceAddress,
                kind == Kind.DEVICE && end < rangeEnd,
                access == CU_MEM_ACCESS_FLAGS_PROT_READWRITE());
    }

    private static long access(Context context, long address, Arena arena) {
        MemorySegment flags = arena.allocate(C_LONG_LONG);
        MemorySegment location = arena.allocateFrom(C_INT, CU_MEM_LOCATION_TYPE_DEVICE(), context.ordinal());
        check("cuMemGetAccess", cuMemGetAccess(flags, location, address));
        return flags.get(C_LONG_LONG, 0);
    }
}
