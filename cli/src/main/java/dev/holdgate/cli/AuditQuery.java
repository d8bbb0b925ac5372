package dev.holdgate.cli;

import dev.holdgate.cli.terminal.Progress;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.LogPosition;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** One pass of a filter over the logs that a command was given. It gathers the revocations that concern it. */
final class AuditQuery {
    private final ActFilter filter;
    private final Progress progress;
    private final RevocationTrail revocations;
    private final Map<String, Path> read = new HashMap<>();

    AuditQuery(ActFilter filter, Progress progress) {
        filter.requirePeriod();
        this.filter = filter;
        this.progress = progress;
        this.revocations = new RevocationTrail(filter);
    }

    /** Reports the acts that match, and every record that is read. */
    Report read(AuditOptions.Log log, Consumer<ActReport> found, Audit.Records records) {
        revocations.startLog();
        Report result = log.scan(
                progress,
                audit -> audit.between(filter.since(), filter.until())
                        .list(
                                act -> {
                                    if (filter.matches(act)) {
                                        revocations.add(act);
                                        found.accept(act);
                                    }
                                },
                                new Audit.Records() {
                                    @Override
                                    public void visit(LogPosition place, Entry record) {
                                        revocations.add(record);
                                        records.visit(place, record);
                                    }

                                    @Override
                                    public void skippedOver(Entry.RevokedOrLifted change) {
                                        revocations.add(change);
                                    }
                                }));
        Path twin = result instanceof Report.Intact intact
                ? read.put(intact.checkpoint().origin(), log.directory())
                : null;
        if (twin != null) {
            throw new Failure(
                    ExitStatus.BAD_INPUT,
                    twin + " and " + log.directory() + " are copies of one log, whose acts would count twice");
        }
        return result;
    }

    RevocationTrail revocations() {
        return revocations;
    }
}
