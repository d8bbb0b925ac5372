package dev.holdgate.ped.internal.log;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.merkle.Frontier;
import java.io.IOException;

/** The tree over a log's first records. */
record TreeRoot(long records, Digest hash) {
    static TreeRoot of(Frontier tree) {
        return new TreeRoot(tree.size(), tree.root());
    }

    /** Returns the tree that a segment says came before it. */
    static TreeRoot before(LogFiles files, long segment) throws IOException {
        return of(TreePosition.at(files, files.requireStart(segment)).frontier());
    }
}
