package dev.holdgate.cli;

import static java.util.Objects.requireNonNullElse;

import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

/** The list of commands, and what they all inherit. */
@Command(
        name = "holdgate",
        description = "Holds a model's output until a policy authorises that exact output, then releases it.",
        subcommands = {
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
            PedServeCommand.Group.class,
            DoctorCommand.class
        },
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
    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Version.class.getPackage().getImplementationVersion();
            return new String[] {"holdgate " + requireNonNullElse(version, "(not packaged)")};
        }
    }
}
