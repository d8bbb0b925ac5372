package dev.holdgate.ped.internal.state;

import dev.holdgate.Refusal;
import dev.holdgate.ped.internal.budget.StreamCharge;
import dev.holdgate.ped.internal.log.Journal;
import dev.holdgate.spi.state.StreamMeter;

/** Counts a stream under the journal's monitor, and then waits without it until the log's reservation is on disk. */
record LoggedMeter(StreamCharge charge, Journal journal, Runnable requireWritable) implements StreamMeter {
    @Override
    public void take(long bytes, long tokens) throws Refusal {
        long records;
        synchronized (journal) {
            requireWritable.run();
            records = charge.take(bytes, tokens);
        }
        journal.sync(records);
    }

    @Override
    public void takeForGood(long bytes) throws Refusal {
        long records;
        synchronized (journal) {
            requireWritable.run();
            records = charge.take(bytes, 0);
            charge.spendLatest();
        }
        journal.sync(records);
    }

    @Override
    public long takeTokens(long most) throws Refusal {
        StreamCharge.Payment paid;
        synchronized (journal) {
            requireWritable.run();
            paid = charge.takeTokens(most);
        }
        journal.sync(paid.recordsNeeded());
        return paid.tokens();
    }

    @Override
    public void returnTokens(long count) {
        synchronized (journal) {
            charge.returnTokens(count);
        }
    }
}
