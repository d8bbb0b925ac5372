package dev.holdgate.cli;

import static dev.holdgate.cli.report.RevocationText.word;
import static dev.holdgate.cli.report.RevocationText.words;

import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.data.Names;
import dev.holdgate.fleet.internal.db.FleetEpochs;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.RecordFields;
import dev.holdgate.ped.internal.control.Owners;
import dev.holdgate.ped.internal.control.Revoking;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.rename.RuleRecord;
import dev.holdgate.ped.internal.state.Revocations;
import dev.holdgate.ped.internal.state.StateOptions;
import dev.holdgate.ped.internal.state.StateSummary;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.Revocation.Scope;
import dev.holdgate.spi.state.RevocationChange;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "revoke",
        description = {
            "Stop a set of acts from taking effect, whether or not a server is running.",
            "Once it has returned, nothing more that it covers is released."
        })
final class RevokeCommand extends Action {

    @Option(
            names = "--state",
            paramLabel = "DIR",
            description = "The state directory. That of a running node reaches its whole fleet.")
    private @Nullable Path state;

    @Mixin
    private FleetOption fleet;

    @ArgGroup(multiplicity = "1")
    private Target target;

    @Option(names = "--lift", description = "Lift that revocation instead.")
    private boolean lift;

    @Option(
            names = "--by",
            paramLabel = "NAME",
            description = "Who makes the change, for the log. The default is your user name, also under sudo.")
    private @Nullable String by;

    @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the log.")
    private @Nullable String reason;

    @Option(
            names = "--checkpoint",
            paramLabel = "FILE",
            description = "The owner's outside checkpoint, to check and update if no owner is running.")
    private @Nullable Path checkpoint;

    @Option(names = "--json", description = "Print lines of JSON.")
    private boolean json;

    /** Exactly one is set. */
    static final class Target {
        @Option(names = "--act", paramLabel = "ID", description = "One act.")
        private @Nullable String act;

        @Option(names = "--tenant", paramLabel = "NAME", description = "The acts of a tenant.")
        private @Nullable String tenant;

        @Option(names = "--agent", paramLabel = "NAME", description = "The acts of an agent, and its delegates.")
        private @Nullable String agent;

        @Option(names = "--task", paramLabel = "NAME", description = "The acts of a delegated task.")
        private @Nullable String task;

        @Option(names = "--model", paramLabel = "NAME", description = "The outputs of a model.")
        private @Nullable String model;

        @Option(
                names = {"--to", "--destination"},
                paramLabel = "NAME",
                description = "The acts that go to a destination.")
        private @Nullable String destination;

        @Option(names = "--payee", paramLabel = "ACCOUNT", description = "The payments to a payee.")
        private @Nullable String payee;

        @Option(names = "--everything", description = "Every act.")
        private boolean everything;

        @Option(
                names = "--list",
                description =
                        "Change nothing, and list the revocations in force. --json adds who made each, when and why.")
        private boolean list;

        private Revocation revocation() {
            if (act != null) {
                return new Revocation(Scope.ACT, ActId.parse(act).toString());
            } else if (tenant != null) {
                return named(Scope.TENANT, tenant);
            } else if (agent != null) {
                return named(Scope.AGENT, agent);
            } else if (task != null) {
                return named(Scope.TASK, task);
            } else if (model != null) {
                return named(Scope.MODEL, model);
            } else if (destination != null) {
                return named(Scope.DESTINATION, destination);
            } else if (payee != null) {
                return named(Scope.PAYEE, payee);
            } else if (everything) {
                return Revocation.EVERYTHING;
            }
            throw new IllegalArgumentException("say what to revoke");
        }

        /** An empty name is most often an unset shell variable, and revoking it would only seem to have worked. */
        private static Revocation named(Scope scope, String name) {
            if (name.isEmpty()) {
                throw new IllegalArgumentException("the name of the " + word(scope) + " is empty");
            }
            return new Revocation(scope, Names.checked(word(scope), name));
        }
    }

    @Override
    ExitStatus run() {
        if (target.list) {
            return list();
        }
        Revocation revocation;
        Attribution attribution;
        try {
            attribution = new Attribution(by == null ? user() : by, reason == null ? "" : reason);
            revocation =
                    lift ? target.revocation().canonical() : target.revocation().wellFormed();
        } catch (IllegalArgumentException e) {
            throw new Failure(ExitStatus.BAD_INPUT, Failure.reason(e), e);
        }
        Epochs epochs =
                ask(owner -> lift ? lift(owner, revocation, attribution) : owner.revoke(revocation, attribution));
        String outcome = lift ? "lifted" : "revoked";
        if (json) {
            JsonLine line = new JsonLine()
                    .putAll(RecordFields.of(revocation))
                    .put("outcome", outcome)
                    .put("epoch", epochs.revocation());
            lookUp(revocation).ifPresent(search -> search.addTo(line));
            terminal.out().line(line);
        } else {
            terminal.out().line(outcome + ": " + words(revocation) + ", in revocation epoch " + epochs.revocation());
            var _ = lookUp(revocation);
        }
        return ExitStatus.OK;
    }

