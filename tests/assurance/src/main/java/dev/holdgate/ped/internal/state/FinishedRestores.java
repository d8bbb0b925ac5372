package dev.holdgate.ped.internal.state;

import static dev.holdgate.assurance.fuzz.Format.require;
import static java.util.Objects.requireNonNull;

import dev.holdgate.assurance.fuzz.Format;
import dev.holdgate.assurance.fuzz.MemoryDisk;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.log.LogFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The file that a restore leaves for the directory's next owner. */
public final class FinishedRestores implements Format {
    private static final Path STATE = Path.of("state");
    private static final Path FILE = STATE.resolve(RestoreMarks.FINISHED);

    @Override
    public boolean read(byte[] input) throws IOException {
        Entry.Restored restored;
        try {
            restored = parse(input);
        } catch (IOException | StateException _) {
            return false;
        }
        require(parse(written(restored)).equals(restored));
        return true;
    }

    private static Entry.Restored parse(byte[] file) throws IOException {
        return requireNonNull(RestoreMarks.read(new LogFiles(new MemoryDisk().with(FILE, file), STATE)));
    }

    private static byte[] written(Entry.Restored restored) throws IOException {
        MemoryDisk disk = new MemoryDisk();
        RestoreMarks.finish(new LogFiles(disk, STATE), restored);
        return disk.bytes(FILE);
    }

    @Override
    public List<byte[]> seeds() throws IOException {
        return List.of(written(new Entry.Restored(2, 1, 3L)));
    }
}
