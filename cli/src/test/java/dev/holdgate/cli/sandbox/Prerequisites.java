package dev.holdgate.cli.sandbox;

import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Path;

/** What the sandbox's tests need of the machine. */
final class Prerequisites {
    static final Path SCRIPT = Path.of(System.getProperty("holdgate.root"), "cli/src/test/python/stand_in.py");

    private Prerequisites() {}

    /** Returns a program. If it is missing the test is skipped, or in CI fails. */
    static Path program(String name) {
        return Program.find(name, System.getenv("PATH")).orElseGet(() -> {
            if (System.getenv("CI") != null) {
                throw new AssertionError(name + " is not installed");
            }
            return abort(name + " is not installed");
        });
    }

    static void require() {
        program("bwrap");
        program(StandIn.PYTHON);
    }
}
