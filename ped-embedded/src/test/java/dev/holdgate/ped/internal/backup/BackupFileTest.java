package dev.holdgate.ped.internal.backup;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupFileTest {
    @Test
    void aFileThatEndsInsideItsCommentIsCutShort(@TempDir Path directory) throws IOException {
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(whole)) {
            zip.putNextEntry(new ZipEntry(Manifest.NAME));
            zip.setComment("comment");
        }
        Path file = Files.write(directory.resolve("backup"), Arrays.copyOf(whole.toByteArray(), whole.size() - 1));

        assertThatThrownBy(() -> BackupFile.open(file))
                .isInstanceOf(BadBackupException.class)
                .hasMessageContaining("cut short");
    }
}
