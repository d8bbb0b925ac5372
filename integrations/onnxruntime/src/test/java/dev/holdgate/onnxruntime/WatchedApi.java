package dev.holdgate.onnxruntime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.holdgate.Egress;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A copy of the real runtime's table of functions, in which a test can replace some. It tracks each output value. */
@SuppressWarnings("restricted")
final class WatchedApi {
    private static final int CREATE_STATUS = 0;
    private static final int ORT_FAIL = 1;
    private static final int FUNCTIONS = 226;

    /** Words that a function does not take, and a result that it does not give, are ignored. */
    private static final FunctionDescriptor WORDS =
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

    private static final MethodHandle DOWNCALL = Linker.nativeLinker().downcallHandle(WORDS);

    final List<Long> given = new CopyOnWriteArrayList<>();
    final List<Long> released = new CopyOnWriteArrayList<>();

    private final Arena arena = Arena.ofAuto();
    private final MemorySegment original = at(new JavaHandles().api(), FUNCTIONS * Long.BYTES);
    private final MemorySegment table = arena.allocate(JAVA_LONG, FUNCTIONS).copyFrom(original);
    private final List<MemorySegment> stubs = new ArrayList<>();

    interface Function {
        long call(long a, long b, long c, long d) throws Exception;
    }

    WatchedApi() {
        replace(OrtFunction.GET_BOUND_OUTPUT_VALUES, (binding, allocator, array, count) -> {
            long status = real(OrtFunction.GET_BOUND_OUTPUT_VALUES, binding, allocator, array, count);
            for (long value : OrtApi.pointersAt(read(array), read(count))) {
                given.add(value);
            }
            return status;
        });
        replace(OrtFunction.RELEASE_VALUE, (value, _, _, _) -> {
            released.add(value);
            return real(OrtFunction.RELEASE_VALUE, value, 0, 0, 0);
        });
    }

    GovernedSession govern(Egress egress, OrtSession session) throws OrtException {
        return new GovernedSession(egress, session, _ -> api());
    }

    OrtApi api() {
        return new OrtApi(table.address());
    }

    void replace(OrtFunction function, Function replacement) {
        try {
            MethodHandle call = MethodHandles.lookup()
                    .bind(this, "upcall", WORDS.toMethodType().insertParameterTypes(0, Function.class))
                    .bindTo(replacement);
            stubs.add(Linker.nativeLinker().upcallStub(call, WORDS, arena));
            table.setAtIndex(JAVA_LONG, function.index, stubs.getLast().address());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** An exception that reached native code would end the JVM. */
    long upcall(Function replacement, long a, long b, long c, long d) {
        try {
            return replacement.call(a, b, c, d);
        } catch (Exception | AssertionError e) {
            return failure(e.toString());
        }
    }

    long real(OrtFunction function, long a, long b, long c, long d) {
        return real(function.index, a, b, c, d);
    }

    /** Returns a new status, for a replacement that fails. */
    long failure(String message) {
        return real(CREATE_STATUS, ORT_FAIL, arena.allocateFrom(message).address(), 0, 0);
    }

    private long real(int index, long a, long b, long c, long d) {
        try {
            return (long)
                    DOWNCALL.invokeExact(MemorySegment.ofAddress(original.getAtIndex(JAVA_LONG, index)), a, b, c, d);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static long read(long pointer) {
        return at(pointer, Long.BYTES).get(JAVA_LONG, 0);
    }

    /** Writes a function's result, and returns the status of success. */
    static long answer(long pointer, long word) {
        at(pointer, Long.BYTES).set(JAVA_LONG, 0, word);
        return 0;
    }

    static MemorySegment at(long address, long sizeBytes) {
        return MemorySegment.ofAddress(address).reinterpret(sizeBytes);
    }
}
