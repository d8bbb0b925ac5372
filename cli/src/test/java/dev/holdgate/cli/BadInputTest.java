package dev.holdgate.cli;

import static dev.holdgate.cli.tensorfile.TestFiles.entry;
import static dev.holdgate.cli.tensorfile.TestFiles.noise;
import static dev.holdgate.cli.tensorfile.TestFiles.safetensors;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Ped;
import dev.holdgate.ped.EmbeddedPed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each of these gives one message and its exit status, and releases nothing. */
class BadInputTest {
    private Site site;
    private Path good;

    @BeforeEach
    void setUp(@TempDir Path directory) throws IOException {
        site = Site.in(directory);
        good = Files.write(directory.resolve("good.safetensors"), safetensors(4, "a", "b"));
    }

    @AfterEach
    void nothingLeft() throws IOException {
        assertThat(site.arrived()).isEmpty();
    }

    @Test
    void aFileWhoseLastTensorIsTruncated() throws IOException {
        byte[] whole = Files.readAllBytes(good);
        Path file = site.input(Arrays.copyOf(whole, whole.length - 1));

        site.release(file).assertFailed(2, file.toString(), "truncated");
        site.release(file, "--tensor", "a").assertFailed(2, "truncated");
        assertThat(site.state()).doesNotExist();
    }

    @Test
    void aHeaderThatLiesAboutASize() throws IOException {
        String header = "{" + entry("a", "F32", "1", 0, 4) + "," + entry("b", "F32", "1000", 4, 8) + "}";

        site.release(site.input(safetensors(header, noise(8)))).assertFailed(2, "tensor 'b'", "4000 bytes");
    }

    @Test
    void aMissingFile() {
        site.release(site.root().resolve("absent.npy")).assertFailed(2, "absent.npy: no such file");
    }

    @Test
    void anUnknownTensor() {
        site.release(good, "--tensor", "a", "--tensor", "z").assertFailed(2, "no tensor named 'z'; it has 'a', 'b'");
    }

    @Test
    void aTenantPastTheLimit() {
        site.release(good, "--tenant", "t".repeat(1025)).assertFailed(2, "tenant", "the limit is 1024");
    }

    @Test
    void aBadPolicy() throws IOException {
        Files.writeString(site.policy(), Site.POLICY + "    colour: blue\n");

        site.release(good).assertFailed(2, site.policy() + ":11:5", "colour");
    }

    @Test
    void aMissingPolicy() throws IOException {
        Files.delete(site.policy());

        site.release(good).assertFailed(2, site.policy().toString());
    }

    @Test
    void cudaWithNoGpu() throws Exception {
        ProcessBuilder command = Run.child(site.arguments(good, "partner", "search", "--backend", "cuda"));
        command.environment().put("CUDA_VISIBLE_DEVICES", "");
        command.environment().remove("LD_LIBRARY_PATH");

        Run.of(command).assertFailed(2, "CUDA");
    }

    @Test
    void aStateThatAnotherProcessOwns() throws Exception {
        try (Ped _ = EmbeddedPed.open(site.policy(), site.state())) {
            Run.of(Run.child(site.arguments(good, "partner", "search", "--lock-timeout", "0s")))
                    .assertFailed(1, site.state().toString());
        }
    }

    @Test
    void aStateThatIsAFile() throws IOException {
        Files.writeString(site.state(), "not a directory");

        site.release(good).assertFailed(1, site.state().toString());
    }
}