    /** Under sudo, the service's own account would not say who it was. */
    private static String user() {
        String own = Attribution.ofThisUser().by();
        String caller = System.getenv("SUDO_USER");
        return caller == null || caller.isBlank() || caller.equals(own) ? own : caller + " as " + own;
    }

    /** Says if a name is unknown. It comes after the revocation, which neither waits for it nor fails with it. */
    private Optional<NameSearch> lookUp(Revocation revocation) {
        if (lift) {
            return Optional.empty();
        }
        NameSearch search = new NameSearch(revocation);
        try {
            if (fleet.isGiven()) {
                fleet.rules().ifPresent(search::inPolicy);
            }
            if (state != null) {
                search.inPolicy(RuleRecord.read(Disk.system(), state));
                search.inLog(Audit.of(state));
            }
        } catch (IOException | StateException | Failure e) {
            terminal.err().line("holdgate: the name could not be looked up: " + Failure.reason(e));
            return Optional.empty();
        }
        search.finding(state == null ? "the fleet's policy, and no node's log was read" : "this state")
                .ifPresent(finding -> terminal.err().line("holdgate: the " + words(revocation) + finding));
        return Optional.of(search);
    }

    private interface Request<T> {
        T of(Revoking place) throws IOException;
    }

    /** A fleet's revocations, reached through its database alone. */
    private record InFleet(FleetEpochs fleet) implements Revoking {
        @Override
        public Epochs revoke(Revocation revocation, Attribution attribution) throws IOException {
            return fleet.revoke(revocation, attribution);
        }

        @Override
        public Epochs lift(Revocation revocation, Attribution attribution) throws IOException {
            return fleet.lift(revocation, attribution);
        }

        @Override
        public List<Revocation> revocations() throws IOException {
            return Revocations.listed(fleet.revocations());
        }

        @Override
        public List<RevocationChange> origins() throws IOException {
            return fleet.origins();
        }
    }

    private <T> T ask(Request<T> request) {
        if (fleet.isGiven()) {
            return fleet.use(false, database -> request.of(new InFleet(new FleetEpochs(database))));
        }
        if (state == null) {
            throw new Failure(ExitStatus.BAD_INPUT, "give --state or --fleet");
        }
        return ExistingState.at(state).ask(StateOptions.defaults().withOutsideCheckpoint(checkpoint), request::of);
    }

    private static Epochs lift(Revoking owner, Revocation revocation, Attribution attribution) throws IOException {
        if (!owner.revocations().contains(revocation)) {
            throw new Failure(ExitStatus.BAD_INPUT, "there is no revocation of " + words(revocation) + ": see --list");
        }
        return owner.lift(revocation, attribution);
    }

    private ExitStatus list() {
        if (lift || by != null || reason != null) {
            throw new Failure(ExitStatus.BAD_INPUT, "--list changes nothing, so it takes no --lift, --by or --reason");
        }
        Listing found = listing();
        List<Revocation> all = found.revocations();
        Map<Revocation, RevocationChange> origins = new HashMap<>();
        found.origins().forEach(origin -> origins.put(origin.revocation().canonical(), origin));
        for (Revocation each : all) {
            RevocationChange origin = origins.get(each);
            JsonLine line =
                    new JsonLine().putAll(origin == null ? RecordFields.of(each) : RecordFields.details(origin));
            terminal.out().line(json ? line.toString() : words(each));
        }
        if (all.isEmpty() && !json) {
            terminal.err().line("Nothing is revoked.");
        }
        return ExitStatus.OK;
    }

    private record Listing(List<Revocation> revocations, List<RevocationChange> origins) {}

    /** Owning a state writes to it, and would upgrade one of an earlier release. So one with no owner is only read. */
    private Listing listing() {
        Request<Listing> request = place -> new Listing(place.revocations(), json ? place.origins() : List.of());
        if (fleet.isGiven() || state == null || checkpoint != null) {
            return ask(request);
        }
        Path directory = ExistingState.at(state).directory();
        try {
            return Owners.askIfRunning(directory, request::of).orElseGet(() -> {
                StateSummary found = StateSummary.read(directory);
                // A stopped node's revocations may be stale, and asking says so.
                return found.rollbackCheck() == StateSummary.RollbackCheck.FLEET
                        ? ask(request)
                        : new Listing(found.revocations(), found.origins());
            });
        } catch (IOException e) {
            throw new Failure(ExitStatus.FAULT, Failure.reason(e), e);
        }
    }
}
