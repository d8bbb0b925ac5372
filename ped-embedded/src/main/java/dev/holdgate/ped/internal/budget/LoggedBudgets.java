package dev.holdgate.ped.internal.budget;

import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.LogFiles;
import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the log says of budgets, gathered record by record in bounded memory. Close it along with its owner. */
public final class LoggedBudgets implements Closeable {
    final Map<Account.Key, Entry.Balance> balances = new LinkedHashMap<>();
    final SpilledBalances spilled;
    final int maxInMemory;
    Entry.@Nullable Time time;
    private boolean pseudonyms;
    private int spillAbove;

    public LoggedBudgets(LogFiles files, int maxInMemory) throws IOException {
        this.spilled = new SpilledBalances(files.disk(), files.directory().resolve("budgets.tmp"));
        this.maxInMemory = maxInMemory;
        this.spillAbove = maxInMemory;
    }

    /** Takes the log's next record, of any type. */
    public void add(Entry entry) {
        if (entry instanceof Entry.Time latest) {
            time = latest;
        } else if (entry instanceof Entry.Balance balance) {
            balances.put(Account.Key.of(balance), balance);
            pseudonyms |= Budgets.isConcealed(balance);
            if (balances.size() > spillAbove) {
                spill();
            }
        }
    }

    /** Those with a reservation or an old spelling stay, since the new owner has to record them again. */
    private void spill() {
        for (Iterator<Entry.Balance> all = balances.values().iterator(); all.hasNext(); ) {
            Entry.Balance balance = all.next();
            Account.Key key = Account.Key.of(balance);
            if (!Account.hasReservation(balance) && key.equals(key.canonical())) {
                spilled.put(balance);
                all.remove();
            }
        }
        spillAbove = balances.size() + maxInMemory;
        try {
            spilled.flush(time == null ? 0 : time.budgetMillis());
        } catch (IOException _) {
            // They stay in memory until the owner can write them: a full disk must not keep a revocation out.
        }
    }

    /** Returns whether the machine has stayed up since the last record. */
    public boolean isOfThisBoot(Uptime uptime) {
        return time != null && uptime.read().isOf(time.boot());
    }

    public boolean hasPseudonyms() {
        return pseudonyms;
    }

    @Override
    public void close() throws IOException {
        spilled.close();
    }
}
