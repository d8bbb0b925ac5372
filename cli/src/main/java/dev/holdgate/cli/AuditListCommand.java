package dev.holdgate.cli;

import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.cli.terminal.Text;
import dev.holdgate.format.act.ActId;
import dev.holdgate.ped.internal.audit.ActFields;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.EventFeed;
import dev.holdgate.ped.internal.audit.RecordFields;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.spi.state.RevocationChange;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists acts while it verifies the log, so what it has printed can be relied on only if it then exits 0. */
@Command(
        name = "list",
        description = {
            "List acts, then the revocations and lifts that concern them, and verify the log.",
            "One log's acts come in the order in which they ended. Those of several logs come in the order of their times."
        })
final class AuditListCommand extends Action {
    @Mixin
    private AuditOptions options = new AuditOptions();

    @Mixin
    private ActFilter filter = new ActFilter();

    @Mixin
    private Follower follower = new Follower();

    @Option(names = "--json", description = "Print a JSON object for each act.")
    private boolean json;

    @Option(
            names = "--revocations",
            description = "With --json, also print an object for each revocation, lift and restore.")
    private boolean revocations;

    private final Set<ActId> listedInDoubt = new HashSet<>();
    private boolean anyAct;

    @Override
    ExitStatus run() {
        if (follower.isWanted()) {
            return feed();
        }
        List<AuditOptions.Log> logs = options.logs();
        AuditQuery query = new AuditQuery(filter, terminal.progress());
        List<String> notes = new ArrayList<>();
        try (SortedLines sorted = new SortedLines()) {
            for (AuditOptions.Log log : logs) {
                Report.Intact read = list(query, log, logs.size() == 1 ? null : sorted);
                notes(read).forEach(note -> notes.add(logs.size() == 1 ? note : log.directory() + ": " + note));
            }
            sorted.drain(this::print);
        } catch (IOException e) {
            throw unsorted(e);
        }
        // Programs that read the JSON take every line for an act, unless they ask for more.
        if (!json || revocations) {
            for (RevocationChange change : query.revocations().changes()) {
                print(line(() -> RecordFields.of(change), () -> AuditLines.of(change), null));
            }
            notes.addAll(query.revocations().notes());
        }
        if (!anyAct && !json && !filter.matchesAll()) {
            notes.add(filter.nothingFound());
        }
        notes.forEach(note -> terminal.err().line("note: " + note));
        return ExitStatus.OK;
    }

    /** Prints a log's lines, or leaves them to be sorted among those of others. */
    private Report.Intact list(AuditQuery query, AuditOptions.Log log, @Nullable SortedLines sorted) {
        Path state = sorted == null ? null : log.directory();
        return AuditOptions.intact(query.read(
                log,
                act -> {
                    anyAct = true;
                    if (act.fate() == ActReport.Fate.IN_DOUBT) {
                        listedInDoubt.add(act.descriptor().id());
                    }
                    put(
                            sorted,
                            act.recorded().toEpochMilli(),
                            line(() -> ActFields.of(act), () -> AuditLines.of(act), state));
                },
                (place, record) -> {
                    if (record instanceof Entry.Resolved found
                            && listedInDoubt.remove(found.resolution().act())) {
                        put(
                                sorted,
                                found.wallMillis(),
                                line(() -> RecordFields.of(place.index(), record), () -> AuditLines.of(record), state));
                    } else if (record instanceof Entry.Restored restore && (!json || revocations)) {
                        put(
                                sorted,
                                restore.wallMillis(),
                                line(() -> RecordFields.of(place.index(), record), () -> AuditLines.of(record), state));
                    }
                }));
    }

    private List<String> notes(Report.Intact log) {
        List<String> notes = new ArrayList<>(log.coverage().notes());
        if (json && !revocations) {
            log.restores().forEach(restore -> notes.add(RecordFields.words(restore)));
        }
        if (log.countedDenials() > 0) {
            notes.add("not listed: " + Text.count(log.countedDenials(), "denial") + " counted in a flood");
        }
        if (log.unknownTails() > 0) {
            notes.add("some records may have been lost: see 'holdgate audit verify'");
        }
        return notes;
    }

    private ExitStatus feed() {
        if (options.hasOutsideCheckpoint()) {
            throw new Failure(ExitStatus.BAD_INPUT, "a feed takes no --checkpoint: its cursor shows a rollback");
        }
        return options.onlyLog().read(audit -> follower.run(audit, filter, this::print));
    }

    private void print(EventFeed.Event event) {
        ActReport act = event.act();
        print(line(event::fields, () -> act == null ? AuditLines.of(event.record()) : AuditLines.of(act), null));
    }

    private String line(Supplier<Map<String, Object>> fields, Supplier<String> text, @Nullable Path state) {
        if (!json) {
            return state == null ? text.get() : text.get() + "  [" + state + "]";
        }
        JsonLine line = new JsonLine().putAll(fields.get());
        return (state == null ? line : line.put("state", state.toString())).toString();
    }

    private void put(@Nullable SortedLines sorted, long millis, String line) {
        if (sorted == null) {
            print(line);
            return;
        }
        try {
            sorted.add(millis, line);
        } catch (IOException e) {
            throw unsorted(e);
        }
    }

    private static Failure unsorted(IOException cause) {
        return new Failure(
                ExitStatus.FAULT,
                "so many lines need room in " + System.getProperty("java.io.tmpdir") + " to be sorted: "
                        + Failure.reason(cause),
                cause);
    }

    private void print(String line) {
        terminal.out().line(line);
        if (terminal.out().isBroken()) {
            throw new Failure(ExitStatus.FAULT, "the listing was cut short");
        }
        terminal.progress().restore();
    }
}
