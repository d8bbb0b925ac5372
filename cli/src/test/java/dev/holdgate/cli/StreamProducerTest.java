package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.cli.StreamSite.Ended;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code stream -- COMMAND}, whose only clean end is the command's success. */
class StreamProducerTest {
    private StreamSite site;

    @BeforeEach
    void setUp(@TempDir Path directory) throws IOException {
        site = StreamSite.in(directory);
    }

    private Ended run(String purpose, Object... more) {
        return site.run(InputStream.nullInputStream(), "files", purpose, more);
    }

    /** The script's {@code $0} is the site's directory. */
    private Ended script(String purpose, String script) {
        return run(purpose, "--json", "--", "sh", "-c", script, site.root());
    }

    private static JsonNode report(Ended run) {
        return Run.jsonLines(run.err().lines().toList().getLast()).getFirst();
    }

    private void assertNothingArrived() {
        assertThat(site.root().resolve("out")).isEmptyDirectory();
        assertThat(site.state().resolve("receipts")).doesNotExist();
    }

    @Test
    void successReleasesTheTextThatWasHeldBack() {
        Ended run = script("chat", "printf 'a secret: 123-45'");

        assertThat(run.status()).isZero();
        assertThat(Path.of(report(run).get("path").asText())).hasContent("a [REDACTED]: 123-45");
        assertThat(Path.of(report(run).get("receipt").asText())).isNotEmptyFile();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        kill -9 $$ | 137
        exit 7 | 7
        exec >&-; sleep 0.1; exit 1 | 1
        printf '\\303'; kill $$ | 143
        """)
    void aFailureDropsItAndSignsNoReceipt(String ending, int status) {
        Ended run = script("chat", "printf 'It is 123-45-678'; " + ending);

        assertThat(run.status()).isOne();
        assertThat(run.err()).contains("'sh' exited with " + status).doesNotContain("123-45");
        assertThat(report(run).get("outcome").asText()).isEqualTo("cut_short");
        assertThat(report(run).get("code").asText()).isEqualTo("EF-002");
        assertThat(site.acts().getFirst().toString()).contains("stream:command", "the command failed");
        assertThat(site.acts().getFirst().streamed().bytes()).isEqualTo("It is ".length());
        assertNothingArrived();
    }

    @Test
    void theOutputOfWhatItLeftRunningIsPartOfTheText() {
        Ended run = script("chat", "printf 'It is 123-45-678'; (sleep 0.3; printf 9) &");

        assertThat(run.status()).isEqualTo(3);
        assertThat(report(run).get("code").asText()).isEqualTo("EF-012");
        assertNothingArrived();
    }

    @Test
    void aCommandThatCannotStartIsNamed() {
        Ended run = run("chat", "--", site.root().resolve("no-such-model"));

        assertThat(run.status()).isOne();
        assertThat(run.err()).contains("no-such-model");
        assertNothingArrived();
    }

    @Test
    void aDeniedStreamStartsNoCommand() {
        assertThat(script("advertising", "touch \"$0/started\"").status()).isEqualTo(3);
        assertThat(site.root().resolve("started")).doesNotExist();
    }

    @Test
    void aCutStopsTheCommandEvenIfItIgnoresTheSignal() throws IOException {
        Ended run = script("chat", "trap '' TERM; echo $$ >\"$0/pid\"; echo 123-45-6789; exec sleep 600");

        assertThat(run.status()).isEqualTo(3);
        assertThat(run.err()).hasLineCount(1);
        long pid = Long.parseLong(Files.readString(site.root().resolve("pid")).strip());
        assertThat(ProcessHandle.of(pid)).isEmpty();
    }

    @Test
    void onlyWordsAfterTheDashesAreACommand() {
        assertThat(run("chat", "--tenant", "acme", "true").status()).isEqualTo(2);
        assertThat(run("chat", "true", "--", "true").status()).isEqualTo(2);
        assertThat(run("chat", "--").status()).as("an unset variable").isEqualTo(2);
        assertThat(site.state()).doesNotExist();
    }

    @Test
    void itReadsStandardInputButNotTheTokensPin() throws Exception {
        String script = "cat; printf \"[$HOLDGATE_PKCS11_PIN] 123-45-678\"; exit 1";
        ProcessBuilder command = Run.child((Object[]) site.arguments("terminal", "chat", "--", "sh", "-c", script))
                .redirectInput(Files.writeString(site.root().resolve("prompt"), "A prompt ")
                        .toFile());
        command.environment().put("HOLDGATE_PKCS11_PIN", "pin");

        Run run = Run.of(command);

        run.assertExited(1);
        assertThat(run.out()).isEqualTo("A prompt [] ");
    }
}
