package dev.holdgate.example.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.example.chat.hub.LocalHub;
import dev.holdgate.example.chat.transformer.Model;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModelsTest {
    private final ByteArrayOutputStream progress = new ByteArrayOutputStream();

    @TempDir
    private Path directory;

    private Models models(LocalHub hub) {
        return new Models(
                Map.of("HF_HOME", directory.toString(), "HF_ENDPOINT", hub.url()),
                new PrintStream(progress, true, UTF_8));
    }

    @Test
    void anUnsupportedArchitectureIsRefusedBeforeItsWeightsAreDownloaded() throws IOException {
        try (LocalHub hub = new LocalHub(Map.of("a/b/config.json", "{\"model_type\": \"t5\"}"))) {
            assertThatThrownBy(() -> models(hub).find("a/b"))
                    .hasMessageEndingWith("model_type is t5, and only llama and gpt2 are supported");
            assertThat(hub.requests).allMatch(request -> request.contains("config.json"));
        }
    }

    @Test
    void onlyTheDefaultGivesWayToAnotherModelAndSaysSo() throws Exception {
        String config =
                Files.readString(TinyModel.write(directory.resolve("tiny")).resolve("config.json"));
        try (LocalHub hub = new LocalHub(Map.of(
                Models.FALLBACK + "/config.json", config,
                Models.FALLBACK + "/tokenizer.json", "{}",
                Models.FALLBACK + "/model.safetensors", "weights"))) {
            assertThatThrownBy(() -> models(hub).find(Models.DEFAULT)).hasMessageContaining("HTTP 404");
            assertThat(models(hub).find().resolve("model.safetensors")).hasContent("weights");
            assertThat(progress.toString(UTF_8)).contains("Using " + Models.FALLBACK);
        }
    }

    @Test
    void aFolderThatCannotBeRunIsRefusedWithTheCause() throws IOException {
        Path weights = TinyModel.write(directory).resolve("model.safetensors");
        Files.write(weights, Arrays.copyOf(Files.readAllBytes(weights), 2000));
        assertThatThrownBy(() -> Model.load(directory))
                .hasMessage(weights + " is cut short, or is not a safetensors file");

        Files.delete(weights);
        assertThatThrownBy(() -> Model.load(directory)).hasMessageContaining("no safetensors file in " + directory);

        Files.writeString(
                directory.resolve("config.json"), "{\"model_type\": \"llama\", \"rope_scaling\": {\"factor\": 8}}");
        assertThatThrownBy(() -> Model.load(directory)).hasMessageContaining("rope_scaling is {\"factor\":8}");
    }
}
