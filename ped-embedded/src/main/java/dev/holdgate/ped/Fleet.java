package dev.holdgate.ped;

import dev.holdgate.data.Internal;
import dev.holdgate.ped.spi.SharedState;
import java.nio.file.Path;

/**
 * Nodes that share their protected state. Get one from {@code PostgresFleet}, and give it to {@link EmbeddedPed#open}. An
 * application does not call its method.
 */
public interface Fleet {
    /** Opens a state directory as a member, and returns once that has its first lease. */
    @Internal
    SharedState join(Path stateDir);
}
