package dev.holdgate.ped.internal.control;

import dev.holdgate.format.act.ActId;
import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.spi.state.Resolution;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Records how acts in doubt ended. */
public final class Doubts {
    private Doubts() {}

    /**
     * Reads the log to see that the act is in doubt and unresolved, and then has the owner record the finding.
     *
     * @throws IllegalArgumentException if it is not
     */
    public static void resolve(Owner owner, Path state, Resolution resolution) throws IOException {
        ActId id = resolution.act();
        List<Fate> fates = new ArrayList<>();
        List<Resolution> earlier = new ArrayList<>();
        var _ = owner.checkpoint();
        Audit.of(state)
                .listUnbroken(
                        act -> {
                            if (act.descriptor().id().equals(id)) {
                                fates.add(act.fate());
                            }
                        },
                        (_, entry) -> {
                            if (entry instanceof Entry.Resolved(long _, Resolution found)
                                    && found.act().equals(id)) {
                                earlier.add(found);
                            }
                        });
        if (!fates.contains(Fate.IN_DOUBT)) {
            throw new IllegalArgumentException(
                    fates.isEmpty()
                            ? "the log has no act " + id + ", unless in a segment that has been moved or deleted"
                            : "act " + id + " is not in doubt, but "
                                    + fates.getLast()
                                            .name()
                                            .toLowerCase(Locale.ROOT)
                                            .replace('_', ' '));
        }
        if (!earlier.isEmpty()) {
            throw new IllegalArgumentException("act " + id + " has been resolved already, by "
                    + earlier.getFirst().by());
        }
        owner.resolve(resolution);
    }
}
