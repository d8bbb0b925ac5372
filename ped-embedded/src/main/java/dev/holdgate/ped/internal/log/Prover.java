package dev.holdgate.ped.internal.log;

import static java.util.Objects.requireNonNull;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.log.LogReader.Leaf;
import dev.holdgate.ped.internal.merkle.Frontier;
import dev.holdgate.ped.internal.merkle.Merkle;
import dev.holdgate.ped.internal.merkle.VerificationException;
import dev.holdgate.ped.internal.receipt.Receipt;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes a receipt from the log: an act's validation and its later records, each with a proof. No tree is stored. It hashes
 * from a position before the first to a checkpoint after the last, and keeps only the nodes that the proofs use.
 */
public final class Prover {
    private final long[] indexes;
    private final Map<Node, Digest> nodes = new HashMap<>();

    private record Node(int level, long index) {}

    private Prover(List<Long> indexes) {
        this.indexes = indexes.stream().mapToLong(Long::longValue).toArray();
    }

    /** Proves records that the head covers, in order and starting from the first one's segment. */
    public static byte[] receipt(LogFiles files, Collection<Verifier> keys, Head head, List<Long> indexes)
            throws IOException {
        long validation = indexes.getFirst();
        Entry.Segment start = files.holding(validation, head.segment());
        if (start == null) {
            throw new IOException("the segment that holds record " + validation + " has been archived");
        }
        TreePosition from = TreePosition.at(files, start);
        return receipt(files, from, firstCovering(files, keys, head, from.place(), indexes.getLast()), indexes);
    }

    static byte[] receipt(LogFiles files, TreePosition from, Checkpoint checkpoint, List<Long> indexes)
            throws IOException {
        return new Prover(indexes).prove(files, from, checkpoint);
    }

    private static Checkpoint firstCovering(
            LogFiles files, Collection<Verifier> keys, Head head, LogPosition from, long index) throws IOException {
        long signed = head.checkpoint().size();
        try (LogReader reader = new LogReader(files, from, head.segment(), signed)) {
            while (reader.position().index() < signed) {
                Leaf leaf = requireNonNull(reader.next());
                if (leaf.place().index() > index && reader.decode(leaf) instanceof Entry.Signed stored) {
                    Checkpoint checkpoint = verify(files, keys, leaf.place(), stored);
                    if (checkpoint.size() > index) {
                        return checkpoint;
                    }
                }
            }
        }
        return head.checkpoint();
    }

    static Checkpoint verify(LogFiles files, Collection<Verifier> keys, LogPosition place, Entry.Signed stored)
            throws IOException {
        try {
            return Checkpoint.verify(stored.note(), keys);
        } catch (VerificationException e) {
            throw files.damage(place, String.valueOf(e.getMessage()));
        }
    }

    private byte[] prove(LogFiles files, TreePosition from, Checkpoint checkpoint) throws IOException {
        Frontier tree = from.frontier();
        List<Leaf> wanted = new ArrayList<>();
        keepEdge(tree);
        try (LogReader reader = new LogReader(files, from.place(), Long.MAX_VALUE, checkpoint.size())) {
            while (tree.size() < checkpoint.size()) {
                Leaf leaf = requireNonNull(reader.next());
                if (Arrays.binarySearch(indexes, tree.size()) >= 0) {
                    wanted.add(leaf);
                }
                tree.append(leaf.bytes(), 0, leaf.bytes().length, this::keepIfSibling);
            }
        }
        if (!tree.root().equals(checkpoint.root())) {
            throw files.damage(from.place(), "the records from here on do not match their signed checkpoint");
        }
        keepEdge(tree);
        List<Receipt.Leaf> leaves = new ArrayList<>();
        for (Leaf leaf : wanted) {
            long index = leaf.place().index();
            leaves.add(new Receipt.Leaf(index, leaf.bytes(), Merkle.inclusionProof(index, tree.size(), this::node)));
        }
        return Receipt.encode(checkpoint, leaves);
    }

    private Digest node(int level, long index) {
        return requireNonNull(nodes.get(new Node(level, index)));
    }

    private void keepIfSibling(int level, long index, byte[] hashes, int offset) {
        for (long leaf : indexes) {
            if ((index ^ 1) == leaf >> level) {
                nodes.put(new Node(level, index), Digest.of(Arrays.copyOfRange(hashes, offset, offset + Digest.BYTES)));
            }
        }
    }

    private void keepEdge(Frontier tree) {
        long left = tree.size();
        for (Digest hash : tree.hashes().reversed()) {
            int level = Long.numberOfTrailingZeros(left);
            left -= 1L << level;
            nodes.put(new Node(level, left >> level), hash);
        }
    }
}
