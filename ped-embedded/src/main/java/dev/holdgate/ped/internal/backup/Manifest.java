package dev.holdgate.ped.internal.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;

/**
 * What a backup says of itself.
 *
 * @param log the log's name, as its checkpoints give it
 * @param taken a time before which every record is in the backup
 * @param files how many other entries the backup has
 */
public record Manifest(String log, long records, Instant taken, long files) {
    /** The name of its entry. */
    static final String NAME = "holdgate-backup";

    static final int MAX_BYTES = 4096;

    private static final String HEADER = "# holdgate backup, version 1";

    byte[] encode() {
        return (HEADER + "\n" + log + "\n" + records + "\n" + taken + "\n" + files + "\n").getBytes(UTF_8);
    }

    static Manifest decode(byte[] bytes) throws IOException {
        List<String> lines = new String(bytes, UTF_8).lines().toList();
        if (lines.isEmpty() || !lines.getFirst().equals(HEADER)) {
            throw new BadBackupException("it is of a later version, or is not a backup: use a later release");
        }
        try {
            return new Manifest(
                    lines.get(1),
                    Long.parseLong(lines.get(2)),
                    Instant.parse(lines.get(3)),
                    Long.parseLong(lines.get(4)));
        } catch (IndexOutOfBoundsException | NumberFormatException | DateTimeParseException _) {
            throw new BadBackupException("its manifest is damaged");
        }
    }
}
