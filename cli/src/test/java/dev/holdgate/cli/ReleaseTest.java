package dev.holdgate.cli;

import static dev.holdgate.cli.tensorfile.TestFiles.entry;
import static dev.holdgate.cli.tensorfile.TestFiles.noise;
import static dev.holdgate.cli.tensorfile.TestFiles.readSafetensors;
import static dev.holdgate.cli.tensorfile.TestFiles.safetensors;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.cli.tensorfile.TestFiles;
import dev.holdgate.cli.terminal.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReleaseTest {
    private static final String[] HOSTILE_NAMES = {
        "../escape",
        "/absolute",
        "a/b",
        "",
        ".",
        "nul\0",
        "line\nreleased  forged",
        "\033[2J",
        "\"\\",
        "%s$(id)",
        "模型😀"
    };

    private Site site;

    @BeforeEach
    void setUp(@TempDir Path directory) throws IOException {
        site = Site.in(directory);
    }

    @Test
    void aReleasedLineSaysWhereTheTensorAndItsReceiptAre() throws IOException {
        Run run = site.release(site.input(safetensors(4, "a")), "--json");

        run.assertExited(0);
        assertThat(run.err()).isEqualTo("holdgate: made a new state in " + site.state() + "\n");
        JsonNode act = run.json().getFirst();
        assertThat(act.fieldNames())
                .toIterable()
                .containsExactly("tensor", "outcome", "custody", "act", "path", "digest", "digest_key", "receipt");
        assertThat(texts(act, "tensor", "outcome", "custody")).containsExactly("a", "released", "host");
        assertThat(texts(act, "digest", "digest_key")).allMatch(hex -> hex.matches("[0-9a-f]{64}"));
        assertThat(site.arrived()).containsExactly(Path.of(act.get("path").asText()));
        assertThat(Path.of(act.get("receipt").asText()))
                .isEqualTo(site.state().resolve("receipts/" + act.get("act").asText() + ".receipt"))
                .isNotEmptyFile();
    }

    @ParameterizedTest
    @CsvSource({"partner,training,EF-013", "nowhere,search,EF-020"})
    void aDeniedLineGivesTheCodeAndLeavesNothing(String to, String purpose, String code) throws IOException {
        Run run = Run.holdgate(site.arguments(site.input(safetensors(4, "a")), to, purpose, "--json"));

        run.assertExited(3);
        JsonNode act = run.json().getFirst();
        assertThat(act.fieldNames())
                .toIterable()
                .containsExactly("tensor", "outcome", "custody", "act", "code", "rule", "reason", "remedy");
        assertThat(texts(act, "outcome", "custody", "code")).containsExactly("denied", "host", code);
        assertThat(texts(act, "rule", "reason", "remedy")).noneMatch(String::isBlank);
        assertThat(site.arrived()).isEmpty();
    }

    @Test
    void modelAndTenantReachThePolicyAndHaveNoDefault() throws IOException {
        Files.writeString(site.policy(), Site.POLICY + "    when: act.model == 'minilm' && act.tenant == 'acme'\n");
        Path file = site.input(safetensors(4, "a"));

        site.release(file, "--model", "minilm").assertExited(3);
        site.release(file, "--tenant", "acme").assertExited(3);
        assertThat(site.arrived()).isEmpty();
        site.release(file, "--model", "minilm", "--tenant", "acme").assertExited(0);
    }

    @Test
    void chosenTensorsGoOnceEachInTheOrderOfTheFile() throws IOException {
        Path file = site.input(safetensors(4, "a", "b", "c,d"));

        Run run = site.release(file, "--json", "--tensor", "c,d", "--tensor", "a", "--tensor", "a");

        assertThat(run.json()).map(act -> act.get("tensor").asText()).containsExactly("a", "c,d");
        assertThat(site.arrived()).hasSize(2);
    }

    @Test
    void scalarsAndEmptyTensorsArrive() throws IOException {
        byte[] file = safetensors(
                "{" + entry("empty", "F32", "0,3", 0, 0) + "," + entry("scalar", "F64", "", 0, 8) + "}", noise(8));

        assertArrivedExact(file, site.release(site.input(file), "--json"));
    }

    @Test
    void aFileOfNoTensorsReleasesNothing() throws IOException {
        Run run = site.release(site.input(safetensors("{}", new byte[0])));

        run.assertExited(0);
        assertThat(run.err()).contains("no tensors");
        assertThat(site.arrived()).isEmpty();
    }

    @Test
    void anNpyFileArrivesAsLittleEndianInCOrder() throws IOException {
        byte[] file = TestFiles.npy(">u2", true, "2, 2", new byte[] {0, 1, 0, 3, 0, 2, 0, 4});

        site.release(Files.write(site.root().resolve("array.npy"), file)).assertExited(0);

        assertThat(site.arrived().getFirst())
                .hasExtension("npy")
                .hasBinaryContent(TestFiles.npy("<u2", false, "2, 2", new byte[] {1, 0, 2, 0, 3, 0, 4, 0}));
    }

    @Test
    void hostileNamesArriveAsTextAndNameNoFile() throws IOException {
        byte[] file = safetensors(4, HOSTILE_NAMES);

        assertArrivedExact(file, site.release(site.input(file), "--json"));

        assertThat(site.root().toFile().list((_, name) -> !name.startsWith(".holdgate-")))
                .containsExactlyInAnyOrder("policy.yaml", "input.safetensors", "state", "out");
    }

    @Test
    void hostileNamesForgeNoLineAndSteerNoTerminal() throws IOException {
        Run run = site.release(site.input(safetensors(4, HOSTILE_NAMES)));

        assertThat(run.out().lines()).hasSameSizeAs(HOSTILE_NAMES).allMatch(line -> line.matches("released \\P{Cc}+"));
        assertThat(run.out()).contains("模型😀");
    }

    @Test
    void farMoreTensorsThanThePoolHoldsWaitTheirTurn() throws IOException {
        byte[] file = safetensors(8, numbered(600));

        assertArrivedExact(file, site.release(site.input(file), "--json"));
    }

    @Test
    void aLargeFileShowsProgressOnAScreenAndWipesIt() throws IOException {
        var screen = new ByteArrayOutputStream();

        int status = run(new Terminal(OutputStream.nullOutputStream(), screen, true), safetensors(32 << 20, "a"));

        assertThat(status).isZero();
        assertThat(screen.toString(UTF_8))
                .contains("0%  0 B of 32.0 MiB, tensor 1 of 1")
                .endsWith("\r\033[K");
    }

    @Test
    void releasesStopWhenTheyCannotBeReported() throws IOException {
        OutputStream closed = OutputStream.nullOutputStream();
        closed.close();

        int status = run(new Terminal(closed, OutputStream.nullOutputStream(), false), safetensors(8, numbered(1000)));

        assertThat(status).isEqualTo(1);
        assertThat(site.arrived()).hasSizeLessThan(300);
    }

    @Test
    void aDestinationThatCannotBeOpenedIsAFault() throws IOException {
        Files.writeString(site.destination(), "a file is in the way");

        Run run = site.release(site.input(safetensors(4, "a")), "--json");

        run.assertExited(1);
        assertThat(texts(run.json().getFirst(), "outcome", "code")).containsExactly("denied", "EF-080");
    }

    @Test
    void aReleaseWhoseReceiptCannotBeSavedIsStillReported() throws IOException {
        site.release(site.input(safetensors("{}", new byte[0]))).assertExited(0);
        Files.writeString(site.state().resolve("receipts"), "a file is in the way");

        Run run = site.release(site.input(safetensors(4, "a")), "--json");

        run.assertExited(1);
        assertThat(run.json().getFirst().get("outcome").asText()).isEqualTo("released");
        assertThat(run.json().getFirst().has("receipt")).isFalse();
        assertThat(run.err()).contains("was released, but has no receipt");
    }

    private int run(Terminal terminal, byte[] file) throws IOException {
        Object[] arguments = site.arguments(site.input(file), "partner", "search");
        return Main.run(terminal, Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
    }

    private void assertArrivedExact(byte[] file, Run run) throws IOException {
        run.assertExited(0);
        var sent = readSafetensors(file);
        assertThat(run.json()).map(act -> act.get("tensor").asText()).containsExactlyElementsOf(sent.keySet());
        assertThat(site.arrived()).hasSize(sent.size());
        for (JsonNode act : run.json()) {
            String name = act.get("tensor").asText();
            Path path = site.destination().resolve(act.get("act").asText() + ".safetensors");
            assertThat(readSafetensors(Files.readAllBytes(path))).hasSize(1).containsEntry(name, sent.get(name));
        }
    }

    private static String[] numbered(int count) {
        return IntStream.range(0, count).mapToObj(i -> "layer." + i).toArray(String[]::new);
    }

    private static List<String> texts(JsonNode act, String... keys) {
        return Stream.of(keys).map(key -> act.get(key).asText()).toList();
    }
}
