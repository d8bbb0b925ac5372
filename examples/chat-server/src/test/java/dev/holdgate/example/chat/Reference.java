package dev.holdgate.example.chat;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdgate.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The real model, and what Hugging Face's own libraries make of it. {@code -Dholdgate.model} names another model. */
final class Reference {
    static final ObjectMapper JSON = new ObjectMapper();
    static final Path HOME = Path.of(System.getProperty("holdgate.root"), "examples/chat-server");

    private Reference() {}

    static Path model() throws InterruptedException {
        Models models = new Models(System.getenv(), System.err);
        String name = System.getProperty("holdgate.model");
        try {
            return name == null ? models.find() : models.find(name);
        } catch (IOException e) {
            return Outside.missing("A language model (" + e.getMessage() + ")");
        }
    }

    /** Calls a function of {@code reference.py}. */
    static JsonNode call(String function, Map<String, ?> arguments) throws IOException, InterruptedException {
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache");
        String python = System.getenv().getOrDefault("HOLDGATE_PYTHON", cache + "/holdgate-ci/python/bin/python");
        if (!Files.isExecutable(Path.of(python))) {
            Outside.missing(python + " (run .ci/python)");
        }
        ProcessBuilder command = new ProcessBuilder(python, HOME + "/src/test/python/reference.py", function)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        // PyTorch's threads spin while they wait for each other, which is slow on a busy machine.
        command.environment()
                .putAll(Map.of("HF_HUB_OFFLINE", "1", "HF_HUB_DISABLE_TELEMETRY", "1", "OMP_NUM_THREADS", "1"));
        Process process = command.start();
        JSON.writeValue(process.getOutputStream(), arguments);
        JsonNode answer = JSON.readTree(process.getInputStream());
        assertThat(process.waitFor()).isZero();
        return answer;
    }
}
