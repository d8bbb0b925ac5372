package dev.holdgate.onnxruntime;

import static dev.holdgate.onnxruntime.OrtFunction.CREATE_MEMORY_INFO;
import static dev.holdgate.onnxruntime.OrtFunction.GET_ERROR_CODE;
import static dev.holdgate.onnxruntime.OrtFunction.GET_ERROR_MESSAGE;
import static dev.holdgate.onnxruntime.OrtFunction.MEMORY_INFO_GET_DEVICE_TYPE;
import static dev.holdgate.onnxruntime.OrtFunction.RELEASE_STATUS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import ai.onnxruntime.OrtException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Calls ONNX Runtime's C API, and turns each status into an {@link OrtException}. A pointer or a {@code size_t} is a
 * {@code long}. Any thread may call.
 */
@SuppressWarnings("restricted")
final class OrtApi {
    private static final int DEVICE_ALLOCATOR = 0;
    private static final int DEFAULT_MEMORY = 0;

    /** From 1.17 to 1.22 an {@code OrtMemoryInfo} points at the name that it was given, so these few are never freed. */
    private static final Map<String, MemorySegment> MEMORY_NAMES = new ConcurrentHashMap<>();

    private static final MethodHandle VOID_1 = link(FunctionDescriptor.ofVoid(JAVA_LONG));
    private static final MethodHandle VOID_2 = link(FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG));
    private static final MethodHandle INT_1 = link(FunctionDescriptor.of(JAVA_INT, JAVA_LONG));
    private static final MethodHandle POINTER_1 = link(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
    private static final MethodHandle POINTER_2 = link(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG));
    private static final MethodHandle POINTER_3 =
            link(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
    private static final MethodHandle POINTER_4 =
            link(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
    private static final MethodHandle NEW_MEMORY_INFO =
            link(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));

    private final MemorySegment table;

    /** @param address that of a {@code struct OrtApi} */
    OrtApi(long address) {
        table = MemorySegment.ofAddress(address).reinterpret(Long.MAX_VALUE);
    }

    /** Calls a function that returns a status. */
    void call(OrtFunction function, long... words) throws OrtException {
        MemorySegment target = addressOf(function);
        check(invoke(() -> switch (words.length) {
            case 1 -> (long) POINTER_1.invokeExact(target, words[0]);
            case 2 -> (long) POINTER_2.invokeExact(target, words[0], words[1]);
            case 3 -> (long) POINTER_3.invokeExact(target, words[0], words[1], words[2]);
            case 4 -> (long) POINTER_4.invokeExact(target, words[0], words[1], words[2], words[3]);
            default -> throw new IllegalArgumentException(function + " cannot take " + words.length + " arguments");
        }));
    }

    /** Calls a function that writes a pointer or a size through one more argument, and returns that. */
    long get(OrtFunction function, long... words) throws OrtException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(JAVA_LONG);
            long[] all = Arrays.copyOf(words, words.length + 1);
            all[words.length] = out.address();
            call(function, all);
            return out.get(JAVA_LONG, 0);
        }
    }

    /** Does as {@link #get} for an {@code int} or an enum. */
    int getInt(OrtFunction function, long object) throws OrtException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(JAVA_INT);
            call(function, object, out.address());
            return out.get(JAVA_INT, 0);
        }
    }

    /** Does as {@link #get} for a string that the object owns. */
    String getString(OrtFunction function, long object) throws OrtException {
        return stringAt(get(function, object));
    }

    /** Returns a new {@code OrtMemoryInfo*}, which the caller releases. */
    long createMemoryInfo(String name, int device) throws OrtException {
        MemorySegment target = addressOf(CREATE_MEMORY_INFO);
        long text =
                MEMORY_NAMES.computeIfAbsent(name, Arena.global()::allocateFrom).address();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(JAVA_LONG);
            check(invoke(() -> (long) NEW_MEMORY_INFO.invokeExact(
                    target, text, DEVICE_ALLOCATOR, device, DEFAULT_MEMORY, out.address())));
            return out.get(JAVA_LONG, 0);
        }
    }

    /** Returns the {@code OrtMemoryInfoDeviceType}. */
    int deviceTypeOf(long memoryInfo) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(JAVA_INT);
            return (int) invoke(() -> {
                VOID_2.invokeExact(addressOf(MEMORY_INFO_GET_DEVICE_TYPE), memoryInfo, out.address());
                return out.get(JAVA_INT, 0);
            });
        }
    }

    /** Calls one of the functions that free an object. */
    void release(OrtFunction function, long object) {
        var _ = invoke(() -> {
            VOID_1.invokeExact(addressOf(function), object);
            return 0;
        });
    }

    /** Copies an array of pointers. */
    static long[] pointersAt(long address, long count) {
        return MemorySegment.ofAddress(address).reinterpret(count * Long.BYTES).toArray(JAVA_LONG);
    }

    private void check(long status) throws OrtException {
        if (status == 0) {
            return;
        }
        try {
            throw new OrtException(
                    (int) invoke(() -> (int) INT_1.invokeExact(addressOf(GET_ERROR_CODE), status)),
                    stringAt(invoke(() -> (long) POINTER_1.invokeExact(addressOf(GET_ERROR_MESSAGE), status))));
        } finally {
            release(RELEASE_STATUS, status);
        }
    }

    private MemorySegment addressOf(OrtFunction function) {
        return MemorySegment.ofAddress(table.getAtIndex(JAVA_LONG, function.index));
    }

    private static String stringAt(long address) {
        return MemorySegment.ofAddress(address).reinterpret(Long.MAX_VALUE).getString(0);
    }

    private static MethodHandle link(FunctionDescriptor descriptor) {
        return Linker.nativeLinker().downcallHandle(descriptor);
    }

    private static long invoke(Downcall downcall) {
        try {
            return downcall.invoke();
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException("ONNX Runtime could not be called", e);
        }
    }

    private interface Downcall {
        long invoke() throws Throwable;
    }
}
