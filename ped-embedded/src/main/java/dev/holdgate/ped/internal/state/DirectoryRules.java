package dev.holdgate.ped.internal.state;

import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.SigningKeys;
import dev.holdgate.ped.internal.rename.KnownRule;
import dev.holdgate.ped.internal.rename.LoggedRules;
import dev.holdgate.ped.internal.rename.RuleRecord;
import dev.holdgate.ped.internal.rename.RuleStore;
import dev.holdgate.spi.state.Budget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A directory's record of rules. Any thread may call, without the journal's monitor. */
public final class DirectoryRules implements RuleStore {
    private final LogFiles files;
    private final SigningKeys keys;
    private final StateTables tables;
    private final EpochChanges changes;

    DirectoryRules(LogFiles files, SigningKeys keys, StateTables tables, EpochChanges changes) {
        this.files = files;
        this.keys = keys;
        this.tables = tables;
        this.changes = changes;
    }

    @Override
    public Adopted adoptPolicy(Digest policy, Function<Past, RuleRecord> revision) {
        return changes.exclusively(() -> {
            RuleRecord revised = revise(policy, revision);
            return new Adopted(changes.adoptPolicy(policy), revised);
        });
    }

    /** Returns the rules in its record, or none if it has no record. */
    List<KnownRule> remembered() {
        RuleRecord stored = read();
        return stored == null ? List.of() : stored.rules();
    }

    /** Returns the rules that this directory's log shows, for a fleet that has no record of them. */
    public LoggedRules logged() {
        return new LoggedRules(files, keys.verifiers(), Map.of());
    }

    private @Nullable RuleRecord read() {
        try {
            return RuleRecord.read(files.disk(), files.state());
        } catch (IOException e) {
            throw new UncheckedIOException("the record of rules cannot be read: " + e, e);
        }
    }

    /** It is stored before its policy is adopted. If a crash comes between, the old policy is one more rename. */
    private RuleRecord revise(Digest policy, Function<Past, RuleRecord> revision) {
        RuleRecord stored = read();
        List<KnownRule> known = stored == null ? fromLog() : stored.rules();
        Past past;
        synchronized (tables.journal) {
            past = new Past(
                    known, tables.budgets.accounts().rulesWithSpending()::contains, tables.inForce.hasPolicy(policy));
        }
        RuleRecord next = revision.apply(past);
        if (!next.equals(stored)) {
            try {
                files.disk().replace(files.state().resolve(RuleRecord.FILE), next.encode());
            } catch (IOException e) {
                throw new UncheckedIOException("the record of rules cannot be written: " + e, e);
            }
        }
        return next;
    }

    private List<KnownRule> fromLog() {
        Map<ActId, Duration> marked;
        Set<String> spending;
        synchronized (tables.journal) {
            marked = tables.marks.inForce(tables.budgets.millis());
            spending = tables.budgets.accounts().rulesWithSpending();
        }
        if (marked.isEmpty() && spending.isEmpty()) {
            return List.of();
        }
        LoggedRules logged = new LoggedRules(files, keys.verifiers(), marked);
        logged.marking().forEach(this::startTally);
        tables.journal.sync(tables.journal.size());
        return logged.including(spending);
    }

    /** Starts the tally of a rule whose marks were made without one. */
    private void startTally(String rule, Duration window) {
        List<Budget> tally = List.of(PreparedAct.tally(rule, window));
        try {
            while (true) {
                tables.budgets.accounts().load(tally);
                synchronized (tables.journal) {
                    if (tables.budgets.accounts().areInMemory(tally)) {
                        tables.budgets.countOneAct(tally.getFirst());
                        return;
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("the budgets cannot be read: " + e, e);
        } catch (Refusal e) {
            throw new IllegalStateException("a tally has no limit", e);
        }
    }
}
