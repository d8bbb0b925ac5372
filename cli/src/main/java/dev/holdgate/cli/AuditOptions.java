package dev.holdgate.cli;

import dev.holdgate.cli.terminal.Progress;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Option;

/** The logs that a command reads, and what it holds them to. */
final class AuditOptions {
    @Option(
            names = "--state",
            paramLabel = "DIR",
            required = true,
            description = "The state directory. list, report and policy take several, and read them as one.")
    private List<Path> states = new ArrayList<>();

    @Option(
            names = "--checkpoint",
            paramLabel = "FILE",
            description = "A checkpoint kept outside the directory, which the log must continue. One for each --state.")
    private List<Path> checkpoints = new ArrayList<>();

    @Option(
            names = "--key",
            paramLabel = "PUBLIC_KEY",
            description = "Trust only this key, or file of keys, and not the directory's own list. Can be repeated.")
    private List<String> keys = new ArrayList<>();

    @Option(
            names = "--archive",
            paramLabel = "DIR",
            description = "Where you have moved old segments. Can be repeated; with several states, one for each.")
    private List<Path> archives = new ArrayList<>();

    /** One state directory's log, with the options that belong to it. */
    record Log(Path directory, UnaryOperator<Audit> options) {
        <T> T scan(Progress progress, Function<Audit, T> reading) {
            return ExistingState.at(directory).scan(progress, audit -> reading.apply(options.apply(audit)));
        }

        <T> T read(Function<Audit, T> reading) {
            return ExistingState.at(directory).read(audit -> reading.apply(options.apply(audit)));
        }
    }

    /** Returns the logs in the order given. A mistyped path is found before any of them is read. */
    List<Log> logs() {
        requireOneEach("--checkpoint", checkpoints);
        if (states.size() > 1) {
            requireOneEach("--archive", archives);
        }
        List<Log> logs = new ArrayList<>();
        Map<Path, Path> seen = new HashMap<>();
        for (Path state : states) {
            if (seen.put(real(ExistingState.at(state).directory()), state) != null) {
                throw new Failure(ExitStatus.BAD_INPUT, state + ": it is given twice");
            }
            int place = logs.size();
            logs.add(new Log(state, audit -> configure(audit, place)));
        }
        return logs;
    }

    Log onlyLog() {
        if (states.size() > 1) {
            throw new Failure(ExitStatus.BAD_INPUT, "this reads one log: give one --state, and run it for each node");
        }
        return logs().getFirst();
    }

    private void requireOneEach(String option, List<Path> given) {
        if (!given.isEmpty() && given.size() != states.size()) {
            throw new Failure(ExitStatus.BAD_INPUT, "give " + option + " once for each --state, in the same order");
        }
    }

    private static Path real(Path directory) {
        try {
            return directory.toRealPath();
        } catch (IOException e) {
            throw Failure.unreadable(directory, e);
        }
    }

    /** Reports each act and each record of the only log, and returns what the audit found. */
    Report read(Progress progress, Consumer<ActReport> acts, Audit.Records records) {
        return onlyLog().scan(progress, audit -> audit.list(acts, records));
    }

    /** Fails, and names the place, unless the log has proved intact. */
    static Report.Intact intact(Report result) {
        return switch (result) {
            case Report.Intact intact -> intact;
            case Report.Damaged damage ->
                throw new Failure(ExitStatus.REFUSED, "the evidence is damaged: " + damage.message());
            case Report.RolledBack(String message) -> throw new Failure(ExitStatus.REFUSED, message);
        };
    }

    boolean hasOutsideCheckpoint() {
        return !checkpoints.isEmpty();
    }

    boolean hasOutsideKeys() {
        return !keys.isEmpty();
    }

    private Audit configure(Audit plain, int place) {
        Audit audit = plain;
        if (!checkpoints.isEmpty()) {
            Path checkpoint = checkpoints.get(place);
            if (!Files.isRegularFile(checkpoint)) {
                throw new Failure(ExitStatus.BAD_INPUT, checkpoint + ": no such regular file");
            }
            audit = audit.withOutsideCheckpoint(checkpoint);
        }
        for (Path archive : states.size() == 1 || archives.isEmpty() ? archives : List.of(archives.get(place))) {
            if (!Files.isDirectory(archive)) {
                throw new Failure(ExitStatus.BAD_INPUT, archive + ": no such directory");
            }
            audit = audit.withArchive(archive);
        }
        return keys.isEmpty() ? audit : audit.withKeys(SmallFiles.publicKeys(keys));
    }
}
