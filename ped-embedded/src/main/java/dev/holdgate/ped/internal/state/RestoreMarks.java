package dev.holdgate.ped.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.DamageException;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.EntryCodec;
import dev.holdgate.ped.internal.log.LogFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The files by which a restore speaks to the directory's next owner. */
public final class RestoreMarks {
    /** It is there from before the first file is restored until all have been checked. */
    public static final String UNFINISHED = "restoring";

    /** It is there from then until an owner has logged the restore, which it describes. */
    public static final String FINISHED = "restored";

    private static final String HEADER = "# holdgate restore, version 1";
    private static final int MAX_BYTES = 256;

    private RestoreMarks() {}

    /** Refuses a directory that has only part of a backup. */
    public static void requireNoneUnfinished(LogFiles files) throws IOException {
        if (files.disk().exists(files.state().resolve(UNFINISHED))) {
            throw new IOException("a restore into it was interrupted: empty it, and restore again");
        }
    }

    /** Ends a restore, and leaves its record for the next owner. */
    public static void finish(LogFiles files, Entry.Restored record) throws IOException {
        Path unfinished = files.state().resolve(UNFINISHED);
        byte[] bytes = (HEADER + "\n" + HexFormat.of().formatHex(EntryCodec.encode(record)) + "\n").getBytes(UTF_8);
        try (Disk.File out = files.disk().open(unfinished)) {
            out.write(0, bytes, 0, bytes.length);
            out.sync();
        }
        files.disk().rename(unfinished, files.state().resolve(FINISHED));
        files.disk().syncDirectory(files.state());
    }

    /** Returns the record of a restore that no owner has logged yet, if there is one. */
    static Entry.@Nullable Restored read(LogFiles files) throws IOException {
        Path file = files.state().resolve(FINISHED);
        byte[] bytes = files.disk().readAll(file, MAX_BYTES);
        if (bytes == null) {
            return null;
        }
        List<String> lines = new String(bytes, UTF_8).lines().toList();
        try {
            if (lines.size() == 2
                    && lines.getFirst().equals(HEADER)
                    && EntryCodec.decode(HexFormat.of().parseHex(lines.getLast())) instanceof Entry.Restored record) {
                return record;
            }
        } catch (MalformedCborException | IllegalArgumentException _) {
            // It is reported below.
        }
        throw new DamageException(file, "it is damaged or of a later version: restore again");
    }

    static void clear(LogFiles files) {
        try {
            files.disk().delete(files.state().resolve(FINISHED));
            files.disk().syncDirectory(files.state());
        } catch (IOException _) {
            // The next owner then takes the tail for unknown too, which errs on the safe side.
        }
    }
}
