package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.cli.tensorfile.TestFiles;
import dev.holdgate.cli.terminal.Terminal;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;

/** No name steers a terminal or forges a line, in any command. */
class ControlCharactersTest {
    /** For paths too, so it has only what every locale can put in a file's name. */
    private static final String ASCII = "a\033[2J\007\r\b\177\nforged";

    private static final String NAME = ASCII + "\u009b\u202e\u2028";
    private static final String SHOWN = "a\\u001b[2J\\u0007";

    private Site site;

    @BeforeEach
    void setUp(@TempDir Path root) throws IOException {
        site = Site.in(Files.createDirectory(root.resolve(ASCII)));
    }

    @Test
    void notFromAnyArgumentOfAnyCommand() throws IOException {
        Evidence.released(site);
        Terminal unused = new Terminal(OutputStream.nullOutputStream(), OutputStream.nullOutputStream(), false);
        List<CommandLine> commands = leaves(HoldgateCommand.all(unused)).toList();
        assertThat(commands).hasSizeGreaterThan(14);
        for (CommandLine command : commands) {
            for (ArgSpec given : command.getCommandSpec().args()) {
                if (given.arity().max() > 0) {
                    assertPlain(Run.holdgate(arguments(command, given)));
                }
            }
        }
    }

    @Test
    void notFromTheLogOrAFile() throws IOException {
        Path input = site.input(TestFiles.safetensors(64, NAME));
        assertShown(site.release(input));
        assertShown(Run.holdgate(site.arguments(input, "partner", "ads")));
        JsonNode act = site.release(input, "--json").json().getFirst();
        Path keys = Evidence.exportKeys(site);
        assertPlain(Evidence.audit(site, "report"));
        for (String format : List.of("--json=false", "--json")) {
            assertShown(Evidence.audit(site, "list", format));
            assertShown(Run.holdgate("receipt", "verify", act.get("receipt").asText(), "--key", keys, format));
        }
        Files.writeString(site.policy(), "version: 1\n\"a\\e[2J\\a\\nforged\": 1\n");
        assertShown(Run.holdgate("policy", "check", site.policy()));
    }

    @Test
    void notFromWhatTheLibrariesLog() throws Exception {
        Evidence.released(site);
        Path checkpoint = site.root().resolve("checkpoint");

        Run run = Run.of(Run.child("revoke", "--state", site.state(), "--everything", "--checkpoint", checkpoint));

        assertShown(run);
        assertThat(run.err()).startsWith("holdgate: ").contains("does not exist yet");
    }

    private static Stream<CommandLine> leaves(CommandLine command) {
        return command.getSubcommands().isEmpty()
                ? Stream.of(command)
                : command.getSubcommands().values().stream().flatMap(ControlCharactersTest::leaves);
    }

    /** Returns a command line with one argument and those that are required. Every path is inside the site. */
    private Object[] arguments(CommandLine command, ArgSpec given) {
        List<Object> words =
                new ArrayList<>(List.of(command.getCommandSpec().qualifiedName().split(" ")));
        words.removeFirst();
        for (ArgSpec argument : command.getCommandSpec().args()) {
            if (argument.equals(given) || (argument.required() && argument.group() == null)) {
                String option = argument instanceof OptionSpec named ? named.longestName() : "";
                if (!option.isEmpty()) {
                    words.add(option);
                }
                boolean isPath = List.of(argument.auxiliaryTypes()).contains(Path.class);
                words.add(
                        switch (option) {
                            case "--state" -> site.state();
                            case "--policy" -> site.policy();
                            default -> isPath ? site.root().resolve(ASCII + words.hashCode()) : ASCII;
                        });
            }
        }
        return words.toArray();
    }

    private static void assertShown(Run run) {
        assertPlain(run);
        assertThat(run.out() + run.err()).containsIgnoringCase(SHOWN);
    }

    private static void assertPlain(Run run) {
        assertThat(run.out() + run.err())
                .doesNotContainPattern("[\\p{Cc}\\p{Cf}\\p{Zl}&&[^\\n]]")
                .doesNotContain("\nforged");
    }
}
