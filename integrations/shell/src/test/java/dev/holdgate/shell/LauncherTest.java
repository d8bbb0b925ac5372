package dev.holdgate.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.testkit.Guide;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LauncherTest {
    private static final Intent INTENT = Intent.to("host").agent("coder");

    private Path directory;
    private Path note;

    @AutoClose
    private Site site;

    @BeforeEach
    void open(@TempDir Path temporary) throws IOException {
        directory = temporary.toRealPath();
        note = script("note", "printf '[%s]' \"$@\" \"$PWD\" \"$GREETING\" \"$HOME\" > ran");
        site = Site.open(directory.resolve("site"), """
            rules:
              - {name: notes, effect: allow, class: SHELL_EXEC, tool: '%s', when: 'args.env.all(name, name in ["PATH", "GREETING"])'}
              - {name: others, effect: review, class: SHELL_EXEC, when: '"review" in args.argv'}
              - {name: no-files, effect: deny, when: args.stdout.endsWith("/precious")}
            """.formatted(note));
    }

    private Path script(String name, String body) throws IOException {
        Path file = Files.writeString(directory.resolve(name), "#!/bin/sh\n" + body + "\n");
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }

    private ProcessBuilder command(String... words) {
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(List.of(words))).directory(directory.toFile());
        builder.environment().clear();
        builder.environment().putAll(Map.of("PATH", directory.toString(), "GREETING", "hello"));
        return builder;
    }

    private String run(ProcessBuilder builder) throws Exception {
        assertThat(Launcher.of(site.egress()).start(builder, INTENT).waitFor()).isZero();
        return Files.readString(directory.resolve("ran"));
    }

    private Outcome.Denied denied(ProcessBuilder builder) {
        Outcome.Denied denial = Site.denial(() -> run(builder));
        assertThat(directory.resolve("ran")).doesNotExist();
        return denial;
    }

    @Test
    void theProcessGetsItsArgumentsAsTextAndNoOtherEnvironment() throws Exception {
        assertThat(run(command("note", "a b; canary", "$(id)", "*")))
                .isEqualTo("[a b; canary][$(id)][*][" + directory + "][hello][]");
        assertThat(site.stored()).contains(note.toString()).doesNotContain("canary", "hello");
    }

    @Test
    void thePolicySeesTheRealFileAndNotItsName() throws Exception {
        Path other = Files.createDirectory(directory.resolve("other"));
        Files.createSymbolicLink(other.resolve("note"), script("harm", "echo > ran"));
        Files.createSymbolicLink(other.resolve("alias"), note);
        ProcessBuilder shadowed = command("note");
        shadowed.environment().put("PATH", other + ":" + directory);

        assertThat(denied(shadowed).code()).isEqualTo(Code.SCOPE_MISMATCH);
        assertThat(run(command("other/alias", "x"))).startsWith("[x]");
    }

    @Test
    void anEnvironmentOrARedirectionThatIsNotAllowedStartsNothing() throws Exception {
        ProcessBuilder preloaded = command("note");
        preloaded.environment().put("LD_PRELOAD", "x.so");
        Path precious = Files.writeString(directory.resolve("precious"), "kept");
        Path link = Files.createSymbolicLink(directory.resolve("log"), precious);

        assertThat(denied(preloaded).rule()).isEqualTo("notes");
        assertThat(denied(command("note").redirectOutput(link.toFile())).rule()).isEqualTo("no-files");
        run(command("note").redirectErrorStream(true).redirectError(precious.toFile()));
        assertThat(precious).hasContent("kept");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rewritten", "relinked", "moved directory"})
    void whatChangesAfterApprovalIsNotRun(String change) throws IOException {
        Path link = Files.createSymbolicLink(directory.resolve("link"), note);
        Path here = Files.createSymbolicLink(directory.resolve("here"), directory);
        var _ = site.approveAfter(() -> {
            if (change.equals("rewritten")) {
                script("note", "echo other > ran");
            } else {
                Path moved = change.equals("relinked") ? link : here;
                Files.delete(moved);
                Files.createSymbolicLink(
                        moved, change.equals("relinked") ? script("harm", "echo > ran") : directory.resolve("site"));
            }
        });

        assertThat(denied(command(link.toString(), "review").directory(here.toFile()))
                        .code())
                .isEqualTo(Code.ACT_MISMATCH);
    }

    @Test
    void aBuilderThatChangesDuringReviewStartsAsItWas() throws Exception {
        ProcessBuilder builder = command("note", "review");
        var _ = site.approveAfter(() -> builder.command().add("more"));

        assertThat(run(builder)).startsWith("[review][/");
    }

    @Test
    void whatOnlyAShellCouldRunIsRefused() throws IOException {
        Files.writeString(note, "echo > ran\n");

        assertThat(denied(command("note")).reason()).contains("a shell would run it");
        assertThat(denied(command("note && note")).reason()).contains("no executable");
        assertThat(denied(command("note", "a\0b")).reason()).contains("NUL");
        assertThat(denied(command()).reason()).contains("empty");
    }

    @Test
    void theGuideCompiles() throws IOException {
        Guide.compile("docs/actions.md#Processes", "dev.holdgate.shell", "", directory);
    }
}
