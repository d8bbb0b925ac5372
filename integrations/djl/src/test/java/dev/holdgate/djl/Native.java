package dev.holdgate.djl;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Collections;
import java.util.function.ToLongFunction;

/** Calls and makes C functions whose arguments and result are integers or pointers. */
@SuppressWarnings("restricted")
final class Native {
    private Native() {}

    static long call(SymbolLookup symbols, String function, long... arguments) {
        return call(symbols.findOrThrow(function), arguments);
    }

    static long call(MemorySegment function, long... arguments) {
        try {
            return (long) Linker.nativeLinker()
                    .downcallHandle(function, words(arguments.length))
                    .asSpreader(long[].class, arguments.length)
                    .invokeExact(arguments);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static MemorySegment function(int parameters, ToLongFunction<long[]> body) {
        try {
            return Linker.nativeLinker()
                    .upcallStub(
                            MethodHandles.publicLookup()
                                    .findVirtual(
                                            ToLongFunction.class,
                                            "applyAsLong",
                                            MethodType.methodType(long.class, Object.class))
                                    .bindTo(body)
                                    .asType(MethodType.methodType(long.class, long[].class))
                                    .asCollector(long[].class, parameters),
                            words(parameters),
                            Arena.global());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    static MemorySegment at(long address, long sizeBytes) {
        return MemorySegment.ofAddress(address).reinterpret(sizeBytes);
    }

    private static FunctionDescriptor words(int parameters) {
        return FunctionDescriptor.of(
                JAVA_LONG, Collections.nCopies(parameters, JAVA_LONG).toArray(MemoryLayout[]::new));
    }
}
