package dev.holdgate.cli;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.cli.terminal.Terminal;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

/** The list of commands, and what they all inherit. */
@Command(
        name = "holdgate",
        description = "Holds a model's output until a policy authorises that exact output, then releases it.",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = HoldgateCommand.Version.class,
        sortOptions = false,
        sortSynopsis = false,
        exitCodeListHeading = "%nExit status, the first that applies:%n",
        exitCodeList = {
            "1:a fault, or an act in doubt",
            "2:bad usage or input",
            "3:denied, pending, or failed verification",
            "0:success"
        })
final class HoldgateCommand {
    private static final List<Class<?>> COMMANDS = List.of(
            ServeCommand.class,
            ClientCommand.class,
            ReleaseCommand.class,
            StreamCommand.class,
            McpCommand.class,
            PolicyCommand.class,
            StatusCommand.class,
            AuditCommand.class,
            ReceiptVerifyCommand.Group.class,
            ReviewCommand.class,
            RevokeCommand.class,
            ResolveCommand.class,
            KeysCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            LogCommand.class,
            PedServeCommand.Group.class,
            DoctorCommand.class,
            CompletionCommand.class,
            HelpCommand.class);

    /** Returns every command. */
    static CommandLine all(Terminal terminal) {
        return with(COMMANDS, terminal);
    }

    /** Returns only the commands that a command line needs, since building them all is much of a start-up's time. */
    static CommandLine neededBy(String[] args, Terminal terminal) {
        String first = args.length == 0 ? "" : args[0];
        if (args.length == 1 && (first.equals("--version") || first.equals("-V"))) {
            return with(List.of(), terminal);
        }
        return COMMANDS.stream()
                .filter(type -> type.getAnnotation(Command.class).name().equals(first))
                .findFirst()
                .map(type -> with(List.of(type), terminal))
                .orElseGet(() -> all(terminal));
    }

    private static CommandLine with(List<Class<?>> commands, Terminal terminal) {
        CommandLine root = new CommandLine(new HoldgateCommand(), new Factory(terminal));
        commands.forEach(root::addSubcommand);
        return root;
    }

    /** Hands the terminal to each command. */
    private record Factory(Terminal terminal) implements CommandLine.IFactory {
        @Override
        public <K> K create(Class<K> type) throws Exception {
            K made = type == PedOptions.class
                    ? type.cast(new PedOptions(terminal))
                    : CommandLine.defaultFactory().create(type);
            if (made instanceof Action action) {
                action.terminal = terminal;
            }
            return made;
        }
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Version.class.getPackage().getImplementationVersion();
            return new String[] {"holdgate " + requireNonNullElse(version, "(not packaged)")};
        }
    }
}
