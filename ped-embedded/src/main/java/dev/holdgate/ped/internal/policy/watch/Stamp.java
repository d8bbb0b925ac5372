package dev.holdgate.ped.internal.policy.watch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a path leads to at one moment.
 *
 * @param entry the path, with the links among its directories followed
 * @param target the file, with every link followed
 * @param key its device and inode, which a later file may be given again
 */
record Stamp(Path entry, Path target, @Nullable Object key, FileTime modified, long size) {
    /** Returns null unless it leads to a regular file. */
    static @Nullable Stamp of(Path path) {
        try {
            Path target = path.toRealPath();
            BasicFileAttributes file = Files.readAttributes(target, BasicFileAttributes.class);
            Path entry = path.resolveSibling("").toRealPath().resolve(path.getFileName());
            return file.isRegularFile()
                    ? new Stamp(entry, target, file.fileKey(), file.lastModifiedTime(), file.size())
                    : null;
        } catch (IOException _) {
            return null;
        }
    }

    boolean isSameFile(Stamp other) {
        return target.equals(other.target) && Objects.equals(key, other.key);
    }

    /** Returns false if the last thing done to the file was to rename it, or to set its mode or owner. */
    boolean endsWithWrite() {
        try {
            return Files.getAttribute(target, "unix:ctime").equals(modified);
        } catch (IOException | UnsupportedOperationException _) {
            return true;
        }
    }
}
