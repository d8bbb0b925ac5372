package dev.holdgate.example.chat;

import dev.holdgate.example.chat.hub.Hub;
import dev.holdgate.example.chat.transformer.Config;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Finds the folder of the model to serve. */
final class Models {
    static final String DEFAULT = "HuggingFaceTB/SmolLM2-135M-Instruct";
    static final String FALLBACK = "distilbert/distilgpt2";

    private final Hub hub;
    private final PrintStream progress;

    Models(Map<String, String> environment, PrintStream progress) {
        this.hub = new Hub(environment, progress);
        this.progress = progress;
    }

    /** Returns the default model, or where a mirror refuses that, one that most mirrors have. */
    Path find() throws IOException, InterruptedException {
        try {
            return find(DEFAULT);
        } catch (FileNotFoundException e) {
            progress.println(
                    e.getMessage() + "\nUsing " + FALLBACK + ", which continues text but was not trained to chat.");
            return find(FALLBACK);
        }
    }

    Path find(String nameOrFolder) throws IOException, InterruptedException {
        if (Files.isDirectory(Path.of(nameOrFolder))) {
            return Path.of(nameOrFolder);
        }
        // Refuse an unsupported model before downloading its weights.
        Config.read(hub.get(nameOrFolder, List.of("config.json"), List.of()));
        return hub.get(
                nameOrFolder,
                List.of("tokenizer.json", "model.safetensors"),
                List.of("tokenizer_config.json", "generation_config.json", "chat_template.jinja"));
    }
}
