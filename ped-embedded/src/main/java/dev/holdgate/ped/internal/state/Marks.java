package dev.holdgate.ped.internal.state;

import dev.holdgate.Code;
import dev.holdgate.Refusal;
import dev.holdgate.Retry;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.Journal;
import dev.holdgate.ped.internal.log.Tables;
import dev.holdgate.spi.state.Mark;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The marks of the acts that took effect lately, or may have. Callers hold the journal's monitor.
 *
 * <p>A tenant may add marks until it has as many as there is room left. So a lone tenant gets half of the table, the next
 * half of the rest, and so on.
 */
final class Marks {
    static final int CAPACITY = 200_000;

    /** Stands for the tenant of the marks that the log had at the start, which does not say whose they are. */
    static final String EARLIER_RUN = "\0";

    /** So many marks are dropped or restated at a time. */
    private static final int BATCH = 256;

    private final NavigableSet<Stored> byExpiry = new TreeSet<>();
    private final Map<Digest, Stored> byValue = new HashMap<>();

    /** The first of each act's chain. */
    private final Map<ActId, Stored> byAct = new HashMap<>();

    private final Map<String, Share> shares = new HashMap<>();
    private long serials;

    /** A mark that an act is to have, with the pseudonyms of its spellings. Only the first is stored. */
    record Wanted(Mark mark, List<Digest> spellings) {}

    private static final class Share {
        final String tenant;
        int marks;

        Share(String tenant) {
            this.tenant = tenant;
        }
    }

    private static final class Stored implements Comparable<Stored> {
        private final Entry.Marked record;
        private final Share share;
        private final long serial;
        private @Nullable Stored nextOfAct;

        private Stored(Entry.Marked record, Share share, long serial) {
            this.record = record;
            this.share = share;
            this.serial = serial;
        }

        @Override
        public int compareTo(Stored other) {
            int order = Long.compare(record.untilMillis(), other.record.untilMillis());
            return order != 0 ? order : Long.compare(serial, other.serial);
        }
    }

    /** Returns the records that would mark an act, unless it is a duplicate. It changes nothing that is in force. */
    List<Entry.Marked> propose(ActId act, String tenant, List<Wanted> wanted, long nowMillis) throws Refusal {
        List<Entry.Marked> records = new ArrayList<>();
        for (Wanted each : wanted) {
            long untilMillis = nowMillis + each.mark.window().toMillis();
            boolean own = false;
            for (Digest spelling : each.spellings) {
                Stored earlier = byValue.get(spelling);
                if (earlier != null && earlier.record.untilMillis() > nowMillis) {
                    if (!earlier.record.act().equals(act)) {
                        throw new Refusal(each.mark.repeats(earlier.record.act().toString()));
                    }
                    own |= earlier.record.untilMillis() >= untilMillis;
                }
            }
            if (!own) {
                records.add(new Entry.Marked(act, each.spellings.getFirst(), untilMillis));
            }
        }
        boolean more = dropExpired(nowMillis);
        while (more && records.size() > roomFor(tenant)) {
            more = dropExpired(nowMillis);
        }
        if (!records.isEmpty() && records.size() > roomFor(tenant)) {
            throw new Refusal(
                    Code.FAIL_CLOSED,
                    "state:marks-full",
                    "the tenant's marks against duplicates, inside their windows, fill its share of the table",
                    "Wait for some of those windows to pass, or spread the acts over more state directories.",
                    Retry.LATER);
        }
        return records;
    }

    private int roomFor(String tenant) {
        Share share = shares.get(tenant);
        return CAPACITY - byExpiry.size() - (share == null ? 0 : share.marks);
    }

    /** Returns whether more may have expired. */
    private boolean dropExpired(long nowMillis) {
        for (int i = 0; i < BATCH; i++) {
            if (byExpiry.isEmpty() || byExpiry.first().record.untilMillis() > nowMillis) {
                return false;
            }
            remove(byExpiry.first());
        }
        return true;
    }

    /** If it runs out of memory, {@link #clear} still removes what it has added. */
    void add(Entry.Marked record, String tenant) {
        Stored mark = new Stored(record, shares.computeIfAbsent(tenant, Share::new), serials++);
        mark.nextOfAct = byAct.get(record.act());
        byAct.put(record.act(), mark);
        byExpiry.add(mark);
        mark.share.marks++;
        Stored replaced = byValue.put(record.mark(), mark);
        if (replaced != null) {
            remove(replaced);
        }
    }

    /** Forgets an act's marks, and returns whether it had any. It needs no memory. */
    boolean clear(ActId act) {
        boolean any = !byAct.isEmpty() && byAct.containsKey(act);
        for (Stored mark = any ? byAct.get(act) : null; mark != null; mark = mark.nextOfAct) {
            remove(mark);
        }
        return any;
    }

    private void remove(Stored mark) {
        if (byExpiry.remove(mark) && --mark.share.marks == 0) {
            shares.remove(mark.share.tenant);
        }
        byValue.remove(mark.record.mark(), mark);
        ActId act = mark.record.act();
        Stored before = byAct.get(act);
        if (mark.equals(before)) {
            var _ = mark.nextOfAct == null ? byAct.remove(act) : byAct.put(act, mark.nextOfAct);
            return;
        }
        while (before != null && !mark.equals(before.nextOfAct)) {
            before = before.nextOfAct;
        }
        if (before != null) {
            before.nextOfAct = mark.nextOfAct;
        }
    }

    /** Returns the acts that have a mark in force, and how much longer each has one. */
    Map<ActId, Duration> inForce(long nowMillis) {
        Map<ActId, Duration> acts = new HashMap<>();
        for (Stored mark : byExpiry) {
            if (mark.record.untilMillis() > nowMillis) {
                acts.put(mark.record.act(), Duration.ofMillis(mark.record.untilMillis() - nowMillis));
            }
        }
        return acts;
    }

    List<Entry.Marked> records() {
        return byExpiry.stream().map(mark -> mark.record).toList();
    }

    int size() {
        return byExpiry.size();
    }

    /** Records those in force, for a new segment. The caller does not hold the journal's monitor. */
    void restate(Journal journal, long nowMillis, Tables.AfterBatch afterBatch) throws IOException {
        Stored last = null;
        for (boolean more = true; more; afterBatch.run()) {
            synchronized (journal) {
                if (!dropExpired(nowMillis)) {
                    Iterator<Stored> rest = (last == null ? byExpiry : byExpiry.tailSet(last, false)).iterator();
                    for (int i = 0; i < BATCH && rest.hasNext(); i++) {
                        last = rest.next();
                        journal.append(last.record);
                    }
                    more = rest.hasNext();
                }
            }
        }
    }
}
