package dev.holdgate.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the command shows of content rules, with the built-in detectors. */
class ContentHelpTest {
    private Path directory;
    private Path policy;

    @BeforeEach
    void init(@TempDir Path temporary) {
        directory = temporary;
        policy = directory.resolve("policy.yaml");
        Run.holdgate("policy", "init", policy).assertExited(0);
    }

    private void content(String entries) throws IOException {
        Files.writeString(policy, """
                version: 1
                destinations: {terminal: {type: stdout}, tools: {type: caller}}
                rules:
                  - {name: chat, effect: allow, class: [DATA_EXPORT, TOOL_INVOKE], to: [terminal, tools], content: [%s]}
                """.formatted(entries));
    }

    private Run explain(Object... more) {
        return Run.holdgate(Stream.concat(
                        Stream.of("policy", "explain", policy, "class=DATA_EXPORT", "to=terminal"), Stream.of(more))
                .toArray());
    }

    @Test
    void explainShowsWhatIsRedactedHeldAndReleased() {
        Run run = explain("--text", "Hello,\nwrite to kim@example.org about 1234 5678 9012 3456.");

        run.assertExited(0);
        assertThat(run.out())
                .contains(
                        "redact  2:10 'kim@example.org' matches 'email'",
                        "leaves  write to [REDACTED] about 1234 5678 9012 3456.")
                .containsOnlyOnce("  hold ")
                .containsPattern("hold +2:32 '1234 5678 9012 3456.*becomes 'card' of rule 'chat'");
    }

    @Test
    void explainFollowsInAndExitsAsTheActWouldEnd() throws IOException {
        content("{detect: email, action: redact, mark: <mail>, in: text}, {detect: email, action: deny, in: thinking}");
        Path file = Files.writeString(directory.resolve("text"), "kim@example.org");

        assertThat(explain("--text-file", file, "--json").out()).contains("{\"text\":\"<mail>\"}");
        assertThat(explain("--text-file", file, "--in", "tool_results").out())
                .contains("no rule applies", "leaves  kim@");
        Run denied = explain("--text-file", file, "--in", "thinking");
        denied.assertExited(3);
        assertThat(denied.out()).contains("deny    1:1", "deny: EF-012 (chat)").doesNotContain("leaves");
        explain("--text", "a", "--in", "txt").assertFailed(2, "--in is one of text, thinking");
        explain("--text-file", directory.resolve("none")).assertFailed(2, "none", "cannot be read");
    }

    @Test
    void explainDeniesACallForItsArguments() throws IOException {
        content("{detect: email, action: redact}");

        Run run = Run.holdgate(
                "policy",
                "explain",
                policy,
                "class=TOOL_INVOKE",
                "to=tools",
                "tool=send",
                "args={\"to\":\"kim@example.org\"}");

        run.assertExited(3);
        assertThat(run.out()).contains("the call's arguments match the content pattern 'email'");
    }

    @Test
    void anUnknownDetectorGetsAHint() throws IOException {
        content("{detect: [email, phones], action: redact}");

        Run.holdgate("policy", "check", policy).assertFailed(2, "unknown detector 'phones'", "'phone'");
    }

    @Test
    void checkListsWhatOfAGitleaksFileDoesNotApplyAndStillPasses() throws IOException {
        content("{name: ours, gitleaks: leaks.toml, action: deny}");
        Files.writeString(
                directory.resolve("leaks.toml"),
                "[[rules]]\nid = 'k'\nregex = 'k-[0-9]{4}'\n[[rules]]\nid = 'file'\npath = 'id_rsa'\n");

        Run run = Run.holdgate("policy", "check", "--strict", policy);

        run.assertExited(0);
        assertThat(run.err()).contains("note: in leaks.toml, the rule 'file' does not apply, since it needs a path");
    }

    @Test
    void aTerminalIsShownEscapeSequencesAsTextAndTheLogCountsMatches() throws Exception {
        Path text = Files.writeString(
                directory.resolve("text"), "\u001b]52;c;AA\u0007 \u009b2J kim@example.org jo@example.org\n");
        Path state = directory.resolve("state");
        List<String> command = Run.child(
                        "stream",
                        "--policy",
                        policy,
                        "--state",
                        state,
                        "--to",
                        "terminal",
                        "--purpose",
                        "chat",
                        "--",
                        "cat",
                        text)
                .command();
        Path script = Files.writeString(
                directory.resolve("run.sh"), command.stream().collect(joining("' '", "exec '", "'\n")));

        Run run = Run.of(new ProcessBuilder(Outside.program("script").toString(), "-qec", "sh " + script, "/dev/null"));

        run.assertExited(0);
        assertThat(run.out())
                .contains("\\u001b]52;c;AA\\u0007 \\u009b2J [REDACTED] [REDACTED]")
                .doesNotContain("\u001b", "\u009b");
        assertThat(Run.holdgate("audit", "list", "--state", state).out()).contains("matches (email 2)");
    }
}
