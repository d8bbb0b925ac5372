package dev.holdgate.cli;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Refusal;
import dev.holdgate.mcp.internal.Gateway;
import dev.holdgate.mcp.internal.client.Admission;
import dev.holdgate.mcp.internal.client.HttpFront;
import dev.holdgate.mcp.internal.client.StdioFront;
import dev.holdgate.mcp.internal.server.Upstream;
import dev.holdgate.ped.internal.policy.yaml.Quantities;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.spi.Gate;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description = "Serve a client on standard input and output until it closes, or many with --listen.")
final class McpRunCommand extends Action {
    private static final String TOKEN = "HOLDGATE_MCP_TOKEN";
    private static final Duration MAX_CALL_TIMEOUT = Duration.ofDays(1);

    @Mixin
    private PedOptions ped;

    @Mixin
    private McpServerOptions server;

    @Mixin
    private LabelOptions labels = new LabelOptions();

    @Option(
            names = "--listen",
            paramLabel = "[HOST:]PORT",
            description =
                    "Serve Streamable HTTP, by default on loopback. Clients must bear the token in " + TOKEN + ".")
    private @Nullable String listen;

    @Option(
            names = "--allow-origin",
            paramLabel = "ORIGIN",
            description = "An origin besides those on loopback. Can be repeated.")
    private List<String> origins = new ArrayList<>();

    @Option(
            names = "--list-every",
            paramLabel = "DURATION",
            description =
                    "Let one listing of the tools serve for this long, such as 5s. By default each call has its own.")
    private String listEvery = "0s";

    @Option(
            names = "--call-timeout",
            paramLabel = "DURATION",
            description = "Cancel a tool's call that has no answer for this long. The default is 5m.")
    private String callTimeout = "5m";

    @Option(names = "--purpose", paramLabel = "X", description = "What the calls are for. No default.")
    private @Nullable String purpose;

    @Option(names = "--tenant", paramLabel = "T", description = "Whose calls they are. No default.")
    private @Nullable String tenant;

    @Option(names = "--agent", paramLabel = "A", description = "The agent that makes them. No default.")
    private @Nullable String agent;

    @Override
    ExitStatus run() throws IOException {
        try {
            return serve(
                    intent(),
                    server.upstream(),
                    Quantities.parseTime(listEvery),
                    listen == null ? null : new Listener(Listening.address(listen), admission()));
        } catch (IllegalArgumentException e) {
            throw new Failure(ExitStatus.BAD_INPUT, Failure.reason(e), e);
        }
    }

    private record Listener(InetSocketAddress address, Admission admission) {}

    private ExitStatus serve(Intent intent, Upstream upstream, Duration listingLasts, @Nullable Listener listener)
            throws IOException {
        Duration timeout = Quantities.parseTime(callTimeout);
        if (timeout.isZero() || timeout.compareTo(MAX_CALL_TIMEOUT) > 0) {
            throw new IllegalArgumentException("--call-timeout is from 1s to " + MAX_CALL_TIMEOUT.toDays() + "d");
        }
        try (StopSignal signal = new StopSignal();
                Egress egress = Egress.builder()
                        .backend(Backends.cpu(PoolLimits.defaults().capacityBytes(1 << 20)))
                        .deliveryTimeout(timeout)
                        .ped(ped.open())
                        .build()) {
            CompletableFuture<Boolean> stop = new CompletableFuture<>();
            signal.whenRaised(() -> stop.complete(true));
            Gateway gateway = new Gateway(Gate.of(egress), intent, upstream, listingLasts, this::notice);
            try {
                var _ = gateway.pin();
            } catch (Refusal unpinned) {
                terminal.error("every tool is hidden, and every act denied: " + unpinned.getMessage());
            }
            if (listener == null) {
                StdioFront.serve(gateway, terminal.in(), terminal.out().writer()::println, stop);
            } else {
                // Otherwise an event that follows its headers waits for their acknowledgement.
                System.setProperty("sun.net.httpserver.nodelay", "true");
                try (HttpFront front = new HttpFront(gateway, listener.address, listener.admission)) {
                    terminal.err().line("listening at " + front.url());
                    stop.join();
                }
            }
            return gateway.inDoubt() > 0 || egress.fault().isPresent() ? ExitStatus.FAULT : ExitStatus.OK;
        }
    }

    private synchronized void notice(String line) {
        terminal.error(line);
    }

    private Intent intent() {
        Intent intent = Intent.to(server.name());
        intent = purpose == null ? intent : intent.purpose(purpose);
        intent = tenant == null ? intent : intent.tenant(tenant);
        return labels.addTo(agent == null ? intent : intent.agent(agent));
    }

    private Admission admission() {
        String token = System.getenv(TOKEN);
        if (token == null) {
            throw new IllegalArgumentException("--listen needs a token for its clients in " + TOKEN);
        }
        return new Admission(token, origins);
    }
}
