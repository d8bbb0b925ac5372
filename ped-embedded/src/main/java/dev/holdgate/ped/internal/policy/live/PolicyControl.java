package dev.holdgate.ped.internal.policy.live;

import dev.holdgate.ped.ShadowReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What can be done to a running owner's policy. A file that is unreadable or invalid changes nothing, and throws {@link
 * dev.holdgate.ped.PolicyException}. Any thread may call.
 */
public interface PolicyControl {
    /** Reads the owner's policy file again, and returns once that is in force. */
    Reloaded reload() throws IOException;

    /** Puts a policy on trial, in place of any that is. */
    void startShadow(Path file) throws IOException;

    /** Returns nothing if there is no shadow. */
    Optional<ShadowReport> shadowReport() throws IOException;

    /** Ends the trial and returns its last report, if there was one. */
    Optional<ShadowReport> stopShadow() throws IOException;

    /** The policy in force. It has changed unless it is the one that the last reload, or the start, left in force. */
    record Reloaded(Path file, long epoch, boolean changed) {}
}
