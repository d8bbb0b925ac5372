package dev.holdgate.cli;

import static dev.holdgate.DType.F32;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Outcome;
import dev.holdgate.Reduction;
import dev.holdgate.Tensor;
import dev.holdgate.cli.tensorfile.TestFiles;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.testing.Age;
import dev.holdgate.testing.ExactReduction;
import dev.holdgate.testkit.DocExamples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code release} to a destination with an {@code age_recipient}, as the recipient sees it. */
class SealedReleaseTest {
    private static final String PAGE = "docs/tensors.md#Sealing";
    private static final String SEALED =
            Site.POLICY.replace("path: out}", "path: out, age_recipient: " + Age.RECIPIENT + "}");
    private static final byte[] DATA = ExactReduction.awkward(F32, 2 * 64, new Random(1));
    private static final byte[] NPY = TestFiles.npy("<f4", false, "2, 64", DATA);

    private Site site;

    @BeforeEach
    void setUp(@TempDir Path directory) throws IOException {
        site = Site.in(directory);
    }

    @ParameterizedTest
    @ValueSource(strings = {"npy", "safetensors"})
    void aSealedFileOpensToTheFileThatWouldHaveArrivedInTheClear(String format) throws Exception {
        Path input = Files.write(
                site.root().resolve("logits." + format),
                format.equals("npy") ? NPY : TestFiles.safetensors(64, "logits"));
        Path plain = Path.of(release(Site.POLICY, input).get("path").asText());

        JsonNode line = release(SEALED, input);

        Path file = Path.of(line.get("path").asText());
        assertThat(file).hasFileName(line.get("act").asText() + "." + format + ".age");
        assertThat(site.arrived()).containsExactlyInAnyOrder(plain, file, keyFile(line));
        assertThat(plain).hasBinaryContent(Age.decrypt(file));
        verify(line, Age.decrypt(file)).assertExited(0);
        verify(line, Files.readAllBytes(file)).assertFailed(3, "still sealed", "age -d");
    }

    @Test
    void theReceiptOfAReducedAndSealedActBindsWhatItOpensTo() throws Exception {
        String reducing = SEALED + "    dtype: F32\n    precision: {top_k: 5, otherwise: reduce}\n";
        JsonNode line = release(reducing, Files.write(site.root().resolve("logits.npy"), NPY));

        byte[] opened = Age.decrypt(Path.of(line.get("path").asText()));

        assertThat(opened).endsWith(ExactReduction.of(Reduction.topK(5), F32, 64, DATA));
        verify(line, opened).assertExited(0);
        opened[opened.length - 1] ^= 1;
        verify(line, opened).assertFailed(3, "not those released");
    }

    @Test
    void anActHeldForTheClearIsDeniedOnceAReloadSealsItsDestination() throws IOException {
        EmbeddedPed ped = EmbeddedPed.open(site.policy(), site.state());
        try (var egress = Evidence.serve(ped)) {
            var held = egress.hold(Tensor.of(new float[] {1}), Evidence.ALLOWED);
            Files.writeString(site.policy(), SEALED);
            ped.reload();

            assertThat(held.release().join()).isInstanceOf(Outcome.Denied.class);
            assertThat(site.arrived()).isEmpty();
            assertThat(Evidence.release(egress, Evidence.ALLOWED)).isInstanceOf(Outcome.Released.class);
            assertThat(site.arrived())
                    .hasSize(2)
                    .allMatch(file -> file.toString().endsWith(".age"));
        }
    }

    @Test
    void aSecretKeyInThePolicyIsRefusedAndNotPrinted() throws IOException {
        Files.writeString(site.policy(), SEALED.replace(Age.RECIPIENT, Age.IDENTITY));

        Run check = Run.holdgate("policy", "check", site.policy());

        check.assertExited(2);
        assertThat(check.out() + check.err()).contains("a secret key").doesNotContain(Age.IDENTITY.substring(16, 32));
    }

    @Test
    void theCommandsOfThePageRun() throws Exception {
        Files.writeString(site.policy(), DocExamples.blocks(PAGE, "yaml").getFirst());
        Files.writeString(site.root().resolve("recipient.key"), Age.IDENTITY);
        Files.write(site.root().resolve("logits.npy"), NPY);
        List<String> blocks = DocExamples.blocks(PAGE, "sh");
        Script script = new Script(site.root());

        for (String line : blocks.getFirst().lines().toList()) {
            script.run(line).assertExited(0);
        }
        String act = Evidence.audit(site, "list", "--json")
                .json()
                .getFirst()
                .get("act")
                .asText();
        for (String line : blocks.getLast().lines().toList()) {
            script.run(line.replace("ACT", act)).assertExited(0);
        }

        assertThat(Files.readAllBytes(site.root().resolve("opened.npy"))).endsWith(DATA);
    }

    private JsonNode release(String policy, Path input) throws IOException {
        Files.writeString(site.policy(), policy);
        Run run = site.release(input, "--json");
        run.assertExited(0);
        return run.json().getFirst();
    }

    private Path keyFile(JsonNode line) {
        return site.destination().resolve(line.get("act").asText() + ".key.age");
    }

    /** Uses the digest key that the recipient has, rather than the caller's. */
    private Run verify(JsonNode line, byte[] payload) throws Exception {
        return Evidence.verify(
                line.get("receipt").asText(),
                Evidence.exportKeys(site),
                Files.write(site.root().resolve("payload"), payload),
                new String(Age.decrypt(keyFile(line)), US_ASCII));
    }
}
