package dev.holdgate.example.chat.hub;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscribers;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** One file on the Hub. It gets its name on disk only once it is whole, and an interrupted download goes on later. */
final class Download {
    private static final int STALL_SECONDS = 300;
    private static final int REPORT_SECONDS = 2;

    private final HttpClient http;
    private final URI uri;
    private final HttpResponse<Void> head;

    Download(HttpClient http, URI uri) throws IOException, InterruptedException {
        this.http = http;
        this.uri = uri;
        try {
            head = http.send(request().HEAD().build(), BodyHandlers.discarding());
        } catch (IOException e) {
            throw new IOException("cannot reach " + uri + " (" + e + "); --model also takes a folder", e);
        }
        check(head);
    }

    String commit() throws IOException {
        return header("X-Repo-Commit")
                .filter(commit -> commit.matches("[0-9a-f]{40}"))
                .orElseThrow(() -> new IOException(uri + " names no commit, so that is not a Hugging Face Hub"));
    }

    void saveAs(Path file, PrintStream progress) throws IOException, InterruptedException {
        Files.createDirectories(file.getParent());
        Path part = Path.of(file + ".incomplete");
        Path lockFile = Path.of(file + ".lock");
        try (FileChannel lock = FileChannel.open(lockFile, CREATE, WRITE);
                var _ = lock.lock()) {
            if (!Files.exists(file)) {
                fetch(part, progress);
                // The Hub names a large file by its SHA-256.
                String tag = header("X-Linked-Etag")
                        .or(() -> header("ETag"))
                        .orElse("")
                        .replace("\"", "");
                if (tag.matches("[0-9a-f]{64}") && !tag.equals(sha256(part))) {
                    Files.delete(part);
                    throw new IOException(uri + " arrived damaged; start again to download it afresh");
                }
                Files.move(part, file, ATOMIC_MOVE);
            }
            Files.deleteIfExists(lockFile);
        }
    }

    private void fetch(Path part, PrintStream progress) throws IOException, InterruptedException {
        long total = head.headers().firstValueAsLong("Content-Length").orElse(0);
        long size = part.toFile().length();
        HttpRequest.Builder request =
                size > 0 && size < total ? request().header("Range", "bytes=" + size + "-") : request();
        progress.println("Downloading " + uri);
        Future<HttpResponse<Path>> response = http.sendAsync(request.build(), answer -> switch (answer.statusCode()) {
            case 200 -> BodySubscribers.ofFile(part, CREATE, WRITE, TRUNCATE_EXISTING);
            case 206 -> BodySubscribers.ofFile(part, WRITE, APPEND);
            default -> BodySubscribers.replacing(part);
        });
        try {
            for (int stalled = 0; stalled < STALL_SECONDS; ) {
                try {
                    check(response.get(REPORT_SECONDS, TimeUnit.SECONDS));
                    return;
                } catch (TimeoutException _) {
                    stalled = part.toFile().length() == size ? stalled + REPORT_SECONDS : 0;
                    size = part.toFile().length();
                    progress.printf("  %d of %d MiB%n", size >> 20, total >> 20);
                }
            }
            throw new IOException(uri + " sent nothing for " + STALL_SECONDS + " s; start again to go on from there");
        } catch (ExecutionException e) {
            throw new IOException(uri + " broke off (" + e.getCause() + "); start again to go on from there", e);
        } finally {
            response.cancel(true);
        }
    }

    private HttpRequest.Builder request() {
        return HttpRequest.newBuilder(uri).timeout(Duration.ofSeconds(STALL_SECONDS));
    }

    private void check(HttpResponse<?> response) throws IOException {
        int status = response.statusCode();
        if (status == 401 || status == 403 || status == 404) {
            throw new FileNotFoundException(uri + " does not exist or is not public (HTTP " + status + ")");
        }
        if (status != 200 && status != 206) {
            throw new IOException(uri + " answered HTTP " + status);
        }
    }

    /** The Hub describes a large file in its redirect to the host that stores it. */
    private Optional<String> header(String name) {
        return Stream.iterate(
                        Optional.of(head),
                        Optional::isPresent,
                        each -> each.orElseThrow().previousResponse())
                .flatMap(each -> each.orElseThrow().headers().firstValue(name).stream())
                .findFirst();
    }

    private static String sha256(Path file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file);
                var in = new DigestInputStream(bytes, MessageDigest.getInstance("SHA-256"))) {
            in.transferTo(OutputStream.nullOutputStream());
            return HexFormat.of().formatHex(in.getMessageDigest().digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
