package dev.holdgate.cli;

import dev.holdgate.cli.terminal.Text;
import dev.holdgate.fleet.internal.db.SharedStore;
import dev.holdgate.mcp.internal.Pin;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.FileStore;
import dev.holdgate.spi.state.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "pin",
        description = {
            "Vouch for a server's command or URL and for its tools as they are now, and show what has changed.",
            "A gateway that is running heeds it at once."
        })
final class McpPinCommand extends Action {

    @Option(names = "--state", paramLabel = "DIR", description = "The state directory, made if new.")
    private @Nullable Path state;

    @Mixin
    private FleetOption fleet;

    @Mixin
    private McpServerOptions server;

    @Option(names = "--dry-run", description = "Show what has changed, and pin nothing.")
    private boolean dryRun;

    @Override
    ExitStatus run() {
        if (fleet.isGiven()) {
            return fleet.use(true, database -> pin(new SharedStore(database)));
        }
        if (state == null || Files.exists(state.resolve(DirectoryState.FLEET_MARKER))) {
            throw new Failure(ExitStatus.BAD_INPUT, "give --state, or --fleet for the nodes of a fleet");
        }
        return pin(new FileStore(Disk.system(), state.toAbsolutePath()));
    }

    private ExitStatus pin(Store store) {
        try {
            Pin earlier = earlier(store.get(Pin.NAMESPACE, server.name()));
            Pin pin = Pin.take(server.name(), server.upstream());
            List<String> changes = pin.changesFrom(earlier);
            if (!dryRun) {
                store.put(Pin.NAMESPACE, server.name(), pin.text());
            }
            changes.forEach(terminal.out()::line);
            terminal.out()
                    .line((dryRun ? "would pin " : "pinned ")
                            + Text.count(pin.tools().size(), "tool") + " of " + server.name() + ", with "
                            + Text.count(changes.size(), "change"));
            return ExitStatus.OK;
        } catch (IOException e) {
            throw new Failure(ExitStatus.FAULT, "nothing was pinned: " + Failure.reason(e), e);
        }
    }

    private @Nullable Pin earlier(@Nullable String stored) {
        try {
            return stored == null ? null : Pin.parse(stored);
        } catch (IOException e) {
            terminal.error(Failure.reason(e) + ", so every tool is shown as new");
            return null;
        }
    }
}
