package dev.holdgate.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A fixture that is changed to suit new code proves nothing, so {@code release/SHA256SUMS} lists every one. */
class ChecksumsTest {
    private static final List<String> GUARDED =
            List.of("release/api", "release/frozen", "release/states", "cli/src/test/resources/fixtures/v1");

    @Test
    void noFixtureIsChangedAddedOrRemoved() throws IOException, NoSuchAlgorithmException {
        List<String> sums = new ArrayList<>();
        for (String directory : GUARDED) {
            try (Stream<Path> files = Files.walk(Frozen.ROOT.resolve(directory))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    byte[] sum = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(file));
                    sums.add(HexFormat.of().formatHex(sum) + "  " + Frozen.ROOT.relativize(file));
                }
            }
        }

        assertThat(sums).hasSameElementsAs(Files.readAllLines(Frozen.ROOT.resolve("release/SHA256SUMS")));
    }
}
