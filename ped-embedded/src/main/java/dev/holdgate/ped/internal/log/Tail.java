package dev.holdgate.ped.internal.log;

import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.log.LogReader.Leaf;
import dev.holdgate.ped.internal.merkle.Frontier;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads a growing log a record at a time, and says how much of what it has read matches a signed checkpoint. Unlike a
 * {@link Scan}, it can stop at the head and go on when there is a new one. One thread at a time may call.
 */
public final class Tail implements Closeable {
    /** Far more checkpoints than an owner can owe. It bounds what a caller holds back. */
    private static final int MAX_UNMATCHED = 1024;

    private final LogFiles files;
    private final Frontier tree;

    /** The roots that stored checkpoints have yet to confirm, by size. */
    private final NavigableMap<Long, Digest> roots = new TreeMap<>();

    private LogPosition next;
    private @Nullable LogReader reader;
    private @Nullable Checkpoint matched;

    public Tail(LogFiles files, long segment) throws IOException {
        TreePosition from = TreePosition.at(files, files.requireStart(segment));
        this.files = files;
        this.tree = from.frontier();
        this.next = from.place();
    }

    /** Returns how many records come before the next one. */
    public long size() {
        return tree.size();
    }

    /** Returns the root over those records. To a visitor, they include the one that it is given. */
    public Digest root() {
        return tree.root();
    }

    /** Returns the latest checkpoint that the records have matched. */
    public @Nullable Checkpoint matched() {
        return matched;
    }

    /** Gives the next record to a visitor, or returns false if the log has no more. Call {@link #close} before changing the head. */
    public boolean step(Head head, Collection<Verifier> keys, Scan.Visitor visitor) throws IOException {
        long signed = head.checkpoint().size();
        if (next.index() == signed) {
            close();
        }
        // Records that the head does not cover may be in a segment that it does not name yet.
        LogReader open = reader != null
                ? reader
                : new LogReader(files, next, head.segment() + (next.index() < signed ? 0 : 1), signed);
        reader = open;
        Leaf leaf = open.next();
        if (leaf == null) {
            return false;
        }
        next = open.position();
        tree.append(leaf.bytes());
        Entry entry = open.decode(leaf);
        check(leaf.place(), entry, head, keys);
        try {
            visitor.visit(leaf.place(), entry);
        } catch (MalformedCborException e) {
            throw files.damage(leaf.place(), String.valueOf(e.getMessage()));
        }
        return true;
    }

    private void check(LogPosition place, Entry entry, Head head, Collection<Verifier> keys) throws IOException {
        if (tree.size() == head.checkpoint().size()) {
            match(place, head.checkpoint(), tree.root());
            return;
        }
        if (entry instanceof Entry.Signed stored && !roots.isEmpty()) {
            Checkpoint checkpoint = Prover.verify(files, keys, place, stored);
            Digest root = roots.get(checkpoint.size());
            if (root != null) {
                match(place, checkpoint, root);
            }
        }
        if (tree.size() % Tree.RECORDS_PER_CHECKPOINT == 0) {
            roots.put(tree.size(), tree.root());
        }
        if (roots.size() > MAX_UNMATCHED) {
            throw files.damage(place, "the checkpoints before this record have been removed");
        }
    }

    private void match(LogPosition place, Checkpoint checkpoint, Digest root) throws IOException {
        if (!root.equals(checkpoint.root())) {
            throw files.damage(
                    place,
                    "the records before " + checkpoint.size()
                            + " do not match their signed checkpoint: one was changed, removed or moved");
        }
        matched = checkpoint;
        roots.headMap(checkpoint.size(), true).clear();
    }

    /** Closes the segment's file, which the owner may replace or move. The next step opens it again. */
    @Override
    public void close() throws IOException {
        LogReader open = reader;
        reader = null;
        if (open != null) {
            open.close();
        }
    }
}
