package dev.holdgate.cli;

import dev.holdgate.format.act.ActId;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.EventFeed;
import dev.holdgate.ped.internal.log.Entry;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/**
 * Chooses a feed's events as a listing does: the acts that match, their resolutions, and the revocations of the names
 * asked for. No choice depends on where the feed began, so a restart changes none.
 */
final class EventFilter {
    private final ActFilter filter;
    private final Audit log;
    private final RevocationTrail revocations;

    EventFilter(ActFilter filter, Audit log) {
        this.filter = filter;
        this.log = log;
        this.revocations = new RevocationTrail(filter);
    }

    boolean matches(EventFeed.Event event) {
        ActReport act = event.act();
        if (act != null) {
            return filter.matches(act);
        }
        return switch (event.record()) {
            case Entry.RefusedMany flood -> filter.matches(flood);
            case Entry.RevokedOrLifted change -> revocations.concerns(change.change());
            case Entry.Resolved resolved ->
                filter.matchesAll()
                        || matchingInDoubt().contains(resolved.resolution().act());
            // A policy or a restore concerns every act.
            default -> true;
        };
    }

    /** A resolution has only its act's ID. It is rare, and making it took the same pass over the log. */
    private Set<ActId> matchingInDoubt() {
        Set<ActId> found = new HashSet<>();
        try {
            log.listUnbroken(
                    act -> {
                        if (act.fate() == ActReport.Fate.IN_DOUBT && filter.matches(act)) {
                            found.add(act.descriptor().id());
                        }
                    },
                    (_, _) -> {});
        } catch (IOException e) {
            throw new Failure(ExitStatus.FAULT, "a resolved act cannot be looked up: " + Failure.reason(e), e);
        }
        return found;
    }
}
