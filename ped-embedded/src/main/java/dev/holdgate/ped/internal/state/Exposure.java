package dev.holdgate.ped.internal.state;

import dev.holdgate.data.Canonical;
import dev.holdgate.ped.internal.keys.KeyDirectory;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.policy.wording.Words;
import dev.holdgate.spi.ped.Declaration;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds a destination whose recipient could read or change a state directory. */
public final class Exposure {
    private static final List<String> PRIVATE = List.of(KeyDirectory.NAME, LogFiles.LOG, FileStore.NAME, "control");

    private Exposure() {}

    /** Says what is wrong and what to do, if there is one. It follows links, and neither path need exist. */
    public static Optional<String> of(Path stateDir, Map<String, Declaration> destinations) {
        Path state = Canonical.path(stateDir);
        for (Map.Entry<String, Declaration> declared : destinations.entrySet()) {
            Path written = declared.getValue().path();
            Path path = written == null ? null : Canonical.path(written);
            if (path != null
                    && (state.startsWith(path)
                            || PRIVATE.stream().map(state::resolve).anyMatch(path::startsWith))) {
                String relation = state.equals(path) ? " is" : state.startsWith(path) ? " is inside" : " holds";
                return Optional.of("the state directory " + Words.visible(state.toString(), 1024) + relation
                        + " the destination " + Words.quote(declared.getKey())
                        + ", whose recipient could get the keys and the log: move one of them");
            }
        }
        return Optional.empty();
    }
}
