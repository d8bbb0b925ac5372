package dev.holdgate;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.data.Internal;
import java.io.IOException;
import java.io.Serial;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A stream was refused, or ended before its text did. It holds none of the text.
 *
 * <p>Frameworks pass messages on, so its message is {@linkplain Denied#outward fit for a model or a client}. The detail
 * for the host is in {@link #denial}.
 */
public final class StreamCutException extends IOException {
    @Serial
    private static final long serialVersionUID = 1;

    private final Denied denial;
    private final long releasedBytes;
    private final boolean inDoubt;

    /** It does not travel with a serialised copy, which may go to a client. */
    private final transient byte @Nullable [] digestKey;

    /** Holdgate makes these; applications need to only in their tests. */
    public StreamCutException(Denied denial, long releasedBytes, boolean inDoubt) {
        this(denial, releasedBytes, inDoubt, null);
    }

    /** Also carries the stream's digest key. It is for Holdgate alone, and may change in any release. */
    @Internal
    public StreamCutException(Denied denial, long releasedBytes, boolean inDoubt, byte @Nullable [] digestKey) {
        super(extent(releasedBytes, inDoubt) + ": " + denial.outward());
        this.denial = denial;
        this.releasedBytes = releasedBytes;
        this.inDoubt = inDoubt;
        this.digestKey = digestKey == null ? null : digestKey.clone();
    }

    /** Returns why the rest of the text was denied. */
    public Denied denial() {
        return denial;
    }

    /** Returns how many bytes of UTF-8 the destination had taken. They stay released. */
    public long releasedBytes() {
        return releasedBytes;
    }

    /** Returns whether the destination failed or stalled in mid-write, so that more may have left. */
    public boolean isInDoubt() {
        return inDoubt;
    }

    /**
     * Returns the key of the digest of what was released, unless the stream was denied before it began. With it, the
     * receipt from {@code holdgate audit receipt} proves that very text.
     */
    public Optional<byte[]> digestKey() {
        return Optional.ofNullable(digestKey).map(byte[]::clone);
    }

    private static String extent(long releasedBytes, boolean inDoubt) {
        String bytes = releasedBytes + (releasedBytes == 1 ? " byte" : " bytes");
        if (inDoubt) {
            return "in doubt after " + bytes;
        }
        return releasedBytes == 0 ? "denied" : "cut short after " + bytes;
    }
}
