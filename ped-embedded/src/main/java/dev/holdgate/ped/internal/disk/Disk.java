package dev.holdgate.ped.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A file system that promises nothing after a loss of power, except that a file's bytes last once it is synced, and a
 * name's creation, change or removal once its directory is. Any thread may call, even an interrupted one.
 */
public interface Disk {
    /** The file that {@link #own} locks. */
    String LOCK = "lock";

    /** The file in which {@link #own} says who the owner is. */
    String OWNER = "owner";

    static Disk system() {
        return new SystemDisk();
    }

    boolean exists(Path path) throws IOException;

    /** Returns the file that a path leads to if it is a symbolic link, whether or not that file exists. */
    default Path follow(Path file) throws IOException {
        return file;
    }

    /** Returns whether this process may make files in a directory. */
    default boolean mayWrite(Path directory) {
        return true;
    }

    /** Returns how many more bytes this process may write in a directory. */
    default long usableBytes(Path directory) throws IOException {
        return Long.MAX_VALUE;
    }

    /** Returns the names in a directory, in no order. */
    List<String> list(Path directory) throws IOException;

    /** Makes a directory, and missing parents that last. If it is new, or empty and this user's, it is then private. */
    void createDirectory(Path directory) throws IOException;

    void syncDirectory(Path directory) throws IOException;

    /** Opens a file to read and write, first making it, for its owner alone, if it is missing. */
    File open(Path file) throws IOException;

    /** Opens a file that exists, or throws {@link java.nio.file.NoSuchFileException}. */
    Source read(Path file) throws IOException;

    /** Renames in one step, replacing the target. */
    void rename(Path from, Path to) throws IOException;

    /** Removes a file if it exists. */
    void delete(Path file) throws IOException;

    /**
     * Takes a directory for this caller alone, until the result is closed or the process dies.
     *
     * @throws OwnedException if it is taken, in this process or another
     */
    Closeable own(Path directory) throws IOException;

    /** Returns a small file's bytes, or null if it is missing. */
    default byte @Nullable [] readAll(Path file, int maxBytes) throws IOException {
        if (!exists(file)) {
            return null;
        }
        try (Source source = read(file)) {
            byte[] bytes = new byte[maxBytes + 1];
            int length = source.read(0, bytes, 0, bytes.length);
            if (length > maxBytes) {
                throw new IOException(file + " is larger than " + maxBytes + " bytes");
            }
            return Arrays.copyOf(bytes, length);
        }
    }

    /** Gives a file new bytes that last. A crash leaves either all of the old ones or all of the new. */
    default void replace(Path file, byte[] bytes) throws IOException {
        replace(file, out -> out.write(0, bytes, 0, bytes.length));
    }

    /** Does the same with bytes that are written piece by piece. */
    default void replace(Path file, Content content) throws IOException {
        Path draft = draftOf(file);
        create(draft, content);
        rename(draft, file);
        syncDirectory(file.resolveSibling(""));
    }

    /** Returns where {@link #replace} writes a file's new bytes. A crash may leave them there. */
    static Path draftOf(Path file) {
        return file.resolveSibling(file.getFileName() + ".new");
    }

    /** Writes and syncs a new file, in place of any old one. If that fails, it tries to give the room back. */
    default void create(Path file, Content content) throws IOException {
        delete(file);
        try (File out = open(file)) {
            content.writeTo(out);
            out.sync();
        } catch (IOException e) {
            try (Closeable _ = () -> delete(file)) {
                throw e;
            }
        }
    }

    /** What a new file is to hold. */
    interface Content {
        void writeTo(File out) throws IOException;
    }

    /** A file that is open for reading, by one thread at a time. */
    interface Source extends Closeable {
        /** Returns how many bytes were read, which is less than asked only at the end of the file. */
        int read(long position, byte[] into, int offset, int length) throws IOException;

        /** Returns the bytes from the start on. Closing the stream leaves this open. */
        default InputStream stream() {
            return new SourceStream(this);
        }
    }

    /** A file that is open for writing. One thread at a time writes, and another may sync meanwhile. */
    interface File extends Closeable {
        /** Writes so that the bytes outlast the process. If it fails, any part of them may have been written. */
        void write(long position, byte[] bytes, int offset, int length) throws IOException;

        void truncate(long length) throws IOException;

        /** Makes all earlier writes, and the length, last. If it fails they may be lost, even after a later sync. */
        void sync() throws IOException;
    }

    /** A directory has an owner already. The message says who. */
    final class OwnedException extends IOException {
        public OwnedException(String owner) {
            super(owner);
        }
    }
}
