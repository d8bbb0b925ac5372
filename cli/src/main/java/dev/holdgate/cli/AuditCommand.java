package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import dev.holdgate.format.act.ActId;
import dev.holdgate.ped.internal.control.Owner;
import dev.holdgate.ped.internal.control.Owners;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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
    static final class Checkpoint extends Action {
        @Mixin
        private ExistingState state;

        @Override
        ExitStatus run() throws IOException {
            byte[] note = Owners.askIfRunning(state.directory(), Owner::checkpoint)
                    .orElseGet(() -> state.read(audit -> audit.checkpoint().toBytes()));
            new String(note, UTF_8).lines().forEach(terminal.out()::line);
            return ExitStatus.OK;
        }
    }

    @Command(
            name = "receipt",
            description = "Make the receipt of a released act, or of what left a stream that was cut short.")
    static final class Receipt extends Action {
        @Parameters(paramLabel = "ACT", description = "The act's identifier.")
        private String act;

        @Mixin
        private AuditOptions options;

        @Option(names = "--out", paramLabel = "FILE", required = true, description = "A new file for the receipt.")
        private Path out;

        @Override
        ExitStatus run() {
            ActId id = Failure.onBadInput(() -> ActId.parse(act));
            List<String> causes = new ArrayList<>(List.of("the log has no signed release of act " + id));
            byte[] receipt = options.onlyLog()
                    .scan(terminal.progress(), audit -> audit.receipt(id, read -> causes.addAll(read.notes())))
                    .orElseThrow(() -> new Failure(ExitStatus.REFUSED, String.join("; ", causes)));
            try {
                terminal.out().line(Files.write(out, receipt, CREATE_NEW).toString());
                return ExitStatus.OK;
            } catch (IOException e) {
                String reason = e instanceof FileAlreadyExistsException ? "it exists already" : Failure.reason(e);
                throw new Failure(ExitStatus.BAD_INPUT, out + ": " + reason, e);
            }
        }
    }
}
