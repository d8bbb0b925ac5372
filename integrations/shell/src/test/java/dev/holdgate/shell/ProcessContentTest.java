package dev.holdgate.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Intent;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProcessContentTest {
    private static final Intent SHELL = Intent.to("shell");

    @AutoClose
    private Site site;

    @BeforeEach
    void open(@TempDir Path directory) {
        site = Site.open(directory, """
                rules:
                  - name: commands
                    effect: allow
                    class: SHELL_EXEC
                    content:
                      - {name: order, pattern: 'ORD-\\d+', action: redact}
                      - {name: key, pattern: 'sk-\\w+', action: deny}
                """);
    }

    private static ProcessBuilder command(String script) {
        ProcessBuilder builder = new ProcessBuilder("/bin/sh", "-c", script);
        builder.environment().clear();
        return builder;
    }

    private Process start(ProcessBuilder builder) {
        return Launcher.of(site.egress()).start(builder, SHELL);
    }

    @Test
    void bothOutputsAreRedacted() throws IOException {
        Process process = start(command("printf 'a ORD-'; printf '7 b'; printf 'ORD-%s' 8 >&2"));

        assertThat(process.getInputStream().readAllBytes()).asString(UTF_8).isEqualTo("a [REDACTED] b");
        assertThat(process.getErrorStream().readAllBytes()).asString(UTF_8).isEqualTo("[REDACTED]");
    }

    @Test
    void mostOfAMatchIsRedactedIfTheProcessIsKilledThere() throws IOException {
        assertThat(start(command("printf 'a ORD-'; kill -9 $$")).getInputStream())
                .hasContent("a [REDACTED]");
        assertThat(start(command("printf 'a ORD-'")).getInputStream()).hasContent("a ORD-");
    }

    @ParameterizedTest
    @ValueSource(strings = {"printf 'sk-%s' 1", "printf '\\377'"})
    void outputThatIsDeniedOrIsNotTextEndsInAnError(String script) {
        InputStream output = start(command(script)).getInputStream();

        assertThatThrownBy(output::read).isInstanceOf(IOException.class).hasMessageContaining("EF-012");
    }

    @Test
    void aMatchInTheCommandOrOutputThatWouldPassTheScreenByDeniesIt() {
        assertThat(Site.denial(() -> start(command("echo ORD-7"))).reason()).contains("arguments match");
        assertThat(Site.denial(() -> start(command("true").inheritIO())).reason())
                .contains("redirected");
    }
}
