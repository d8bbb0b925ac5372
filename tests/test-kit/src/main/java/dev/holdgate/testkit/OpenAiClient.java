package dev.holdgate.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Assumptions;

/**
 * OpenAI's own clients, each in its own process, which makes all its calls at once and never tries one again. The scripts
 * are in {@code tests/openai-clients}. If a client is missing the test is skipped, or in CI fails.
 *
 * <p>A result has the {@code request_id}, the {@code bodies} that the client parsed, and what they add up to: {@code text},
 * {@code finish_reason}, {@code usage} and {@code tokens}. A token has {@code token}, {@code logprob} and {@code
 * top_logprobs}, with {@code bytes} for chat and {@code offset} for completions. If the client raised an error, {@code error}
 * has its {@code class}, {@code status}, {@code code}, {@code param}, {@code message} and {@code retry_after}.
 */
public enum OpenAiClient {
    PYTHON,
    NODE;

    private static final Path SCRIPTS = Path.of(System.getProperty("holdgate.root"), "tests/openai-clients");
    private static final ObjectMapper JSON = new ObjectMapper();

    /** What a client does after a stream's first event. One that stalls disconnects when its {@link Run} is closed. */
    public enum AfterFirst {
        READ,
        DISCONNECT,
        STALL
    }

    /**
     * One call.
     *
     * @param route {@code chat}, {@code completions}, {@code embeddings} or {@code models}
     * @param params as the client's {@code create} takes them
     */
    public record Call(String key, String route, Map<String, Object> params, AfterFirst afterFirst) {
        public static Call chat(String key, String model, String user) {
            Object messages = List.of(Map.of("role", "user", "content", user));
            return new Call(key, "chat", Map.of("model", model, "messages", messages), AfterFirst.READ);
        }

        public static Call completion(String key, String model, String prompt) {
            return new Call(key, "completions", Map.of("model", model, "prompt", prompt), AfterFirst.READ);
        }

        public static Call embedding(String key, String model, Object input) {
            return new Call(key, "embeddings", Map.of("model", model, "input", input), AfterFirst.READ);
        }

        /** Lists the models, or with the parameter {@code model} gets one. */
        public static Call models(String key) {
            return new Call(key, "models", Map.of(), AfterFirst.READ);
        }

        public Call with(String name, Object value) {
            Map<String, Object> more = new HashMap<>(params);
            more.put(name, value);
            return new Call(key, route, more, afterFirst);
        }

        public Call streamed(AfterFirst then) {
            return new Call(key, route, with("stream", true).params, then);
        }
    }

    /** Calls that are under way. */
    public static final class Run implements AutoCloseable {
        private final Process process;
        private final Map<Integer, JsonNode> results = new HashMap<>();

        private Run(Process process) {
            this.process = process;
        }

        /** Waits for the result of a call that does not stall. */
        public JsonNode result(int index) throws IOException {
            while (!results.containsKey(index)) {
                JsonNode result =
                        JSON.readTree(requireNonNull(process.inputReader(UTF_8).readLine(), "the client died"));
                results.put(result.path("index").asInt(), result);
            }
            return requireNonNull(results.get(index));
        }

        @Override
        public void close() throws IOException {
            process.getOutputStream().close();
            process.onExit()
                    .completeOnTimeout(process, 5, TimeUnit.SECONDS)
                    .join()
                    .destroyForcibly();
        }
    }

    /** Makes calls to the server at a URL without {@code /v1}, and returns their results in the same order. */
    public List<JsonNode> call(String url, List<Call> calls) throws IOException, InterruptedException {
        try (Run run = start(url, calls)) {
            List<JsonNode> results = new ArrayList<>();
            while (results.size() < calls.size()) {
                results.add(run.result(results.size()));
            }
            return results;
        }
    }

    /** Starts calls, and does not wait for them. */
    public Run start(String url, List<Call> calls) throws IOException, InterruptedException {
        String script =
                SCRIPTS.resolve(this == PYTHON ? "client.py" : "client.mjs").toString();
        ProcessBuilder command = new ProcessBuilder(this == PYTHON ? python() : node(), script, url);
        command.environment().keySet().removeIf(name -> name.matches("(?i)OPENAI_.*|.*_PROXY"));
        Process process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        process.getOutputStream().write((JSON.writeValueAsString(calls) + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
        return new Run(process);
    }

    private static String python() throws InterruptedException {
        String cache = requireNonNullElse(System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache");
        String python = requireNonNullElse(System.getenv("HOLDGATE_PYTHON"), cache + "/holdgate-ci/python/bin/python");
        String probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('openai'))";
        require("Python with openai (set HOLDGATE_PYTHON, or run .ci/python)", python, "-c", probe);
        return python;
    }

    /** The lock is for modules that are tested side by side. */
    private static String node() throws InterruptedException {
        String install = "[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci";
        require("Node with npm's openai", "flock", ".", "sh", "-c", install);
        return "node";
    }

    private static void require(String what, String... command) throws InterruptedException {
        String problem;
        try {
            Process process = new ProcessBuilder(command)
                    .directory(SCRIPTS.toFile())
                    .redirectErrorStream(true)
                    .start();
            problem = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.waitFor() == 0) {
                return;
            }
        } catch (IOException e) {
            problem = e.toString();
        }
        if (System.getenv("CI") != null) {
            throw new AssertionError(what + " is not installed: " + problem);
        }
        Assumptions.abort(what + " is not installed: " + problem);
    }
}
