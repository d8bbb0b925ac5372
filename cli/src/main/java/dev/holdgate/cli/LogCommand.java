package dev.holdgate.cli;

import dev.holdgate.cli.terminal.Printer;
import dev.holdgate.cli.terminal.Text;
import dev.holdgate.data.Canonical;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.control.Owners;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.keys.KeyDirectory;
import dev.holdgate.ped.internal.log.ArchiveSetup;
import dev.holdgate.ped.internal.log.Head;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.LogStart;
import dev.holdgate.ped.internal.log.StateErrors;
import dev.holdgate.ped.internal.log.StorageSettings;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.StateOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands for the log's closed segments. */
@Command(
        name = "log",
        description = "Archive the log's closed segments, and set how long they are kept.",
        subcommands = {LogCommand.Settings.class, LogCommand.Compact.class})
final class LogCommand {
    private static LogFiles files(ExistingState state) {
        return new LogFiles(Disk.system(), state.directory().toAbsolutePath());
    }

    @Command(
            name = "settings",
            description = {
                "Show or change the log's archive and retention period.",
                "They are kept in the state directory. A running owner takes them up within seconds."
            })
    static final class Settings extends Action {
        @Mixin
        private ExistingState state;

        @Option(
                names = "--archive",
                paramLabel = "DIR",
                description =
                        "Move closed segments to a folder in this directory, or find the folder that you moved there.")
        private @Nullable Path archive;

        @Option(names = "--no-archive", description = "Stop moving them. Those that were moved stay where they are.")
        private boolean noArchive;

        @Option(
                names = "--retention",
                paramLabel = "DAYS",
                description =
                        "Delete a segment once it has been closed for this long, as in 400d. It cannot be undone.")
        private @Nullable String retention;

        @Option(names = "--no-retention", description = "Keep every segment.")
        private boolean noRetention;

        @Option(
                names = "--accept-missing",
                description = "Give up lost segments and archives, so that audits start after them, with a note.")
        private boolean acceptMissing;

        @Override
        ExitStatus run() {
            if ((archive != null && noArchive) || (retention != null && noRetention)) {
                throw new Failure(ExitStatus.BAD_INPUT, "an option and its --no- form cannot both be given");
            }
            if (acceptMissing && archive != null) {
                throw new Failure(
                        ExitStatus.BAD_INPUT,
                        "give --archive first, and --accept-missing if segments are still missing");
            }
            LogFiles files = files(state);
            try {
                if (archive != null || noArchive || retention != null || noRetention || acceptMissing) {
                    Owners.requireNotAnothersAsRoot(files.state());
                }
                StorageSettings before = StorageSettings.read(files);
                StorageSettings after = change(before, files);
                if (archive != null) {
                    after = ArchiveSetup.run(after, usable(archive, files), files, head(files));
                } else if (!after.equals(before)) {
                    after.write(files);
                }
                print(after);
                return ExitStatus.OK;
            } catch (IllegalArgumentException e) {
                throw new Failure(ExitStatus.BAD_INPUT, Failure.reason(e), e);
            } catch (IOException e) {
                throw new Failure(ExitStatus.FAULT, "the settings were not changed: " + StateErrors.detail(e), e);
            }
        }

        private StorageSettings change(StorageSettings stored, LogFiles files) throws IOException {
            StorageSettings settings = retention != null || noRetention ? stored.withRetention(period()) : stored;
            if (acceptMissing) {
                settings = settings.withoutMissing(
                        new LogStart(files, keys(files), head(files).segment()), files.disk());
            }
            return noArchive ? settings.withoutArchive(head(files).segment() + 1) : settings;
        }

        private static Head head(LogFiles files) throws IOException {
            byte[] headFile = Head.load(files);
            return Head.read(files, headFile, keys(files));
        }

        private static List<Verifier> keys(LogFiles files) throws IOException {
            return KeyDirectory.publicKeys(files.state().resolve(KeyDirectory.NAME));
        }

        private static Path usable(Path archive, LogFiles files) throws IOException {
            if (!Files.isDirectory(archive)) {
                throw new Failure(ExitStatus.BAD_INPUT, archive + ": no such directory");
            }
            if (Canonical.path(archive).startsWith(Canonical.path(files.state()))) {
                throw new Failure(ExitStatus.BAD_INPUT, "the archive " + archive + " is inside the state directory");
            }
            return Canonical.path(archive);
        }

        /** Only days are taken, so that 6m, meant as months, deletes nothing. */
        private @Nullable Duration period() {
            if (retention != null && !retention.matches("[0-9]{1,9}d")) {
                throw new Failure(ExitStatus.BAD_INPUT, "give --retention as a whole number of days, as in 400d");
            }
            return retention == null ? null : Duration.ofDays(Long.parseLong(retention, 0, retention.length() - 1, 10));
        }

        private void print(StorageSettings settings) {
            Printer out = terminal.out();
            out.line("archive: " + (settings.archive() == null ? "none" : settings.archive()));
            settings.formerArchives()
                    .forEach(former -> out.line("earlier archive: " + former.path()
                            + (former.readOnly() ? " (from before a restore, and only read)" : "")));
            out.line("retention: "
                    + (settings.retention() == null
                            ? "none, so nothing is deleted"
                            : Text.count(settings.retention().toDays(), "day")));
        }
    }

    @Command(
            name = "compact",
            description =
                    "Compress, archive and delete the segments that are due. A running owner does this by itself.")
    static final class Compact extends Action {
        @Mixin
        private ExistingState state;

        @Override
        ExitStatus run() throws IOException {
            try (DirectoryState owned = Owners.open(state.directory(), StateOptions.defaults())) {
                List<String> problems = owned.compact();
                if (!problems.isEmpty()) {
                    throw new Failure(ExitStatus.FAULT, String.join("; ", problems));
                }
                terminal.out().line("the log is compacted");
            } catch (StateException e) {
                if (e.kind() != StateException.Kind.OWNED) {
                    throw e;
                }
                terminal.out().line("an owner is running, and compacts the log by itself");
            }
            return ExitStatus.OK;
        }
    }
}
