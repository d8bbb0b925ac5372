package dev.holdgate.djl;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.testing.Outside;
import java.nio.file.Files;
import java.nio.file.Path;

/** The Python that {@code .ci/python} installs. */
final class Python {
    static final Path CACHE = Path.of(
            requireNonNullElse(System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache"),
            "holdgate-ci");

    private Python() {}

    /** Returns the interpreter. If it is missing the test is skipped, or in CI fails. */
    static Path interpreter() {
        String named = System.getenv("HOLDGATE_PYTHON");
        Path python = named == null ? CACHE.resolve("python/bin/python") : Path.of(named);
        return Files.isExecutable(python) ? python : Outside.missing(python + " (run .ci/python)");
    }
}
