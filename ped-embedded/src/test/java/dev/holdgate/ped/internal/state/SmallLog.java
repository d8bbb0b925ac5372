package dev.holdgate.ped.internal.state;

import dev.holdgate.Refusal;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.log.Head;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.log.StorageSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A running owner on a {@link Machine}, whose segments close after a few acts. */
final class SmallLog {
    final Machine machine = new Machine();
    final Samples samples = new Samples();
    DirectoryState state;

    SmallLog() {
        machine.options = machine.options.withSegmentBytes(1024);
        state = machine.open();
    }

    LogFiles files() {
        return new LogFiles(machine.disk, Machine.STATE);
    }

    long headSegment() throws IOException {
        return Head.read(files(), Machine.KEYS).segment();
    }

    /** Releases acts until this many more segments have closed. It takes too little time for any to be compressed. */
    void closeSegments(int count) throws IOException, Refusal {
        for (long goal = headSegment() + count; headSegment() < goal; machine.pass(Duration.ofMillis(6))) {
            samples.release(state, 3);
        }
    }

    /** Returns the log's own folder in the directory. */
    Path archiveTo(String directory) throws IOException {
        StorageSettings settings = StorageSettings.read(files())
                .withArchiveIn(Path.of(directory), files(), Head.read(files(), Machine.KEYS));
        settings.write(files());
        return Objects.requireNonNull(settings.archive());
    }

    void retain(int days) throws IOException {
        StorageSettings.read(files()).withRetention(Duration.ofDays(days)).write(files());
    }

    /** Stops the owner, lets time pass and starts another. */
    void restartAfter(Duration time) {
        state.close();
        machine.pass(time);
        state = machine.open();
    }

    List<String> names(Path directory) throws IOException {
        return machine.disk.list(directory);
    }

    /** Returns the segments in the state directory that are not compressed. */
    List<Long> plain() throws IOException {
        List<Long> plain = new ArrayList<>();
        for (long number : files().segmentsHere()) {
            if (files().hasPlain(number)) {
                plain.add(number);
            }
        }
        return plain;
    }

    List<Descriptor> acts() {
        return machine.acts().stream().map(ActReport::descriptor).toList();
    }

    static Path compressed(Path folder, long number) {
        return folder.resolve("%012d.seg".formatted(number));
    }
}
