package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import dev.holdgate.cli.terminal.Terminal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.ped.internal.control.Owner;
import dev.holdgate.ped.internal.control.Owners;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that read evidence. None owns the directory or needs a private key. */
@Command(
        name = "audit",
        description = "Read and verify the evidence log.",
        subcommands = {
            AuditVerifyCommand.class,
            AuditListCommand.class,
            AuditReportCommand.class,
            AuditPolicyCommand.class,
            AuditCommand.Checkpoint.class,
            AuditCommand.Receipt.class
        })
final class AuditCommand {
    @Command(
            name = "checkpoint",
            description = "Print the latest signed checkpoint, to keep elsewhere. A running owner signs a fresh one.")
    static final class Checkpoint implements Action {
        @Mixin
        private ExistingState state = new ExistingState();

        private final Terminal terminal;

        Checkpoint(Terminal terminal) {
            this.terminal = terminal;
        }

        @Override
        public ExitStatus run() {
            try {
                byte[] note = Owners.askIfRunning(state.directory(), Owner::checkpoint)
                        .orElseGet(() -> state.read(audit -> audit.checkpoint().toBytes()));
                new String(note, UTF_8).lines().forEach(terminal.out()::line);
                return ExitStatus.OK;
            } catch (IOException e) {
                throw new Failure(ExitStatus.FAULT, Failure.reason(e), e);
            }
        }
    }

    @Command(
            name = "receipt",
            description = "Make the receipt of a released act, or of what left a stream that was cut short.")
    @SuppressWarnings("NullAway.Init") // Picocli sets the fields.
    static final class Receipt implements Action {
        @Parameters(paramLabel = "ACT", description = "The act's identifier.")
        private String act;

        @Mixin
        private AuditOptions options;

        @Option(names = "--out", paramLabel = "FILE", required = true, description = "A new file for the receipt.")
        private Path out;

        private final Terminal terminal;

        Receipt(Terminal terminal) {
            this.terminal = terminal;
        }

        @Override
        public ExitStatus run() {
            ActId id = id();
            byte[] receipt = options.onlyLog()
                    .scan(terminal.progress(), audit -> audit.receipt(id))
                    .orElseThrow(() -> new Failure(ExitStatus.REFUSED, "the log has no signed release of act " + id));
            try {
                terminal.out().line(Files.write(out, receipt, CREATE_NEW).toString());
                return ExitStatus.OK;
            } catch (IOException e) {
                String reason = e instanceof FileAlreadyExistsException ? "it exists already" : Failure.reason(e);
                throw new Failure(ExitStatus.BAD_INPUT, out + ": " + reason, e);
            }
        }

        private ActId id() {
            try {
                return ActId.parse(act);
            } catch (IllegalArgumentException e) {
                throw new Failure(ExitStatus.BAD_INPUT, Failure.reason(e), e);
            }
        }
    }
}
