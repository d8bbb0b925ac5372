package dev.holdgate.cli;

import dev.holdgate.Ped;
import dev.holdgate.cli.terminal.Terminal;
import dev.holdgate.data.Canonical;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.internal.control.Owners;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.spi.ped.PolicyDomain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of a command that releases: the policy that decides, and the state that it owns while it runs. */
final class PedOptions {
    @Option(names = "--policy", paramLabel = "P", required = true, description = "The policy file.")
    private Path policy;

    @Option(names = "--state", paramLabel = "DIR", required = true, description = "The state directory, made if new.")
    private Path state;

    @Option(
            names = "--checkpoint",
            paramLabel = "FILE",
            description = "A further checkpoint to keep, where no restore reaches, so that a rollback is refused.")
    private @Nullable Path checkpoint;

    @Mixin
    private FleetOption fleet;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    private final Terminal terminal;

    PedOptions(Terminal terminal) {
        this.terminal = terminal;
    }

    boolean isInFleet() {
        return fleet.isGiven();
    }

    static boolean isNew(Path state) {
        return Files.notExists(new LogFiles(Disk.system(), state).head());
    }

    Path state() {
        return state;
    }

    /** Returns the files and directories that are the controller's own. */
    List<Path> paths() {
        return Stream.of(policy, state, checkpoint).filter(Objects::nonNull).toList();
    }

    /** A relative path leads to another state from another directory, with nothing revoked or spent, so it says so. */
    PolicyDomain open() {
        boolean isNew = isNew(state);
        PolicyDomain ped = (PolicyDomain) openState();
        if (isNew) {
            String place = Canonical.path(state).toString();
            terminal.err().notice("holdgate: made a new state in " + place, "new_state", place);
            if (!command.commandLine().getParseResult().matchedOptionValue("--json", false)) {
                terminal.err().flushNotice();
            }
        }
        return ped;
    }

    private Ped openState() {
        if (fleet.isGiven() && checkpoint != null) {
            throw new Failure(
                    ExitStatus.BAD_INPUT,
                    "--checkpoint does not go with --fleet, whose database keeps the checkpoints");
        }
        try {
            Owners.requireNotAnothersAsRoot(state);
        } catch (IOException e) {
            throw new Failure(ExitStatus.FAULT, Failure.reason(e), e);
        }
        if (fleet.isGiven()) {
            return EmbeddedPed.open(policy, state, fleet.fleet());
        }
        return checkpoint == null ? EmbeddedPed.open(policy, state) : EmbeddedPed.open(policy, state, checkpoint);
    }

    Receipts receipts() {
        return new Receipts(state);
    }
}
