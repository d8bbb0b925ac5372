package dev.holdgate.ped.internal.merkle;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Sha256;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;

/** Hashes and proofs, as in RFC 9162 section 2.1. A proof lists its hashes from the leaves up. */
public final class Merkle {
    public static final Digest EMPTY_ROOT = Digest.of(Sha256.newEngine().digest());

    static final byte LEAF_PREFIX = 0;
    static final byte NODE_PREFIX = 1;

    private Merkle() {}

    public static Digest leafHash(byte[] leaf) {
        MessageDigest engine = Sha256.newEngine();
        engine.update(LEAF_PREFIX);
        return Digest.of(engine.digest(leaf));
    }

    public static Digest nodeHash(Digest left, Digest right) {
        MessageDigest engine = Sha256.newEngine();
        engine.update(NODE_PREFIX);
        engine.update(left.toBytes());
        return Digest.of(engine.digest(right.toBytes()));
    }

    /** Builds the proof that a leaf is in the tree of the first {@code size} leaves. */
    public static List<Digest> inclusionProof(long index, long size, Subtrees subtrees) throws IOException {
        if (index < 0 || index >= size) {
            throw new IllegalArgumentException("a tree of " + size + " leaves has no leaf " + index);
        }
        List<Digest> downwards = new ArrayList<>();
        long from = 0;
        long to = size;
        while (to - from > 1) {
            long split = from + Long.highestOneBit(to - from - 1);
            if (index < split) {
                downwards.add(hashOf(split, to, subtrees));
                to = split;
            } else {
                downwards.add(hashOf(from, split, subtrees));
                from = split;
            }
        }
        return List.copyOf(downwards.reversed());
    }

    /** Checks that a leaf has this place in the tree with this root. */
    public static void verifyInclusion(Digest leafHash, long index, long size, List<Digest> proof, Digest root)
            throws VerificationException {
        if (index < 0 || index >= size) {
            throw new VerificationException("a log of " + size + " records has no record " + index);
        }
        if (!climb(leafHash, index, size - 1, proof).equals(root)) {
            throw new VerificationException("record " + index + " and its proof do not lead to the signed root");
        }
    }

    /** Climbs from the leaf at {@code index} to the root of the tree whose last leaf is at {@code last}. */
    private static Digest climb(Digest start, long index, long last, List<Digest> proof) throws VerificationException {
        Digest whole = start;
        int used = 0;
        for (long node = index, edge = last; edge > 0; node >>= 1, edge >>= 1) {
            boolean rightChild = (node & 1) == 1;
            if (!rightChild && node == edge) {
                continue;
            }
            if (used == proof.size()) {
                throw new VerificationException("a proof is too short");
            }
            Digest sibling = proof.get(used++);
            whole = rightChild ? nodeHash(sibling, whole) : nodeHash(whole, sibling);
        }
        if (used < proof.size()) {
            throw new VerificationException("a proof is too long");
        }
        return whole;
    }

    private static Digest hashOf(long from, long to, Subtrees subtrees) throws IOException {
        long width = Long.highestOneBit(to - from);
        Digest left = subtrees.hash(Long.numberOfTrailingZeros(width), from / width);
        return from + width == to ? left : nodeHash(left, hashOf(from + width, to, subtrees));
    }
}
