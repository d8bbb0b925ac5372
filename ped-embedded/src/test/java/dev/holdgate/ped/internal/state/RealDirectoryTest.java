package dev.holdgate.ped.internal.state;

import static dev.holdgate.spi.state.Durability.DISK;
import static dev.holdgate.spi.state.Durability.PROCESS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.format.act.Descriptor;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.audit.ActReport.Fate;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.receipt.Receipt;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.state.Revocation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The state on the real disk, with real threads and its own keys. */
class RealDirectoryTest {
    private final Samples samples = new Samples();

    @TempDir
    Path directory;

    private DirectoryState open() {
        return DirectoryState.open(directory, Platform.system());
    }

    @Test
    void aNewDirectoryIsOwnerOnlyAndSmall() throws Exception {
        Path state = directory.resolve("a/b/state");
        try (DirectoryState opened = DirectoryState.open(state, Platform.system())) {
            Samples.release(opened, samples.act(), DISK);
        }
        try (Stream<Path> files = Files.walk(state)) {
            for (Path file : files.toList()) {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                        .as("%s", file)
                        .endsWith("------");
            }
        }
        assertThat(Files.size(state.resolve("log/000000000001.seg"))).isLessThan(1024);
    }

    @Test
    void aStraySetUpMarkerCostsNoEvidenceAndNoRevocation() throws Exception {
        try (DirectoryState state = open()) {
            Samples.release(state, samples.act(), DISK);
            state.revoke(Revocation.EVERYTHING);
        }
        Files.createFile(directory.resolve("setup"));

        try (DirectoryState state = open()) {
            assertThat(state.revocations()).containsExactly(Revocation.EVERYTHING);
        }
        assertThat(((Report.Intact) Audit.of(directory).verify()).count(Fate.RELEASED))
                .isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"setup", "owner"})
    void settingUpDestroysNobodysFile(String name) throws Exception {
        Path file = Files.writeString(directory.resolve(name), "mine");

        assertThatThrownBy(this::open).isInstanceOf(StateException.class).hasMessageContaining("overwrite " + file);

        assertThat(file).hasContent("mine");
        assertThat(directory.toFile().list()).containsExactly(name);
    }

    @Test
    void anOutsideCheckpointIsKeptWhereItsLinkLeads() throws Exception {
        Path far = Files.createDirectory(directory.resolve("far")).resolve("checkpoint");
        Path link = Files.createSymbolicLink(directory.resolve("link"), Path.of("far/checkpoint"));
        StateOptions options = StateOptions.defaults().withOutsideCheckpoint(link);

        for (int run = 0; run < 2; run++) {
            try (DirectoryState state =
                    DirectoryState.open(directory.resolve("state"), Platform.system(), Disk.system(), options)) {
                Samples.release(state, samples.act(), DISK);
            }
            assertThat(link).isSymbolicLink();
            assertThat(far)
                    .hasBinaryContent(
                            Audit.of(directory.resolve("state")).checkpoint().toBytes());
        }
    }

    @Test
    void sixtyFourWritersLeaveAValidLogThatOneEditSpoils() throws Exception {
        StateOptions options = StateOptions.defaults().withSegmentBytes(50_000);
        try (DirectoryState state = DirectoryState.open(directory, Platform.system(), Disk.system(), options);
                ExecutorService writers = Executors.newFixedThreadPool(64)) {
            List<Future<byte[]>> receipts = new ArrayList<>();
            for (int i = 0; i < 64; i++) {
                receipts.add(writers.submit(() -> {
                    samples.release(state, 49);
                    return Samples.release(state, samples.act(), DISK).get().get(60, SECONDS);
                }));
            }
            do {
                assertThat(Audit.of(directory).verify()).isInstanceOf(Report.Intact.class);
            } while (!receipts.stream().allMatch(Future::isDone));
            for (Future<byte[]> receipt : receipts) {
                assertThat(Receipt.verify(receipt.get(), state.signing().publicKeys())
                                .leaves())
                        .hasSize(2);
            }
        }
        assertThat(((Report.Intact) Audit.of(directory).verify()).count(Fate.RELEASED))
                .isEqualTo(3200);

        Path segment = directory.resolve("log/000000000001.seg");
        String frames;
        // The owner may have had the time to compress it.
        try (Disk.Source source = new LogFiles(Disk.system(), directory).open(1)) {
            frames = new String(source.stream().readAllBytes(), ISO_8859_1);
        }
        Files.writeString(segment, frames.replaceFirst("search", "resale"), ISO_8859_1);
        assertThat(((Report.Damaged) Audit.of(directory).verify()).file()).isEqualTo(segment);
    }

    @Test
    void anInterruptedCallerDoesNotCloseTheLog() throws Exception {
        try (DirectoryState state = open()) {
            Thread.currentThread().interrupt();
            try {
                Samples.release(state, samples.act(), DISK);
                state.signing().checkpoint();
            } finally {
                assertThat(Thread.interrupted()).isTrue();
            }
            Samples.release(state, samples.act(), DISK);
        }
        assertThat(((Report.Intact) Audit.of(directory).verify()).count(Fate.RELEASED))
                .isEqualTo(2);
    }

    @Test
    void aSecondOwnerIsToldWhoTheFirstIsAndLeavesItsLockAlone() throws Exception {
        String pid = Long.toString(ProcessHandle.current().pid());
        try (DirectoryState _ = open()) {
            assertThatThrownBy(this::open)
                    .isInstanceOfSatisfying(
                            StateException.class, e -> assertThat(e.kind()).isEqualTo(StateException.Kind.OWNED))
                    .hasMessageContaining(pid);
            assertThat(openInAnotherProcess()).startsWith("OWNED").contains("process " + pid);
        }
        open().close();
    }

    private String openInAnotherProcess() throws Exception {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Opener.class.getName(),
                        directory.toString())
                .start();
        return new String(process.getInputStream().readAllBytes(), UTF_8);
    }

    static final class Opener {
        private Opener() {}

        public static void main(String[] arguments) {
            try {
                DirectoryState.open(Path.of(arguments[0]), Platform.system()).close();
            } catch (StateException e) {
                System.out.println(e.kind() + " " + e.getMessage());
            }
        }
    }

    @Test
    void aFileInPlaceOfTheDirectoryIsUnusable() throws Exception {
        Path file = Files.createFile(directory.resolve("file"));
        assertThatThrownBy(() -> DirectoryState.open(file, Platform.system()))
                .isInstanceOfSatisfying(
                        StateException.class, e -> assertThat(e.kind()).isEqualTo(StateException.Kind.UNUSABLE))
                .hasMessageContaining("is not a directory");
        assertThatThrownBy(() -> Audit.of(directory.resolve("none")).verify()).hasMessageContaining("does not exist");
    }

    @Test
    void afterARotationOldReceiptsAndTheLogStillVerify() throws Exception {
        Descriptor act = samples.act();
        try (DirectoryState state = open()) {
            byte[] receipt = Samples.release(state, act, PROCESS).get().get(60, SECONDS);
            Verifier next = state.signing().rotateKey();

            assertThat(Audit.of(directory).checkpoint().signer()).isEqualTo(next);
            assertThat(Receipt.verify(receipt, state.signing().publicKeys())
                            .checkpoint()
                            .signer())
                    .isNotEqualTo(next);
        }
        open().close();
        assertThat(Audit.of(directory).verify()).isInstanceOf(Report.Intact.class);
        assertThat(Audit.of(directory).receipt(act.id(), _ -> {})).isPresent();
    }

    @Test
    void lostKeysAreNotReplaced() throws Exception {
        open().close();
        Files.delete(directory.resolve("keys/public"));

        assertThatThrownBy(this::open).hasMessageContaining("keys are missing");
        assertThat(Audit.of(directory).verify()).isInstanceOf(Report.Damaged.class);
    }

    @Test
    void aFileNamedHeadDoesNotMakeADirectoryOurs() throws Exception {
        Files.writeString(directory.resolve("head"), "mine");
        Path owner = Files.writeString(directory.resolve("owner"), "mine");

        assertThatThrownBy(this::open).hasMessageContaining("overwrite " + owner);

        assertThat(owner).hasContent("mine");
    }
}
