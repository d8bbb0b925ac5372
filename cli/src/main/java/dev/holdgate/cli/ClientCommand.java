package dev.holdgate.cli;

import dev.holdgate.Intent;
import dev.holdgate.cli.serve.ApiKeys;
import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.data.Canonical;
import dev.holdgate.ped.internal.control.Owner;
import dev.holdgate.ped.internal.control.Owners;
import dev.holdgate.ped.internal.state.StateOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "client",
        description = "Manage the API keys of 'holdgate serve'. A running server heeds a change at once.",
        subcommands = {ClientCommand.Add.class, ClientCommand.ListKeys.class, ClientCommand.Remove.class})
final class ClientCommand {
    @Command(
            name = "add",
            description = "Make a key and print it. Only its hash is stored, so it cannot be shown again.")
    static final class Add extends Action {
        @Option(
                names = "--state",
                paramLabel = "DIR",
                required = true,
                description = "The state directory, made if new.")
        private Path state;

        @Option(names = "--tenant", paramLabel = "T", required = true, description = "Whose key it is.")
        private String tenant;

        @Option(
                names = "--label",
                paramLabel = "K=V",
                description = "A label of its acts, such as tier=free. Can be repeated.")
        private List<String> labels = new ArrayList<>();

        @Override
        ExitStatus run() {
            try {
                Intent named = LabelOptions.addAll(Intent.to("any").tenant(tenant), labels);
                if (PedOptions.isNew(state)) {
                    // With no owner to answer, asking anything opens the directory, and so sets it up.
                    var _ = Owners.ask(state, StateOptions.defaults(), Owner::revocations);
                    terminal.err().line("holdgate: made a new state in " + Canonical.path(state));
                }
                terminal.out().line(new ApiKeys(state).add(named.tenant().orElseThrow(), named.labels()));
                return ExitStatus.OK;
            } catch (IllegalArgumentException e) {
                throw new Failure(ExitStatus.BAD_INPUT, Failure.reason(e), e);
            } catch (IOException e) {
                throw new Failure(ExitStatus.FAULT, state + ": " + Failure.reason(e), e);
            }
        }
    }

    @Command(name = "list", description = "Print each key's ID, tenant and labels.")
    static final class ListKeys extends Action {
        @Mixin
        private ExistingState state;

        @Option(names = "--json", description = "Print one JSON object a line.")
        private boolean json;

        @Override
        ExitStatus run() throws IOException {
            for (ApiKeys.Entry key : new ApiKeys(state.directory()).list()) {
                if (json) {
                    terminal.out()
                            .line(new JsonLine()
                                    .put("id", key.id())
                                    .put("created", key.created())
                                    .put("tenant", key.tenant())
                                    .putLabels("labels", key.labels()));
                } else {
                    StringBuilder line = new StringBuilder(key.id() + "  " + key.created() + "  " + key.tenant());
                    key.labels()
                            .forEach((name, value) ->
                                    line.append("  ").append(name).append('=').append(value));
                    terminal.out().line(line.toString());
                }
            }
            return ExitStatus.OK;
        }
    }

    @Command(
            name = "remove",
            description = "Refuse a key from now on. Its open answers go on, unless its tenant is revoked.")
    static final class Remove extends Action {
        @Mixin
        private ExistingState state;

        @Parameters(paramLabel = "ID", description = "The key's ID, as 'client list' prints it, or the key itself.")
        private String key;

        @Override
        ExitStatus run() throws IOException {
            Optional<String> id = ApiKeys.idOf(key.strip());
            if (id.isEmpty() || !new ApiKeys(state.directory()).remove(id.get())) {
                throw new Failure(
                        ExitStatus.BAD_INPUT, "there is no such key; 'holdgate client list' prints their IDs");
            }
            terminal.out().line("removed " + id.get());
            return ExitStatus.OK;
        }
    }
}
