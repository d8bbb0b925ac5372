package dev.holdgate.example.chat;

import dev.holdgate.Egress;
import dev.holdgate.example.chat.transformer.Model;
import dev.holdgate.openai.OpenAiServer;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.region.Backends;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts the server, and stops it cleanly on a signal. */
@Command(
        name = "run",
        description = "Serves OpenAI's chat and completions routes on loopback, with a language model behind Holdgate.")
public final class Main implements Callable<Integer> {
    private static final int MAX_ROWS = 64;

    @Option(names = "--port", required = true, paramLabel = "N", description = "0 takes any that is free.")
    private int port;

    @Option(names = "--state", required = true, paramLabel = "DIR", description = "Holdgate's state directory.")
    private Path state = Path.of("");

    @Option(names = "--policy", paramLabel = "FILE", description = "Default: the example's own.")
    private Path policy = Path.of(System.getProperty("holdgate.home", "."), "policy.yaml");

    @Option(
            names = "--model",
            paramLabel = "NAME|DIR",
            description = "A name on Hugging Face, or a folder. Default: " + Models.DEFAULT)
    private @Nullable String model;

    @Option(names = "--rows", paramLabel = "N", description = "Requests in the batch. Default: ${DEFAULT-VALUE}")
    private int rows = 16;

    @Option(
            names = "--context",
            paramLabel = "N",
            description = "Tokens in a prompt and its answer. Default: ${DEFAULT-VALUE}")
    private int context = 2048;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    private Main() {}

    public static void main(String[] arguments) {
        int status = new CommandLine(new Main())
                .setExecutionExceptionHandler((failure, command, _) -> {
                    // The message of a FileSystemException may be no more than a path.
                    command.getErr()
                            .println("chat-server: "
                                    + (failure instanceof FileSystemException ? failure : failure.getMessage()));
                    return failure instanceof PolicyException || failure instanceof IllegalArgumentException ? 2 : 1;
                })
                .execute(arguments);
        if (status != 0) {
            System.exit(status);
        }
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (rows < 1 || rows > MAX_ROWS || context < 2) {
            throw new IllegalArgumentException("--rows is from 1 to " + MAX_ROWS + ", and --context is at least 2");
        }
        OpenAiServer.Builder http = OpenAiServer.builder().port(port);
        Egress egress = Egress.builder()
                .backend(Backends.cpu())
                .ped(EmbeddedPed.open(policy, state))
                .build();
        try {
            Models models = new Models(System.getenv(), System.err);
            Path folder = model == null ? models.find() : models.find(model);
            ChatServer server = new ChatServer(http, egress, Model.load(folder), folder, rows, context);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                server.close();
                egress.close();
            }));
            IO.println("Listening on " + server.url());
            return 0;
        } catch (OutOfMemoryError e) {
            egress.close();
            throw new IOException("the model does not fit in memory, where it takes 4 bytes for each weight", e);
        } catch (IOException | InterruptedException | RuntimeException | Error failure) {
            egress.close();
            throw failure;
        }
    }
}
