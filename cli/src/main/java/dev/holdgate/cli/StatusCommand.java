package dev.holdgate.cli;

import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.data.Canonical;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.control.Owner;
import dev.holdgate.ped.internal.control.OwnerStatus;
import dev.holdgate.ped.internal.control.Owners;
import dev.holdgate.ped.internal.state.StateSummary;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = {
            "Show a controller's readiness, policy, load, fullest budgets and disk, and whether a rollback would be noticed.",
            "It only reads. A sound state exits with 0, whether or not a controller is running or ready."
        })
final class StatusCommand extends Action {
    @Mixin
    private ExistingState state;

    @Option(names = "--json", description = "Print a JSON object.")
    private boolean json;

    @Override
    ExitStatus run() {
        StateSummary found = state.inspect(this::read);
        Path directory = Canonical.path(state.directory());
        StatusReport report = new StatusReport(directory, found, found.closed() ? null : askOwner(directory));
        if (json) {
            terminal.out().line(report.json());
        } else {
            report.lines().forEach(terminal.out()::line);
        }
        return ExitStatus.OK;
    }

    /** A state that is refused is a finding too, so it has its line of JSON. */
    private StateSummary read(Path directory) {
        try {
            return StateSummary.read(directory);
        } catch (StateException e) {
            if (json) {
                terminal.out()
                        .line(new JsonLine()
                                .put("state", Canonical.path(directory).toString())
                                .put("problem", e.kind().name().toLowerCase(Locale.ROOT))
                                .put("reason", Failure.reason(e)));
            }
            throw e;
        }
    }

    private static @Nullable OwnerStatus askOwner(Path directory) {
        try {
            return Owners.askIfRunning(directory, Owner::status).orElse(null);
        } catch (IOException _) {
            return null;
        }
    }
}
