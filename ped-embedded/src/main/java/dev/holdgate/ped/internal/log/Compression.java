package dev.holdgate.ped.internal.log;

import static java.util.Objects.requireNonNull;

import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.LogReader.Leaf;
import dev.holdgate.ped.internal.log.SegmentSummary.Contents;
import dev.holdgate.ped.internal.merkle.Frontier;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Compresses one closed segment into a folder, a piece at a time, in place of the state directory's file.
 * It checks the records against the tree on the way, so it never replaces a damaged segment. A failure or a crash at
 * any point leaves a whole copy, and the work is done again from the start. One thread at a time calls.
 */
final class Compression implements Closeable {
    private static final int PIECE_BYTES = 1 << 19;

    private final LogSettings settings;
    private final LogFiles files;
    private final Disk disk;
    private final long number;
    private final Path folder;
    private final Path target;
    private final Frontier tree;
    private final TreeRoot before;
    private final TreeRoot after;
    private final LogReader reader;
    private final byte[] frames = new byte[PIECE_BYTES + Frames.HEADER_BYTES + Frames.MAX_BODY_BYTES];
    private Contents contents = Contents.NONE;
    private @Nullable GzipWriter draft;

    Compression(LogSettings settings, long number, Path folder) throws IOException {
        this.settings = settings;
        this.files = settings.files();
        this.disk = files.disk();
        this.number = number;
        this.folder = folder;
        this.target = LogFiles.plain(folder, number);
        TreePosition start = TreePosition.at(files, files.requireStart(number));
        this.tree = start.frontier();
        this.before = TreeRoot.of(tree);
        this.after = TreeRoot.before(files, number + 1);
        this.reader = new LogReader(files, start.place(), number, after.records());
    }

    long number() {
        return number;
    }

    /** Compresses a piece, and returns whether there is more. */
    boolean step() throws IOException {
        // The log needs a segment's room to recover from a failed sync.
        if (disk.usableBytes(folder) < settings.segmentBytes() + PIECE_BYTES) {
            throw new IOException(folder + " has too little free space");
        }
        if (draft == null) {
            disk.delete(Disk.draftOf(target));
            draft = new GzipWriter(disk.open(Disk.draftOf(target)));
        }
        int size = 0;
        while (size < PIECE_BYTES && tree.size() < after.records()) {
            Leaf leaf = requireNonNull(reader.next());
            tree.append(leaf.bytes());
            contents = contents.including(reader.decode(leaf));
            Frames.put(
                    frames,
                    size,
                    leaf.bytes(),
                    leaf.bytes().length,
                    number,
                    leaf.place().offset());
            size += Frames.HEADER_BYTES + leaf.bytes().length;
        }
        draft.write(frames, size);
        return tree.size() < after.records();
    }

    /** Completes and checks the draft, once there are no more pieces. */
    void finish() throws IOException {
        if (!TreeRoot.of(tree).equals(after) || !reader.isAtBlank()) {
            throw new DamageException(files.segment(number), "its records do not lead to the next segment");
        }
        SegmentSummary summary = new SegmentSummary(number, before, after, contents);
        requireNonNull(draft).finish(summary.sign(settings.keys().signer()));
        readBack();
        requireNoOtherHistory(summary);
    }

    /**
     * Puts the finished draft in the place of the old file, unless the user has moved that away. A move between the look
     * and the rename leaves a spare copy, and loses nothing.
     */
    void commit() throws IOException {
        Path here = files.plain(number);
        if (!disk.exists(here)) {
            return;
        }
        disk.rename(Disk.draftOf(target), target);
        disk.syncDirectory(folder);
        if (!here.equals(target)) {
            disk.delete(Disk.draftOf(here));
            disk.delete(here);
            disk.syncDirectory(files.directory());
        }
    }

    /** Inflating checks the bytes against the checksum of those that went in. */
    private void readBack() throws IOException {
        Path file = Disk.draftOf(target);
        try (Disk.Source copy = new GzipSource(disk.read(file), file)) {
            copy.stream().transferTo(OutputStream.nullOutputStream());
        } catch (DamageException e) {
            throw new IOException(file + " does not read back as it was written", e);
        }
    }

    /** A state that was put back from a copy of its files closes segments whose numbers the archive has already. */
    private void requireNoOtherHistory(SegmentSummary summary) throws IOException {
        if (!folder.equals(files.directory()) && disk.exists(target)) {
            try (Disk.Source other = disk.read(target)) {
                // Setting an archive on a full disk copies a segment as it is.
                if (!summary.equals(SegmentSummary.read(other, settings.keys().verifiers())) && !isCopy(other)) {
                    throw new IOException(target + " has other records than this log's segment: set another archive");
                }
            }
        }
    }

    private boolean isCopy(Disk.Source other) throws IOException {
        try (Disk.Source own = disk.read(files.plain(number))) {
            InputStream mine = own.stream();
            InputStream theirs = other.stream();
            byte[] piece;
            do {
                piece = mine.readNBytes(PIECE_BYTES);
                if (!Arrays.equals(piece, theirs.readNBytes(PIECE_BYTES))) {
                    return false;
                }
            } while (piece.length > 0);
            return true;
        }
    }

    /** Gives back the room of an unfinished file. */
    @Override
    public void close() throws IOException {
        try (reader;
                Closeable _ = () -> disk.delete(Disk.draftOf(target))) {
            if (draft != null) {
                draft.close();
            }
        }
    }
}
