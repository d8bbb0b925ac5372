package dev.holdgate.example.chat.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HubTest {
    private static final String WEIGHTS = "0123456789".repeat(1000);

    private final ByteArrayOutputStream progress = new ByteArrayOutputStream();
    private final Map<String, String> environment = new HashMap<>();

    @TempDir
    private Path home;

    private LocalHub hub;

    @BeforeEach
    void start() throws IOException {
        hub = new LocalHub(Map.of("a/b/config.json", "{}", "a/b/weights", WEIGHTS));
        environment.putAll(Map.of("HF_HOME", home.toString(), "HF_ENDPOINT", hub.url() + "/"));
    }

    @AfterEach
    void stop() {
        hub.close();
    }

    private Path get(String model) throws Exception {
        return new Hub(environment, new PrintStream(progress, true, UTF_8))
                .get(model, List.of("weights"), List.of("extra"));
    }

    @Test
    void aModelGoesInTheUsualCacheAndIsThenUsedWithNoNetwork() throws Exception {
        Path folder = get("a/b");

        assertThat(folder).isEqualTo(home.resolve("hub/models--a--b/snapshots/" + LocalHub.COMMIT));
        assertThat(folder.toFile().list()).containsExactly("weights");
        assertThat(folder.resolve("weights")).hasContent(WEIGHTS);
        assertThat(progress.toString(UTF_8)).contains("Downloading " + hub.url());
        hub.requests.clear();
        assertThat(get("a/b")).isEqualTo(folder);
        assertThat(hub.requests).isEmpty();
    }

    @Test
    void anInterruptedDownloadIsNotUsedAndGoesOnWhereItStopped() throws Exception {
        hub.cutAtBytes = 4000;
        assertThatThrownBy(() -> get("a/b")).isInstanceOf(IOException.class).hasMessageContaining("broke off");
        Path folder = home.resolve("hub/models--a--b/snapshots/" + LocalHub.COMMIT);
        assertThat(folder.resolve("weights")).doesNotExist();
        // The client may drop what it had not yet written when the connection broke.
        Files.writeString(folder.resolve("weights.incomplete"), WEIGHTS.substring(0, 4000));

        hub.cutAtBytes = Integer.MAX_VALUE;
        assertThat(get("a/b").resolve("weights")).hasContent(WEIGHTS);
        assertThat(hub.requests.getLast()).endsWith("bytes=4000-");
    }

    @Test
    void aDamagedDownloadIsThrownAway() throws Exception {
        Path folder = Files.createDirectories(home.resolve("hub/models--a--b/snapshots/" + LocalHub.COMMIT));
        Files.writeString(folder.resolve("weights.incomplete"), "wrong");

        assertThatThrownBy(() -> get("a/b")).hasMessageContaining("arrived damaged");
        assertThat(get("a/b").resolve("weights")).hasContent(WEIGHTS);
    }

    @Test
    void aProxyIsUsedWithItsPasswordUnlessTheHostIsExempt() throws Exception {
        try (LocalHub proxy = new LocalHub(Map.of("a/b/config.json", "{}", "a/b/weights", "by proxy"))) {
            proxy.proxyAuthorization = "Basic " + Base64.getEncoder().encodeToString("ada:p@ss".getBytes(UTF_8));
            environment.put("HTTP_PROXY", proxy.url().replace("//", "//ada:p%40ss@"));
            assertThat(get("a/b").resolve("weights")).hasContent("by proxy");

            environment.put("HF_HUB_CACHE", home.resolve("other").toString());
            environment.put("no_proxy", "localhost, 127.0.0.1");
            assertThat(get("a/b").resolve("weights")).hasContent(WEIGHTS);
        }
    }

    @Test
    void whatCannotBeHadIsNamed() {
        assertThatThrownBy(() -> get("a/c"))
                .isInstanceOf(FileNotFoundException.class)
                .hasMessageContainingAll("a/c", "404");
        assertThatThrownBy(() -> get("../b")).hasMessageContaining("neither a folder nor a model's name");
        environment.put("HF_HUB_OFFLINE", "1");
        assertThatThrownBy(() -> get("a/b")).hasMessageContaining("HF_HUB_OFFLINE is set");
        assertThat(hub.requests).hasSize(1);
    }
}
