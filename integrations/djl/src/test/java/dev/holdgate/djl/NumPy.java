package dev.holdgate.djl;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testing.Outside;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongUnaryOperator;

/** Evaluates NumPy expressions in a Python inside this process. They may use {@code cube}, of F32[2, 3, 4]. */
@SuppressWarnings("restricted")
final class NumPy {
    private static final int RTLD_NOW_AND_GLOBAL = 0x102;
    private static final int PY_EVAL_INPUT = 258;

    private static SymbolLookup python;
    private static long globals;

    private NumPy() {}

    /** Returns the address of a {@code DLManagedTensorVersioned}, which the caller now owns. */
    static long export(String expression) {
        return evaluate("(" + expression + ").__dlpack__(max_version=(1, 0))", capsule -> {
            long struct = call("PyCapsule_GetPointer", capsule, text("dltensor_versioned"));
            call("PyCapsule_SetName", capsule, text("used_dltensor_versioned"));
            return struct;
        });
    }

    static byte[] bytesOf(String expression) {
        long sizeBytes = evaluate("(" + expression + ").nbytes", number -> call("PyLong_AsLong", number));
        long address = evaluate("(kept := (" + expression + ").tobytes())", bytes -> call("PyBytes_AsString", bytes));
        return Native.at(address, sizeBytes).toArray(JAVA_BYTE);
    }

    private static synchronized long evaluate(String expression, LongUnaryOperator read) {
        if (python == null) {
            start();
        }
        long lock = call("PyGILState_Ensure");
        try {
            long object = call("PyRun_String", text(expression), PY_EVAL_INPUT, globals, globals);
            if (object == 0) {
                call("PyErr_Print");
                throw new AssertionError("Python could not evaluate " + expression);
            }
            long result = read.applyAsLong(object);
            call("Py_DecRef", object);
            return result;
        } finally {
            call("PyGILState_Release", lock);
        }
    }

    private static void start() {
        Path home = home();
        Path library = home.resolve("lib/libpython3.12.so");
        if (!Files.exists(library)) {
            Outside.missing(library.toString());
        }
        // NumPy's modules expect Python's symbols to be global, and Java loads a library with local ones.
        SymbolLookup libc = Linker.nativeLinker().defaultLookup();
        assertThat(Native.call(libc, "dlopen", text(library.toString()), RTLD_NOW_AND_GLOBAL))
                .isNotZero();
        python = SymbolLookup.libraryLookup(library, Arena.global());
        call("Py_SetPythonHome", call("Py_DecodeLocale", text(home.toString()), 0));
        call("Py_InitializeEx", 0);
        long status = call(
                "PyRun_SimpleString", text("from numpy import *; cube = arange(24, dtype=float32).reshape(2, 3, 4)"));
        globals = call("PyModule_GetDict", call("PyImport_AddModule", text("__main__")));
        call("PyEval_SaveThread");
        assertThat((int) status).as("the status of importing NumPy").isZero();
    }

    private static Path home() {
        try {
            return Python.interpreter().toRealPath().getParent().getParent();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long call(String function, long... arguments) {
        return Native.call(python, function, arguments);
    }

    private static long text(String text) {
        return Arena.global().allocateFrom(text).address();
    }
}
