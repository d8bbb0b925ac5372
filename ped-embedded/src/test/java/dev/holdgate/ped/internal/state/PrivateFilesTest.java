package dev.holdgate.ped.internal.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdgate.ped.StateException;
import dev.holdgate.platform.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrivateFilesTest {
    @TempDir
    private Path state;

    @BeforeEach
    void setUp() throws Exception {
        try (DirectoryState opened = DirectoryState.open(state, Platform.system())) {
            var _ = opened.derivedKey("test");
            opened.store().put("pins", "server", "{}");
        }
        Files.writeString(state.resolve("authority.key"), "key");
        Files.writeString(Files.createDirectory(state.resolve("clients")).resolve("one"), "{}");
        for (Path path : all()) {
            chmod(path, Files.isDirectory(path) ? "rwxrwx---" : "rw-rw----");
        }
        chmod(state, "rwxrwxr-x");
    }

    private List<Path> all() throws IOException {
        try (Stream<Path> paths = Files.walk(state)) {
            return paths.skip(1).toList();
        }
    }

    private Path find(String ending) throws IOException {
        return all().stream()
                .filter(path -> path.toString().matches(".*/" + ending))
                .findFirst()
                .orElseThrow();
    }

    private static void chmod(Path path, String mode) throws IOException {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    }

    private static String mode(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    private void start() {
        DirectoryState.open(state, Platform.system()).close();
    }

    @Test
    void afterAMountWithFsGroupEveryFileIsMadePrivateAndThatIsLoggedOnce() throws IOException {
        Path foreign = Files.writeString(state.resolve("notes.txt"), "mine");
        chmod(foreign, "rw-rw-r--");
        List<String> logged = new ArrayList<>();
        Logger logger = Logger.getLogger("dev.holdgate.state");
        logger.setFilter(record -> !logged.add(record.getMessage()));
        try {
            start();
            start();
        } finally {
            logger.setFilter(null);
        }

        assertThat(logged).singleElement().asString().contains("private again", "keys/", "secret", "authority.key");
        assertThat(all())
                .hasSizeGreaterThan(12)
                .allSatisfy(path -> assertThat(mode(path))
                        .as(path.toString())
                        .endsWith(path.equals(foreign) ? "rw-r--" : "------"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"keys/.*\\.key", "secret", "authority.key"})
    void aKeyThatAllUsersCouldReadIsRefusedAndLeftAsItIs(String name) throws IOException {
        Path key = find(name);
        chmod(key, "rw-rw-r--");

        assertThatThrownBy(this::start)
                .isInstanceOf(StateException.class)
                .hasMessageContaining(key + " is open to others");
        assertThat(mode(key)).isEqualTo("rw-rw-r--");
    }

    @Test
    void aKeyThatAStrangeGroupCouldReadIsRefused() throws IOException {
        assumeTrue("root".equals(System.getProperty("user.name")), "only root can give a file to a strange group");
        Files.setAttribute(find("secret"), "unix:gid", 54_321);

        assertThatThrownBy(this::start).hasMessageContaining("the group 54321, which this process is not in");
    }
}
