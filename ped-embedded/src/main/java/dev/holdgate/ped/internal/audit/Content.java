package dev.holdgate.ped.internal.audit;

import dev.holdgate.format.act.Subject;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.spi.state.Progress;
import org.jspecify.annotations.Nullable;

/**
 * What the log knows of an act's bytes. A stream's descriptor gives only a limit, so this is what it has released.
 *
 * @param digest null if nothing was measured
 */
public record Content(long bytes, @Nullable Digest digest) {
    public static Content of(Subject subject, @Nullable Progress streamed) {
        if (subject.isStream()) {
            return streamed == null ? new Content(0, null) : new Content(streamed.bytes(), streamed.digest());
        }
        Measurement measurement = subject.measurement();
        return new Content(subject.bytes(), measurement == null ? null : measurement.digest());
    }
}
