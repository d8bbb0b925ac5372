package dev.holdgate.cli;

import dev.holdgate.data.Names;
import dev.holdgate.mcp.internal.server.HttpUpstream;
import dev.holdgate.mcp.internal.server.ProcessUpstream;
import dev.holdgate.mcp.internal.server.Upstream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Which MCP server is meant, and how it is reached. */
final class McpServerOptions {
    private static final String TOKEN = "HOLDGATE_MCP_SERVER_TOKEN";

    @Option(names = "--server", paramLabel = "NAME", required = true, description = "The name that it is pinned under.")
    private String name;

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "A server on Streamable HTTP, in place of COMMAND. Any token for it is in " + TOKEN + ".")
    private @Nullable URI url;

    @Parameters(paramLabel = "COMMAND", description = "After --, what starts a server on standard input and output.")
    private List<String> command = new ArrayList<>();

    String name() {
        if (name.isEmpty() || !Names.isValid(name)) {
            throw new Failure(ExitStatus.BAD_INPUT, "the server's name has 1 to " + Names.MAX_CHARS + " characters");
        }
        return name;
    }

    Upstream upstream() {
        if (command.isEmpty() == (url == null)) {
            throw new Failure(ExitStatus.BAD_INPUT, "give either the server's command, after --, or its --url");
        }
        return Failure.onBadInput(() ->
                url == null ? new ProcessUpstream(List.copyOf(command)) : new HttpUpstream(url, System.getenv(TOKEN)));
    }
}
