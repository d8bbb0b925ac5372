package dev.holdgate.bench.overhead;

import dev.holdgate.bench.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** An example server, with the JVM options of its launcher and the load that it is given. */
enum Example {
    EMBEDDING("embeddings", "", "/v1/embeddings", "demo-partner", "demo-internal", 160),
    CHAT(
            "chat",
            "--add-modules=jdk.incubator.vector -XX:MaxRAMPercentage=75",
            "/v1/completions",
            "demo-free",
            "demo-paid",
            16);

    final String route;
    final int requestsInTurn;
    private final String packageName;
    private final String jvmOptions;
    private final String limitedKey;
    private final String fullKey;

    Example(
            String packageName,
            String jvmOptions,
            String route,
            String limitedKey,
            String fullKey,
            int requestsInTurn) {
        this.packageName = packageName;
        this.jvmOptions = jvmOptions;
        this.route = route;
        this.limitedKey = limitedKey;
        this.fullKey = fullKey;
        this.requestsInTurn = requestsInTurn;
    }

    /** Starts its {@code Twins}, which print the URL of the ungoverned server and then that of the governed one. */
    Process start(Scratch scratch, boolean ownDurability) throws IOException {
        String name = name().toLowerCase(Locale.ROOT) + "-server";
        Path home = Path.of(System.getProperty("holdgate.root", "."), "examples", name);
        String policy = Files.readString(home.resolve("policy.yaml"))
                .replaceAll("bytes: \\w+", "bytes: 1TiB")
                .replaceAll("tokens: \\d+", "tokens: 1000000000");
        Path policyFile = Files.writeString(
                scratch.resolve("policy.yaml"), ownDurability ? policy : policy.replaceAll(" *durability: .*\n", ""));
        ProcessBuilder twins = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "--sun-misc-unsafe-memory-access=allow")
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        Stream.of(jvmOptions.split(" ", -1)).filter(option -> !option.isEmpty()).forEach(twins.command()::add);
        twins.command()
                .addAll(List.of(
                        "-cp",
                        home + "/target/test-classes:" + home + "/target/" + name + ".jar",
                        "dev.holdgate.example." + packageName + ".Twins",
                        policyFile.toString(),
                        scratch.resolve("state").toString()));
        // Without these, the tokenizer and ONNX Runtime call hosts of their own.
        twins.environment()
                .putAll(Map.of("DJL_OFFLINE", "true", "OPT_OUT_TRACKING", "true", "ORT_DISABLE_TELEMETRY", "1"));
        return twins.start();
    }

    String key(int number) {
        return number % 2 == 0 ? limitedKey : fullKey;
    }

    /** The same number gives both servers the same work. The embedding twins answer "warm" without their model. */
    String body(int number, boolean warming) {
        return switch (this) {
            case EMBEDDING ->
                "{\"model\": \"minilm\", \"input\": \"%s\"}"
                        .formatted(
                                warming
                                        ? "warm"
                                        : "How long does the gate hold output number " + number + " before it leaves?");
            case CHAT -> """
                {"model": "demo", "prompt": "Once upon a time", "temperature": 0.8, "top_p": 0.9, "seed": %d,
                 "max_tokens": 24, "stream": true}""".formatted(number);
        };
    }
}
