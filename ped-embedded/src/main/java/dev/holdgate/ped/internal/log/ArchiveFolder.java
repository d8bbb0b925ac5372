package dev.holdgate.ped.internal.log;

import java.nio.file.Path;

/**
 * A folder of archived segments.
 *
 * @param before only its segments below this number are this log's. After a restore, later ones are of another history.
 * @param readOnly whether it came with a backup, so that the state that was backed up may still own it
 */
public record ArchiveFolder(long before, Path path, boolean readOnly) {
    ArchiveFolder movedTo(Path directory) {
        return new ArchiveFolder(before, directory.resolve(path.getFileName()), readOnly);
    }
}
