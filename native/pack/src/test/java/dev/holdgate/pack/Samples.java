package dev.holdgate.pack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests for a worker to run, which end in every way. Maven does not run them, because of their names. */
final class Samples {
    private Samples() {}

    /** Blocks in native code, where no interrupt reaches, as a call into a stuck driver does. */
    @SuppressWarnings("restricted")
    static void hang() throws Throwable {
        Linker linker = Linker.nativeLinker();
        linker.downcallHandle(linker.defaultLookup().findOrThrow("pause"), FunctionDescriptor.ofVoid())
                .invokeExact();
    }

    static void end(String how) throws Throwable {
        switch (how) {
            case "hangs" -> hang();
            case "crashes" -> Runtime.getRuntime().halt(134);
            case "skips" -> abort("something is missing");
            default -> assertThat(how).isEqualTo("passes");
        }
    }

    static class Endings {
        @ParameterizedTest(name = "{index}")
        @ValueSource(strings = {"passes", "fails", "hangs", "crashes", "skips", "passes"})
        void ends(String how) throws Throwable {
            end(how);
        }
    }

    static class Dynamic {
        @TestFactory
        Stream<DynamicTest> made() {
            return Stream.of("crashes", "passes").map(how -> dynamicTest(how, () -> end(how)));
        }
    }

    static class CrashInSetUp {
        @BeforeAll
        static void setUp() throws Throwable {
            end("crashes");
        }

        @Test
        void isNeverReached() throws Throwable {
            end("passes");
        }
    }

    static class Passing {
        @Test
        void a() throws Throwable {
            end("passes");
        }

        @Test
        void b() throws Throwable {
            end("passes");
        }
    }
}
