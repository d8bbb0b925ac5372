package dev.holdgate.ped.internal.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.holdgate.ped.internal.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageSettingsTest {
    private static StorageSettings read(Path state, String line) throws IOException {
        Files.writeString(state.resolve(StorageSettings.FILE), "# holdgate log settings, version 1\n" + line + "\n");
        return StorageSettings.read(new LogFiles(Disk.system(), state));
    }

    @Test
    void aValueThatIsNeverWrittenIsDamage(@TempDir Path state) throws IOException {
        assertThat(read(state, "first-segment 1\narchive /a").archive()).isEqualTo(Path.of("/a"));
        for (String line : List.of("first-segment 0", "first-segment -1", "archive /", "former-archive 2 /")) {
            assertThatIOException().isThrownBy(() -> read(state, line)).withMessageContaining("is damaged");
        }
    }
}
