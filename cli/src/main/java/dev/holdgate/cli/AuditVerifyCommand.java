package dev.holdgate.cli;

import static java.util.stream.Collectors.joining;

import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.cli.terminal.Printer;
import dev.holdgate.cli.terminal.Text;
import dev.holdgate.ped.internal.audit.RecordFields;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.audit.Standing;
import java.util.EnumMap;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Says whether the log is intact, and what that verdict does not cover. */
@Command(name = "verify", description = "Check every record and signature of the log. Damage is exit 3.")
final class AuditVerifyCommand extends Action {
    @Mixin
    private AuditOptions options = new AuditOptions();

    @Option(names = "--json", description = "Print the result as a JSON object.")
    private boolean json;

    @Override
    ExitStatus run() {
        Map<Standing, Long> acts = new EnumMap<>(Standing.class);
        Report found =
                options.read(terminal.progress(), act -> acts.merge(Standing.of(act), 1L, Long::sum), (_, _) -> {});
        if (json) {
            switch (found) {
                case Report.Damaged damage -> terminal.out().line(broken(damage.message()));
                case Report.RolledBack(String message) -> terminal.out().line(broken(message));
                case Report.Intact _ -> {}
            }
        }
        Report.Intact log = AuditOptions.intact(found);
        if (log.countedDenials() > 0) {
            acts.merge(Standing.DENIED, log.countedDenials(), Long::sum);
        }
        if (json) {
            terminal.out().line(json(log, acts));
        } else {
            print(log, acts);
        }
        return ExitStatus.OK;
    }

    private static JsonLine broken(String reason) {
        return new JsonLine().put("intact", false).put("reason", reason);
    }

    private static JsonLine json(Report.Intact log, Map<Standing, Long> acts) {
        JsonLine line = new JsonLine()
                .put("intact", true)
                .put("log", log.checkpoint().origin())
                .put("key", log.checkpoint().signer().id())
                .put("records", log.records())
                .put("archived_records", log.coverage().missingRecords())
                .put("deleted_records", log.from().index() - log.coverage().missingRecords())
                .put("unsigned_records", unsigned(log))
                .put("checkpoints", log.checkpoints())
                .put("closed", log.closed())
                .put("unknown_tails", log.unknownTails())
                .put("restores", log.restores().size());
        for (Standing standing : Standing.values()) {
            line.put(standing.id(), acts.getOrDefault(standing, 0L));
        }
        return line;
    }

    private void print(Report.Intact log, Map<Standing, Long> acts) {
        Printer out = terminal.out();
        out.line("intact: " + Text.count(log.records(), "record") + " of "
                + log.checkpoint().origin() + ", signed by key "
                + log.checkpoint().signer().id());
        String tally = acts.entrySet().stream()
                .map(count -> count.getValue() + " " + count.getKey().words())
                .collect(joining(", "));
        out.line("acts: " + (acts.isEmpty() ? "none" : tally));
        if (acts.containsKey(Standing.IN_DOUBT)) {
            out.line("note: 'holdgate audit list --outcome in_doubt' shows what may have left");
        }
        log.restores().forEach(restore -> out.line("note: " + RecordFields.words(restore)));
        log.coverage().notes().forEach(note -> out.line("note: " + note));
        if (!log.closed()) {
            out.line("note: the owner is running or has crashed, or this is a backup of a running one; "
                    + Text.count(unsigned(log), "record") + " unsigned");
        }
        if (log.unknownTails() > 0) {
            out.line("note: records may have been lost to a power cut, a disk's failure or a restore: "
                    + Text.count(log.unknownTails(), "time"));
        }
        if (!options.hasOutsideKeys()) {
            out.line("note: the keys came from the directory itself: see --key");
        }
        out.line(
                options.hasOutsideCheckpoint()
                        ? "the log continues the outside checkpoint"
                        : "note: a rollback of the whole directory would not show: see --checkpoint");
    }

    private static long unsigned(Report.Intact log) {
        return log.end().index() - log.checkpoint().size();
    }
}
