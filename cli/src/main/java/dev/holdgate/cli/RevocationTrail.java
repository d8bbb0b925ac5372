package dev.holdgate.cli;

import dev.holdgate.cli.report.RevocationText;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.Period;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.Revocation.Scope;
import dev.holdgate.spi.state.RevocationChange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The revocations and lifts that concern a query: those of a name that it asks for, or that cover an act that it found.
 * They count from the query's start, or from that act, to the log's end. A query with no condition but a period has all.
 */
final class RevocationTrail {
    /** Past this many names, every revocation of a further name's scope counts. */
    private static final int MAX_NAMES = 100_000;

    /** From when each name's revocations count, in milliseconds. */
    private final Map<Revocation, Long> names = new HashMap<>();

    private final Map<Scope, Long> scopes = new EnumMap<>(Scope.class);
    private final Set<RevocationChange> causes = new LinkedHashSet<>();
    private final List<Set<RevocationChange>> logs = new ArrayList<>();
    private final Set<Revocation> undated = new LinkedHashSet<>();

    RevocationTrail(ActFilter query) {
        Instant since = query.since();
        long fromMillis =
                since == null ? Long.MIN_VALUE : Period.between(since, null).firstMillis();
        if (query.conditions().isEmpty()) {
            List.of(Scope.values()).forEach(scope -> scopes.put(scope, fromMillis));
        }
        for (Revocation named : query.revocable()) {
            names.put(named, fromMillis);
            names.put(Revocation.EVERYTHING, fromMillis);
        }
    }

    void startLog() {
        logs.add(new LinkedHashSet<>());
    }

    void add(Entry record) {
        if (record instanceof Entry.RevokedOrLifted change) {
            logs.getLast().add(change.change());
        } else if (record instanceof Entry.StillRevoked restated) {
            if (restated.origin() == null) {
                undated.add(restated.revocation().canonical());
            } else {
                logs.getLast().add(restated.origin().change());
            }
        }
    }

    /** Takes an act that the query found. */
    void add(ActReport act) {
        long millis = act.recorded().toEpochMilli();
        RevocationChange cause = act.revocation();
        if (cause != null) {
            causes.add(cause);
            names.merge(cause.revocation().canonical(), millis, Math::min);
        } else if (Revocation.RULE.equals(act.rule())
                && act.descriptor().subject().consequence().equals(ConsequenceClass.PAYMENT)) {
            // The log does not name a payment's payee, so it may have been any that was revoked then.
            scopes.merge(Scope.PAYEE, millis, Math::min);
        }
        for (Revocation each : Revocation.covering(act.descriptor())) {
            // The revocation of one act matters only if it stopped that act.
            if (each.scope() != Scope.ACT && millis < fromMillis(each)) {
                if (names.size() < MAX_NAMES) {
                    names.put(each, millis);
                } else {
                    scopes.put(each.scope(), millis);
                }
            }
        }
    }

    /** Returns whether a change counts, by the query and the acts that have been added so far. */
    boolean concerns(RevocationChange change) {
        return change.wallMillis() >= fromMillis(change.revocation().canonical());
    }

    private long fromMillis(Revocation name) {
        return Math.min(names.getOrDefault(name, Long.MAX_VALUE), scopes.getOrDefault(name.scope(), Long.MAX_VALUE));
    }

    /** Returns them by time. The nodes of a fleet record the same changes, and each comes once. */
    List<RevocationChange> changes() {
        Set<RevocationChange> all = new LinkedHashSet<>(causes);
        for (Set<RevocationChange> log : logs) {
            Map<Revocation, List<RevocationChange>> byName = new HashMap<>();
            for (RevocationChange change : log) {
                Revocation name = change.revocation().canonical();
                long fromMillis = fromMillis(name);
                if (change.lifted() && change.wallMillis() < fromMillis) {
                    byName.remove(name);
                } else if (fromMillis != Long.MAX_VALUE) {
                    byName.computeIfAbsent(name, _ -> new ArrayList<>()).add(change);
                }
            }
            byName.values().forEach(all::addAll);
        }
        return all.stream()
                .sorted(Comparator.comparingLong(RevocationChange::wallMillis)
                        .thenComparingLong(RevocationChange::epoch))
                .toList();
    }

    /** Returns a note for each that release 0.1.0 made in a segment that was not read, since none restates its time. */
    List<String> notes() {
        Set<Revocation> unexplained = new LinkedHashSet<>(undated);
        logs.forEach(log -> log.stream()
                .filter(change -> !change.lifted())
                .forEach(change -> unexplained.remove(change.revocation().canonical())));
        return unexplained.stream()
                .filter(name -> fromMillis(name) != Long.MAX_VALUE)
                .map(name -> RevocationText.words(name) + " was revoked in a segment that was not read")
                .toList();
    }
}
