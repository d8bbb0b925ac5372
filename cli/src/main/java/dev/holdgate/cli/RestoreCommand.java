package dev.holdgate.cli;

import dev.holdgate.cli.terminal.Printer;
import dev.holdgate.cli.terminal.Text;
import dev.holdgate.ped.internal.backup.BadBackupException;
import dev.holdgate.ped.internal.backup.KeptCheckpoint;
import dev.holdgate.ped.internal.backup.Manifest;
import dev.holdgate.ped.internal.backup.Restore;
import dev.holdgate.ped.internal.control.Owners;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.keys.DamagedKeysException;
import dev.holdgate.ped.internal.log.DamageException;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.RollbackException;
import dev.holdgate.ped.internal.log.StateErrors;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Restores a backup, and says what that forgets. */
@Command(name = "restore", description = "Make a state directory from a backup, and verify it.")
final class RestoreCommand extends Action {
    private static final String FORGOTTEN =
            "revocations, spending, marks against duplicates, evidence, and changes to API keys, pins and signing keys";

    /** A sibling of the original would be compared with the original's checkpoint, and could replace that. */
    private static final String REHEARSAL = "To rehearse, restore under another parent folder";

    @Option(names = "--state", paramLabel = "DIR", required = true, description = "A new or empty directory.")
    private Path directory;

    @Option(
            names = "--checkpoint",
            paramLabel = "FILE",
            description = "The checkpoint that the state's owner keeps outside the directory, if it names one.")
    private @Nullable Path checkpoint;

    @Option(
            names = "--accept-rollback",
            description = "Restore even if a checkpoint shows that later records are lost.")
    private boolean acceptRollback;

    @Parameters(paramLabel = "FILE", description = "What 'holdgate backup' wrote.")
    private Path file;

    @Override
    ExitStatus run() {
        requireFile(file);
        if (checkpoint != null) {
            requireFile(checkpoint);
        }
        if (Files.exists(directory) && !Files.isDirectory(directory)) {
            throw new Failure(ExitStatus.BAD_INPUT, directory + " is not a directory");
        }
        Restore.Result result = restore();
        print(result);
        if (result.damage() != null) {
            throw new Failure(
                    ExitStatus.REFUSED, "the state can be used, but older evidence is damaged: " + result.damage());
        }
        return ExitStatus.OK;
    }

    private static void requireFile(Path path) {
        if (!Files.isRegularFile(path)) {
            throw new Failure(ExitStatus.BAD_INPUT, path + ": no such regular file");
        }
    }

    private Restore.Result restore() {
        Disk disk = Disk.system();
        try {
            Owners.requireNotAnothersAsRoot(directory);
            return Restore.run(
                    file,
                    new LogFiles(disk, directory.toAbsolutePath().normalize()),
                    checkpoint == null ? null : disk.follow(checkpoint).toAbsolutePath(),
                    acceptRollback);
        } catch (DirectoryNotEmptyException e) {
            throw new Failure(
                    ExitStatus.BAD_INPUT,
                    directory + " is not empty: stop its owner and move it aside. " + REHEARSAL,
                    e);
        } catch (BadBackupException e) {
            throw new Failure(ExitStatus.BAD_INPUT, file + ": " + e.getMessage(), e);
        } catch (RollbackException e) {
            throw new Failure(
                    ExitStatus.REFUSED,
                    e.getMessage() + ". The state would forget all since the backup: " + FORGOTTEN
                            + ". To replace the state anyway, stop its owner and add --accept-rollback. " + REHEARSAL,
                    e);
        } catch (DamageException | DamagedKeysException e) {
            throw new Failure(ExitStatus.REFUSED, "nothing was restored: the backup is damaged: " + e.getMessage(), e);
        } catch (IOException e) {
            throw new Failure(ExitStatus.FAULT, "nothing was restored: " + StateErrors.detail(e), e);
        }
    }

    private void print(Restore.Result result) {
        Printer out = terminal.out();
        Manifest backup = result.manifest();
        out.line("restored " + Text.count(backup.records(), "record") + " of " + backup.log() + " to " + directory);
        if (result.inFleet()) {
            out.line("note: this is a fleet's node, and lacks its evidence since " + backup.taken() + ". The fleet"
                    + " refuses it if the node ran after that: then keep it for audits, and start a new node");
        } else {
            out.line("note: the state has forgotten all since " + backup.taken() + ": " + FORGOTTEN);
            out.line("note: before it serves, repeat the revocations and 'holdgate client remove' commands since then");
            if (result.checkpoints().isEmpty()) {
                out.line("note: no checkpoint was found to show how much is lost: see --checkpoint");
            }
        }
        for (KeptCheckpoint kept : result.checkpoints()) {
            out.line(
                    kept.loss() == null
                            ? "the log continues " + kept.file()
                            : "rolled back: " + kept.file() + " had " + kept.loss() + ", and a copy is kept beside it");
        }
        if (result.missing() != null) {
            out.line("warning: the log's first records are not at hand: " + result.missing());
        }
        if (result.settings().archive() != null || result.settings().retention() != null) {
            out.line("note: archiving and retention are now off, in case the original still runs: see"
                    + " 'holdgate log settings'");
        }
    }
}
