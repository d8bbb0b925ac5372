package dev.holdgate.cli;

import dev.holdgate.cli.terminal.Text;
import dev.holdgate.data.Canonical;
import dev.holdgate.ped.internal.backup.Backup;
import dev.holdgate.ped.internal.backup.Manifest;
import dev.holdgate.ped.internal.control.Owner;
import dev.holdgate.ped.internal.control.Owners;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.keys.DamagedKeysException;
import dev.holdgate.ped.internal.log.DamageException;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.StateErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Writes a backup, whether or not an owner is running. */
@Command(
        name = "backup",
        description = {
            "Copy a state directory into one file, even while its owner runs.",
            "The file holds the private keys, and only you can read it."
        })
final class BackupCommand extends Action {
    @Mixin
    private ExistingState state;

    @Option(names = "--with-archive", description = "Copy the segments in the log's archive too.")
    private boolean withArchive;

    @Parameters(paramLabel = "FILE", description = "The backup to write. It must not exist.")
    private Path file;

    @Override
    ExitStatus run() {
        Path directory = state.directory().toAbsolutePath();
        requireNewFileOutside(directory);
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        try {
            var _ = Owners.askIfRunning(directory, Owner::checkpoint);
        } catch (IOException e) {
            // An owner on a failing disk is the one that most needs a backup.
            terminal.err().line("note: the owner did not sign its latest records: " + Failure.reason(e));
        }
        Backup.Result result = write(directory, now);
        Manifest made = result.manifest();
        terminal.out().line("backed up " + Text.count(made.records(), "record") + " of " + made.log() + " to " + file);
        if (result.segmentsLeftOut() > 0) {
            terminal.out()
                    .line("note: it leaves out " + Text.count(result.segmentsLeftOut(), "segment")
                            + (withArchive ? " that could not be found" : " from elsewhere: see --with-archive"));
        }
        return ExitStatus.OK;
    }

    private void requireNewFileOutside(Path directory) {
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new Failure(ExitStatus.BAD_INPUT, file + " exists already: name a new file");
        }
        Path folder = file.toAbsolutePath().resolveSibling("");
        if (!Files.isDirectory(folder)) {
            throw new Failure(ExitStatus.BAD_INPUT, folder + ": no such directory");
        }
        if (Canonical.path(folder).startsWith(Canonical.path(directory))) {
            throw new Failure(ExitStatus.BAD_INPUT, file + " is inside the state directory, and would be lost with it");
        }
    }

    private Backup.Result write(Path directory, Instant now) {
        try {
            return Backup.write(new LogFiles(Disk.system(), directory), file, withArchive, now);
        } catch (DamageException | DamagedKeysException e) {
            throw new Failure(ExitStatus.REFUSED, "no backup was made: the state is damaged: " + e.getMessage(), e);
        } catch (IOException e) {
            throw new Failure(ExitStatus.FAULT, "no backup was made: " + StateErrors.detail(e), e);
        }
    }
}
