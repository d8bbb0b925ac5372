package dev.holdgate.ped.internal.audit;

import dev.holdgate.format.act.ActId;
import dev.holdgate.format.tensor.Lineage;
import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.LogPosition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the records that make up the receipt of an act, or of its reduction. */
final class ReceiptSearch {
    private final String act;

    /** The index of each open stream's last progress, by that of its validation. */
    private final Map<Long, Long> progress = new HashMap<>();

    private List<Long> found = List.of();

    ReceiptSearch(ActId act) {
        this.act = act.toString();
    }

    /** It is told of an act before the record that ended it. */
    void ended(ActReport report, long outcome) {
        if (Lineage.isNamed(report.descriptor(), act)) {
            Long last = progress.get(report.index());
            if (report.fate() == Fate.RELEASED) {
                found = List.of(report.index(), outcome);
            } else if (report.fate() == Fate.CUT_SHORT && last != null) {
                found = List.of(report.index(), last, outcome);
            }
        }
    }

    void visit(LogPosition place, Entry entry) {
        switch (entry) {
            case Entry.Streamed e -> progress.put(e.act(), place.index());
            case Entry.Superseded e -> progress.remove(e.act());
            case Entry.Ending e -> progress.remove(e.act());
            default -> {}
        }
    }

    /** Returns their indexes in order, or none if nothing of the act is known to have left. */
    List<Long> indexes() {
        return found;
    }
}
