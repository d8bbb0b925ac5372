package dev.holdgate.ped.internal.control;

import dev.holdgate.format.authority.Epochs;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.io.IOException;
import java.util.List;

/** Where revocations are made. A call that has returned has taken hold. Any thread may call. */
public interface Revoking {
    Epochs revoke(Revocation revocation, Attribution attribution) throws IOException;

    Epochs lift(Revocation revocation, Attribution attribution) throws IOException;

    /** Returns the revocations in force. */
    List<Revocation> revocations() throws IOException;

    /** Returns who made each of them, when and why, where that is known. */
    List<RevocationChange> origins() throws IOException;
}
