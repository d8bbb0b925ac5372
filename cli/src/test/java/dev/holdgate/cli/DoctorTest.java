package dev.holdgate.cli;

import static dev.holdgate.cli.tensorfile.TestFiles.safetensors;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorTest {
    private Site site;

    @BeforeEach
    void setUp(@TempDir Path directory) throws IOException {
        site = Site.in(directory);
    }

    @Test
    void noGpuAndNoVectorApiAreNotesWithTheirCauses() throws Exception {
        ProcessBuilder command = Run.child("doctor");
        command.environment().put("CUDA_VISIBLE_DEVICES", "");
        command.environment().remove("LD_LIBRARY_PATH");

        Run run = Run.of(command);

        run.assertExited(0);
        assertThat(run.out().lines())
                .satisfiesExactly(
                        line -> assertThat(line).matches("ok +java .*").contains(Runtime.version() + ", "),
                        line -> assertThat(line).matches("note +hashing .*--add-modules jdk.incubator.vector"),
                        line -> assertThat(line).matches("ok +cpu +self test passed.*"),
                        line -> assertThat(line).matches("(ok|note) +memory +host regions stay out of core dumps.*"),
                        line -> assertThat(line).matches("note +cuda +unavailable: .*(libcuda.so.1|NO_DEVICE).*"));
    }

    @Test
    void theCommandHashesWithVectorsGivenOnlyWhatItsManifestExports() throws Exception {
        ProcessBuilder command = Run.child("doctor");
        command.command().remove("-XX:TieredStopAtLevel=1");
        command.command().add(1, "--add-exports=java.base/jdk.internal.module=ALL-UNNAMED");

        Run run = Run.of(command);

        run.assertExited(0);
        assertThat(run.out()).contains("the Vector API is in use");
        assertThat(run.err()).isEmpty();
    }

    @Test
    void saysHowMuchOfThePoolTheLimitLetsItLock() throws Exception {
        ProcessBuilder command = Run.child("doctor");
        command.command().addAll(0, Outside.withLockLimit(96 * 1024));

        Run run = Run.of(command);

        run.assertExited(0);
        assertThat(run.out()).containsPattern("note +memory .*only the first 96 KiB of a default pool's 256 MiB");
    }

    @Test
    void checksAPolicyAndAStateThatItIsGiven() throws IOException {
        site.release(site.input(safetensors(4, "a"))).assertExited(0);

        Run run = Run.holdgate("doctor", "--policy", site.policy(), "--state", site.state());

        run.assertExited(0);
        assertThat(run.out()).containsPattern("ok +policy +1 rule").containsPattern("ok +state +intact");
    }

    @Test
    void goesOnAfterAFailureAndMakesNoState() throws IOException {
        Files.writeString(site.policy(), Site.POLICY + "    colour: blue\n");

        Run run = Run.holdgate("doctor", "--policy", site.policy(), "--state", site.state());

        run.assertExited(2);
        assertThat(run.out()).containsPattern("FAILED +policy .*:11:5: ").containsPattern("FAILED +state");
        assertThat(site.state()).doesNotExist();
    }
}
