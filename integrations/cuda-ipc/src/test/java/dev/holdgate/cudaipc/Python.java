package dev.holdgate.cudaipc;

import dev.holdgate.testing.Outside;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The Python that has PyTorch and transformers. */
final class Python {
    static final Path PROJECT = Path.of(System.getProperty("holdgate.root"), "integrations/python");

    private Python() {}

    static Path interpreter() {
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache");
        Path python =
                Path.of(System.getenv().getOrDefault("HOLDGATE_PYTHON", cache + "/holdgate-ci/python/bin/python"));
        return Files.isExecutable(python)
                ? python
                : Outside.missing("Python with PyTorch (set HOLDGATE_PYTHON, or run .ci/python)");
    }

    /** Lets a script import the checkout's {@code holdgate_ipc}. */
    static Map<String, String> environment() {
        String inherited = System.getenv("PYTHONPATH");
        return Map.of(
                "PYTHONPATH", PROJECT.resolve("src") + (inherited == null ? "" : ":" + inherited),
                "PYTHONDONTWRITEBYTECODE", "1",
                "HF_HUB_OFFLINE", "1");
    }
}
