package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.cli.terminal.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class UsageTest {
    @Test
    void helpGivesTheExitStatuses() {
        Run run = Run.holdgate("--help");

        run.assertExited(0);
        assertThat(run.out()).contains("Usage: holdgate", "bad usage or input");
    }

    @Test
    void helpShowsWhatEveryCommandsOwnOptionDoes() {
        Terminal unused = new Terminal(OutputStream.nullOutputStream(), OutputStream.nullOutputStream(), false);
        assertHelps(HoldgateCommand.all(unused), "");
        Run.holdgate("help", "policy", "chek").assertFailed(2, "'holdgate policy' has no command 'chek'", "check");
        Run.holdgate("help", "nothing").assertFailed(2, "serve, client");
    }

    private static void assertHelps(CommandLine command, String words) {
        Run run = Run.holdgate((Object[]) ("help" + words).split(" "));
        run.assertExited(0);
        assertThat(run.out()).isEqualTo(command.getUsageMessage()).startsWith("Usage: holdgate" + words);
        command.getSubcommands().forEach((name, below) -> assertHelps(below, words + " " + name));
    }

    @Test
    void bashCompletesCommandsOptionsAndPaths(@TempDir Path directory) throws Exception {
        Files.write(
                directory.resolve("completion"),
                Run.holdgate("completion", "bash").outBytes());
        String script = """
                source ./completion
                for COMP_LINE in "$@"; do
                    read -ra COMP_WORDS <<<"$COMP_LINE"
                    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                    _complete_holdgate
                    echo ${COMPREPLY[*]}
                done
                """;
        Run run = Run.of(new ProcessBuilder(
                        "bash",
                        "-c",
                        script,
                        "-",
                        "holdgate stat",
                        "holdgate policy ch",
                        "holdgate status --j",
                        "holdgate status --state comp",
                        "holdgate help policy ch")
                .directory(directory.toFile()));

        assertThat(run.out().lines()).containsExactly("status", "check", "--json", "completion", "check");
        Run.holdgate("completion", "csh").assertExited(2);
    }

    @Test
    void anUnknownOptionIsBadUsageAndIsShownAsText() {
        Run run = Run.holdgate("--\033[2J");

        run.assertExited(2);
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains("--\\u001b[2J", "holdgate --help").doesNotContain("\033");
    }

    @Test
    void anArgumentThatStartsWithAnAtSignIsNotReadAsAFile(@TempDir Path directory) throws Exception {
        Path arguments = Files.writeString(directory.resolve("arguments"), "--version");

        Run run = Run.of(Run.child("@" + arguments));

        run.assertExited(2);
        assertThat(run.err()).contains("@" + arguments);
    }

    @Test
    void outputThatCannotBeWrittenIsAFault() throws IOException {
        OutputStream closed = OutputStream.nullOutputStream();
        closed.close();
        var err = new ByteArrayOutputStream();

        assertThat(Main.run(new Terminal(closed, err, false), "--version")).isEqualTo(1);
        assertThat(err.toString(StandardCharsets.UTF_8)).contains("standard output could not be written");
    }
}
