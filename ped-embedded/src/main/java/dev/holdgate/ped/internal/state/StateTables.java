package dev.holdgate.ped.internal.state;

import dev.holdgate.ped.internal.budget.Budgets;
import dev.holdgate.ped.internal.budget.Uptime;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.EvidenceLog;
import dev.holdgate.ped.internal.log.Journal;
import dev.holdgate.ped.internal.log.PolicyTexts;
import dev.holdgate.ped.internal.log.Tables;
import dev.holdgate.ped.internal.log.Warnings;
import dev.holdgate.platform.Clock;
import dev.holdgate.platform.Platform;
import dev.holdgate.platform.Scheduler.Duty;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;

/** All that an owner keeps in step with its log. It takes the journal's monitor itself, except in {@link #opening}. */
final class StateTables implements Tables {
    final Journal journal;
    final InForce inForce;
    final PolicyTexts policyTexts;
    final Budgets budgets;
    final Marks marks;
    final OpenActs acts;
    final DenialLog denials;
    private final Clock clock;
    private final Executor background;

    StateTables(EvidenceLog log, Platform platform, Recovery found, Uptime uptime) {
        this.journal = log.journal();
        this.clock = platform.clock();
        this.background = platform.scheduler();
        this.inForce = new InForce(journal, clock, found.replay());
        this.policyTexts = found.replay().policyTexts;
        this.budgets = new Budgets(found.budgets(), journal, clock, uptime);
        this.marks = found.replay().marks;
        this.acts = new OpenActs(journal, clock, inForce, budgets, marks);
        this.denials = new DenialLog(log, clock);
    }

    @Override
    public List<Entry> opening() {
        List<Entry> opening = new ArrayList<>();
        inForce.restate(opening);
        Set<Long> earlier = acts.policyEpochs();
        policyTexts.restate(opening, epoch -> epoch >= inForce.epochs().policy() || earlier.contains(epoch));
        acts.restate(opening);
        return opening;
    }

    @Override
    public void restate(AfterBatch afterBatch) throws IOException {
        recordTime();
        budgets.accounts().restate(afterBatch);
        marks.restate(journal, budgets.millis(), afterBatch);
    }

    @Override
    public long certainMillis() {
        return budgets.certainMillis();
    }

    @Override
    public void recordTime() {
        synchronized (journal) {
            budgets.recordTime();
        }
    }

    @Override
    public long size() {
        synchronized (journal) {
            return budgets.accounts().size() + marks.size();
        }
    }

    @Override
    public long tidy() throws IOException {
        budgets.accounts().tidy();
        String warning;
        synchronized (journal) {
            long waitNanos = denials.nanosToSummary();
            if (waitNanos > 0) {
                return waitNanos;
            }
            warning = denials.summarise();
        }
        if (warning != null) {
            Warnings.logLater(background, warning);
        }
        return Duty.IDLE;
    }

    /** Ends the acts that are still open, hands back the budgets' reservations, and records a clean stop. */
    void stop() {
        String warning;
        synchronized (journal) {
            warning = denials.summarise();
            acts.abandonAll();
            budgets.accounts().handBack();
            journal.append(new Entry.Stopped(clock.wallMillis()));
        }
        if (warning != null) {
            Warnings.log(warning);
        }
    }
}
