package dev.holdgate.ped.spi;

import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.spi.state.RevocationChange;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a state directory that has stood alone brings to a fleet. It decides no act while this is read. */
public interface StandaloneState {
    /**
     * A part of what one budget has spent.
     *
     * @param budget the name that the fleet keeps it under
     * @param holder whose budget it is, or null if all of a rule's acts share it
     * @param concealed whether the holder is a pseudonym under {@link #secret}
     * @param age how long ago the last of it was spent
     */
    record Spent(
            String budget,
            @Nullable String holder,
            boolean concealed,
            Duration window,
            Duration age,
            long amount,
            long acts) {}

    /** A mark against duplicates, whose value is a pseudonym under {@link #secret}. */
    record Marked(Digest value, String act, Duration left) {}

    /** Takes a large table a part at a time. */
    interface Batches<T> {
        void accept(List<T> batch) throws IOException;
    }

    /** Returns the ID that it has as a node. */
    UUID node();

    /** Returns its epochs. The fleet's must come to be higher, since its log goes on. */
    Epochs epochs();

    /** Returns the revocations in force, with who made them where that is known. */
    List<RevocationChange> revocations();

    /** Returns the key of its pseudonyms, if it has made one. */
    byte @Nullable [] secret() throws IOException;

    /**
     * Gives the spending that is still inside its window.
     *
     * @param fleetRules the fleet's {@linkplain StoredPolicy#rules record of rules}
     * @throws IllegalStateException if the fleet could not tell which rule some of it belongs to
     */
    void spending(byte @Nullable [] fleetRules, Batches<Spent> into) throws IOException;

    /** Returns the marks in force. */
    List<Marked> marks();

    /** Gives the values in its store, each under the SHA-256 of the UTF-8 of its stored name. */
    void values(Batches<Map.Entry<Digest, String>> into) throws IOException;

    /** Returns the fleet's record of rules with this state's added, or null if neither has one. */
    byte @Nullable [] rulesAddedTo(byte @Nullable [] fleetRules);
}
