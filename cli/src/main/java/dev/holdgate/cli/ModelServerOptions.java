package dev.holdgate.cli;

import dev.holdgate.cli.sandbox.ConfinedServer;
import dev.holdgate.openai.ModelServer;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options of {@code serve} that say which model server it stands in front of. */
final class ModelServerOptions {
    private static final String KEY = "HOLDGATE_UPSTREAM_KEY";

    @Option(
            names = "--upstream",
            paramLabel = "URL",
            description = "A model server that is running, and is not confined. Its key, if any, is in " + KEY + ".")
    private @Nullable String upstream;

    @Option(
            names = "--read",
            paramLabel = "PATH",
            description = "A file or directory that COMMAND may read. Can be repeated.")
    private List<Path> read = new ArrayList<>();

    @Option(names = "--env", paramLabel = "NAME[=VALUE]", description = "A variable to give COMMAND. Can be repeated.")
    private List<String> variables = new ArrayList<>();

    @Option(names = "--nvidia", description = "Give COMMAND the NVIDIA devices.")
    private boolean nvidia;

    @Option(
            names = "--keep-output",
            description = "Print COMMAND's output even once it is ready. That is a way out for it.")
    private boolean keepOutput;

    @Parameters(
            paramLabel = "COMMAND",
            description = "After --, the model server to confine. It listens on {socket}, or on {port} of 127.0.0.1.")
    private List<String> command = new ArrayList<>();

    /** Returns the server that is running already, or null if there is one to confine. */
    @Nullable
    ModelServer unconfined() {
        if ((upstream == null) == command.isEmpty()) {
            throw new IllegalArgumentException("give either a model server's command after --, or --upstream URL");
        }
        if (upstream == null) {
            return null;
        }
        if (!read.isEmpty() || !variables.isEmpty() || nvidia || keepOutput) {
            throw new IllegalArgumentException(
                    "--read, --env, --nvidia and --keep-output are for a command, and not for --upstream");
        }
        String key = System.getenv(KEY);
        return ModelServer.at(url(upstream), key == null || key.isBlank() ? null : key.strip());
    }

    @SuppressWarnings("UnusedException") // Its message would quote a password.
    private static URI url(String text) {
        try {
            return new URI(text);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("--upstream's URL is like http://127.0.0.1:8080");
        }
    }

    ConfinedServer.Settings confined(List<Path> hidden) {
        if (command.size() == 1 && command.getFirst().contains(" ")) {
            throw new IllegalArgumentException(
                    "give the model server's command as separate words, with no quotes around it all");
        }
        Map<String, String> environment = new HashMap<>();
        for (String variable : variables) {
            String[] parts = variable.split("=", 2);
            String value = parts.length == 2 ? parts[1] : System.getenv(parts[0]);
            if (value == null || parts[0].isEmpty()) {
                throw new IllegalArgumentException("--env takes NAME=VALUE, or the name of a variable that is set");
            }
            environment.put(parts[0], value);
        }
        return new ConfinedServer.Settings(command, read, hidden, environment, nvidia, keepOutput);
    }
}
