package dev.holdgate.example.chat.hub;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Keeps a model's files in the cache that Hugging Face's own tools use. What is there is used with no network. */
public final class Hub {
    private final Map<String, String> environment;
    private final PrintStream progress;
    private final String endpoint;
    private final Path cache;

    public Hub(Map<String, String> environment, PrintStream progress) {
        this.environment = environment;
        this.progress = progress;
        endpoint = setting("HF_ENDPOINT", "https://huggingface.co").replaceFirst("/+$", "");
        String caches = setting("XDG_CACHE_HOME", setting("HOME", System.getProperty("user.home")) + "/.cache");
        cache = Path.of(setting("HF_HUB_CACHE", setting("HF_HOME", caches + "/huggingface") + "/hub"));
    }

    private String setting(String name, String otherwise) {
        String value = environment.getOrDefault(name, "");
        return value.isEmpty() ? otherwise : value;
    }

    /**
     * Returns the folder that has these files, all of one revision, after downloading any that it lacks.
     *
     * @throws FileNotFoundException if a required file is neither in the cache nor to be had
     */
    public Path get(String model, List<String> required, List<String> optional)
            throws IOException, InterruptedException {
        if (!model.matches("\\w[\\w.-]*(/\\w[\\w.-]*)?")) {
            throw new IllegalArgumentException(model + " is neither a folder nor a model's name, such as owner/model");
        }
        Path root = cache.resolve("models--" + model.replace("/", "--"));
        Path main = root.resolve("refs/main");
        try (HttpClient http = Proxies.client(environment)) {
            if (!Files.exists(main)) {
                String latest = download(http, model, "main", "config.json").commit();
                Files.createDirectories(main.getParent());
                Files.move(Files.writeString(root.resolve("main." + UUID.randomUUID()), latest), main, ATOMIC_MOVE);
            }
            String commit = Files.readString(main).strip();
            Path folder = root.resolve("snapshots").resolve(commit);
            for (String name :
                    Stream.concat(optional.stream(), required.stream()).toList()) {
                Path absent = root.resolve(".no_exist").resolve(commit).resolve(name);
                if (Files.exists(folder.resolve(name)) || (optional.contains(name) && Files.exists(absent))) {
                    continue;
                }
                try {
                    download(http, model, commit, name).saveAs(folder.resolve(name), progress);
                } catch (FileNotFoundException e) {
                    if (required.contains(name)) {
                        throw e;
                    }
                    if (!isOffline()) {
                        Files.createDirectories(absent.getParent());
                        Files.writeString(absent, "");
                    }
                }
            }
            return folder;
        }
    }

    private boolean isOffline() {
        return setting("HF_HUB_OFFLINE", "0").matches("(?i)1|on|yes|true");
    }

    private Download download(HttpClient http, String model, String revision, String name)
            throws IOException, InterruptedException {
        if (isOffline()) {
            throw new FileNotFoundException(model + " has no " + name + " in " + cache + ", and HF_HUB_OFFLINE is set");
        }
        return new Download(http, URI.create(endpoint + "/" + model + "/resolve/" + revision + "/" + name));
    }
}
