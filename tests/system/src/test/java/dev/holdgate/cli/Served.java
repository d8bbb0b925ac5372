package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** {@code holdgate serve} in a process of its own. */
record Served(Process process, Path directory, String url) implements AutoCloseable {
    /** Starts one with a heap of 256 MiB. */
    static Served start(Path directory, String rules, Object... more) throws IOException {
        return start(256, directory, rules, more);
    }

    static Served start(int heapMib, Path directory, String rules, Object... more) throws IOException {
        write(directory, rules);
        ProcessBuilder command = Run.child(Stream.concat(
                        Stream.of(
                                "serve",
                                "--policy",
                                "policy.yaml",
                                "--state",
                                "state",
                                "--to",
                                "client",
                                "--listen",
                                0),
                        Stream.of(more))
                .toArray());
        command.command().add(1, "-Xmx" + heapMib + "m");
        Path log = directory.resolve("serve.log");
        Process process = command.directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Pattern serving = Pattern.compile("serving .* at (\\S+)\n");
        Site.await(() -> !process.isAlive() || serving.matcher(read(log)).find());
        Matcher found = serving.matcher(read(log));
        assertThat(found.find()).as(read(log)).isTrue();
        return new Served(process, directory, found.group(1));
    }

    static void write(Path directory, String rules) throws IOException {
        Files.writeString(
                directory.resolve("policy.yaml"),
                "version: 1\ndestinations: {client: {type: caller}}\nrules:\n" + rules);
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String log() {
        return read(directory.resolve("serve.log"));
    }

    /** Runs a command on its state, and returns what that prints. */
    String holdgate(Object... args) {
        Run run = Run.holdgate(Stream.concat(Stream.of(args), Stream.of("--state", directory.resolve("state")))
                .toArray());
        run.assertExited(0);
        return run.out();
    }

    String key(String tenant) {
        return holdgate("client", "add", "--tenant", tenant).strip();
    }

    HttpRequest.Builder request(String key, String path) {
        return HttpRequest.newBuilder(URI.create(url + path))
                .version(HttpClient.Version.HTTP_1_1)
                .header("Authorization", "Bearer " + key);
    }

    static String chatBody(String model, String prompt, String more) {
        return ("{'model':'" + model + "','messages':[{'role':'user','content':'" + prompt + "'}]" + more + "}")
                .replace('\'', '"');
    }

    HttpRequest chat(String key, String model, String prompt, String more) {
        return request(key, "/v1/chat/completions")
                .POST(HttpRequest.BodyPublishers.ofString(chatBody(model, prompt, more)))
                .build();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
