package dev.holdgate.testkit;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Gives tests the files of public models. Each is fetched on first use, and kept in the user's cache. */
public final class HuggingFace {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private HuggingFace() {}

    /**
     * Returns a file of a model's main branch. If it cannot be had the test is skipped, or in CI fails.
     *
     * @param model such as {@code Xenova/all-MiniLM-L6-v2}
     * @param name such as {@code onnx/model.onnx}
     */
    public static Path file(String model, String name) {
        Path file = cache().resolve(model).resolve(name);
        try {
            if (!Files.isRegularFile(file)) {
                fetch(URI.create("https://huggingface.co/" + model + "/resolve/main/" + name), file);
            }
            return file;
        } catch (IOException e) {
            String missing = name + " of the model " + model + " could not be fetched: " + e;
            if (System.getenv("CI") != null) {
                throw new AssertionError(missing, e);
            }
            return abort(missing);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("interrupted while fetching " + name + " of the model " + model, e);
        }
    }

    /** The file appears whole or not at all, so several builds may fetch it at once. */
    private static void fetch(URI source, Path file) throws IOException, InterruptedException {
        Path part = Files.createTempFile(Files.createDirectories(file.getParent()), "fetching", ".part");
        try (HttpClient client = HttpClient.newBuilder()
                .followRedirects(HttpClient.Redirect.NORMAL)
                .build()) {
            int status = client.send(
                            HttpRequest.newBuilder(source).timeout(TIMEOUT).build(),
                            HttpResponse.BodyHandlers.ofFile(part))
                    .statusCode();
            if (status != 200) {
                throw new IOException("HTTP status " + status);
            }
            Files.move(part, file, ATOMIC_MOVE, REPLACE_EXISTING);
        } finally {
            Files.deleteIfExists(part);
        }
    }

    static Path cache() {
        String base = System.getenv("XDG_CACHE_HOME");
        return (base == null || base.isEmpty() ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(base))
                .resolve("holdgate-ci/models");
    }
}
