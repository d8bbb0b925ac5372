package dev.holdgate.cli;

import static dev.holdgate.ped.internal.audit.RecordFields.time;
import static java.util.stream.Collectors.joining;

import dev.holdgate.Code;
import dev.holdgate.cli.report.RevocationText;
import dev.holdgate.cli.terminal.Text;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.RecordFields;
import dev.holdgate.ped.internal.audit.Standing;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.spi.state.Matches;
import dev.holdgate.spi.state.ReviewApproval;
import dev.holdgate.spi.state.RevocationChange;
import java.time.Instant;
import java.util.List;

/** The lines of {@code audit list}, for people. Each has a time, an outcome and the rest. */
final class AuditLines {
    private AuditLines() {}

    static String of(ActReport act) {
        Code code = act.code();
        String reason = Standing.reason(act);
        int validations = act.validations().size();
        return line(
                act.recorded(),
                Standing.of(act).words(),
                act.descriptor().id() + "  " + ActText.brief(act.descriptor(), act.content())
                        + policy(act.policyEpochs())
                        + approval(act)
                        + matches(act)
                        + (validations > 1 ? ", validated " + validations + " times" : "")
                        + (code == null ? "" : ": " + code.id() + " (" + act.rule() + ")")
                        + (reason == null ? "" : ": " + reason)
                        + cause(act));
    }

    static String of(RevocationChange change) {
        return line(
                Instant.ofEpochMilli(change.wallMillis()),
                change.lifted() ? "lifted" : "revoked",
                RevocationText.words(change.revocation()) + ", in revocation epoch " + change.epoch()
                        + (change.attribution() == null ? "" : ",") + RevocationText.whoAndWhy(change));
    }

    /** Words any other record that a feed gives out. */
    static String of(Entry record) {
        return switch (record) {
            case Entry.RevokedOrLifted e -> of(e.change());
            case Entry.Resolved e ->
                line(
                        Instant.ofEpochMilli(e.wallMillis()),
                        "resolved",
                        e.resolution().act() + "  " + ResolveCommand.words(e.resolution()));
            case Entry.Restored e -> line(Instant.ofEpochMilli(e.wallMillis()), "restored", RecordFields.words(e));
            case Entry.PolicyAdopted e ->
                line(Instant.ofEpochMilli(e.wallMillis()), "policy adopted", "policy epoch " + e.epoch());
            case Entry.RefusedMany e ->
                line(
                        Instant.ofEpochMilli(e.wallMillis()),
                        "denied",
                        Text.count(e.count(), "act") + " in a flood"
                                + (e.tenant() == null ? "" : ", tenant " + e.tenant()) + ": "
                                + e.code().id());
            default -> throw new IllegalArgumentException("auditors are not shown a record of this type");
        };
    }

    private static String line(Instant time, String outcome, String rest) {
        return time(time) + "  " + outcome + " ".repeat(Math.max(0, 14 - outcome.length())) + "  " + rest;
    }

    private static String policy(List<Long> epochs) {
        return (epochs.size() == 1 ? ", policy epoch " : ", policy epochs ")
                + epochs.stream().map(String::valueOf).collect(joining(" then "));
    }

    private static String cause(ActReport act) {
        RevocationChange cause = act.revocation();
        return cause == null
                ? ""
                : ", at " + time(Instant.ofEpochMilli(cause.wallMillis())) + RevocationText.whoAndWhy(cause);
    }

    private static String matches(ActReport act) {
        Matches matches = act.matches();
        String counts = matches.counts().entrySet().stream()
                .map(each -> each.getKey() + " " + each.getValue())
                .collect(joining(", "));
        return (counts.isEmpty() ? "" : ", matches (" + counts + ")")
                + (act.redactions() == 0 ? "" : ", " + Text.count(act.redactions(), "redaction"))
                + (matches.withheld() == null ? "" : ", result withheld: " + matches.withheld());
    }

    private static String approval(ActReport act) {
        ReviewApproval own = act.approval();
        if (own != null && own.maxActs() > 1) {
            return ", approved by %s for %d acts and %s until %s"
                    .formatted(
                            own.reviewer(),
                            own.maxActs(),
                            Text.size(own.maxBytes()),
                            time(Instant.ofEpochMilli(own.expiryMillis())));
        }
        return act.reviewer().map(name -> ", approved by " + name).orElse("");
    }
}
