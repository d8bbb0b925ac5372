package dev.holdgate.cli.report;

import static dev.holdgate.cli.report.Formats.count;

import dev.holdgate.ped.internal.audit.RecordFields;
import dev.holdgate.ped.internal.audit.Report;
import java.util.ArrayList;
import java.util.List;

/** Whether the log verifies, and what that leaves open. */
public record Verdict(boolean isIntact, String headline, String detail, List<String> notes) {
    /** Words an audit's result, given whether its keys and a checkpoint came from outside the directory. */
    public static Verdict of(Report result, boolean outsideKeys, boolean outsideCheckpoint) {
        return switch (result) {
            case Report.Intact log ->
                new Verdict(
                        true,
                        "The log verifies",
                        count(log.records(), "record") + " of "
                                + log.checkpoint().origin() + ", signed by key "
                                + log.checkpoint().signer().id() + "."
                                + (outsideCheckpoint ? " It continues the outside checkpoint." : ""),
                        notes(log, outsideKeys, outsideCheckpoint));
            case Report.Damaged damage -> failed("The log does not verify: it is damaged", damage.message());
            case Report.RolledBack(String message) -> failed("The log does not verify: it was rolled back", message);
        };
    }

    private static Verdict failed(String headline, String detail) {
        return new Verdict(
                false,
                headline,
                detail,
                List.of("The figures below are of what was read before this was found. Do not rely on them."));
    }

    private static List<String> notes(Report.Intact log, boolean outsideKeys, boolean outsideCheckpoint) {
        List<String> notes = new ArrayList<>();
        List<String> found = new ArrayList<>(log.coverage().notes());
        log.restores().forEach(restore -> found.add(RecordFields.words(restore)));
        for (String note : found) {
            notes.add(Character.toUpperCase(note.charAt(0)) + note.substring(1) + ".");
        }
        if (!log.closed()) {
            notes.add("The owner is running or has crashed. Not yet signed: "
                    + count(log.end().index() - log.checkpoint().size(), "record") + ".");
        }
        if (log.unknownTails() > 0) {
            notes.add("Unsynced records may have been lost in " + count(log.unknownTails(), "failure") + ".");
        }
        if (!outsideKeys) {
            notes.add("The keys came from the directory itself. Give your own copy with --key.");
        }
        if (!outsideCheckpoint) {
            notes.add("A rollback of the whole directory would not show without --checkpoint.");
        }
        return notes;
    }
}
