package dev.holdgate.internal.sink;

import static java.util.Objects.requireNonNull;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.digest.RunningDigest;
import dev.holdgate.format.text.Utf8Buffer;
import dev.holdgate.spi.state.Progress;
import dev.holdgate.spi.state.ProtectedState;
import org.jspecify.annotations.Nullable;

/** Measures what a stream's destination has taken, and keeps the evidence up with it. Any thread may call. */
final class StreamProgress {
    private final ProtectedState state;
    private final ActId act;
    private final RunningDigest digest;
    private long bytes;
    private long chunks;
    private long recordedChunks;
    private boolean recorded;
    private boolean sealed;
    private TextTransfer.@Nullable Cut cut;

    StreamProgress(ProtectedState state, ActId act, DigestKey key) {
        this.state = state;
        this.act = act;
        this.digest = new RunningDigest(key);
    }

    synchronized void add(Utf8Buffer chunk) {
        digest.update(chunk.array(), chunk.length());
        bytes += chunk.length();
        chunks++;
    }

    synchronized Progress progress() {
        return new Progress(bytes, chunks, digest.digest());
    }

    /** Records what has left since the last record, if anything has. */
    synchronized void record() {
        if (!sealed && chunks > recordedChunks) {
            write();
        }
    }

    /** Makes the last record, if one is due, and says so. A text that arrived whole has one even if it was empty. */
    synchronized boolean seal(boolean whole) {
        boolean due = !sealed && (chunks > recordedChunks || (whole && !recorded));
        if (due) {
            write();
        }
        sealed = true;
        return due;
    }

    synchronized boolean isSealed() {
        return sealed;
    }

    /** Fixes how far a stopped stream got. */
    synchronized void cut(Denied why, boolean inDoubt) {
        cut = new TextTransfer.Cut(why, bytes, inDoubt);
    }

    synchronized boolean wasCutCleanly() {
        return cut != null && !cut.inDoubt();
    }

    synchronized TextTransfer.Cut cut() {
        return requireNonNull(cut);
    }

    private void write() {
        state.streamed(act, progress());
        recordedChunks = chunks;
        recorded = true;
    }
}
