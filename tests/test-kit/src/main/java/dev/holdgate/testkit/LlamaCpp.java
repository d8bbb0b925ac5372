package dev.holdgate.testkit;

import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * conda-forge's {@code llama-server} and a small real model, which {@code .ci/llama} installs. If one is missing the test is
 * skipped, or in CI fails. Pass the server {@code --offline}, so that it never downloads.
 */
public final class LlamaCpp {
    private LlamaCpp() {}

    public static Path server() {
        return require("llama.cpp/bin/llama-server");
    }

    /** Returns SmolLM2-135M-Instruct, with its chat template. */
    public static Path chatModel() {
        return require("models/gguf/smollm2-135m-instruct-q8_0.gguf");
    }

    private static Path require(String name) {
        Path file = HuggingFace.cache().resolveSibling(name);
        if (Files.isRegularFile(file)) {
            return file;
        }
        String missing = file + " is missing: run .ci/llama";
        if (System.getenv("CI") != null) {
            throw new AssertionError(missing);
        }
        return abort(missing);
    }
}
