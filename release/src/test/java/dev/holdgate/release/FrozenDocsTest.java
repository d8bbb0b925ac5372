package dev.holdgate.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.cli.InProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The programs and policies that the docs of each release showed. A file is named for its page. */
class FrozenDocsTest {
    @Test
    void everyProgramStillCompiles() throws IOException {
        Map<String, String> breaks = new TreeMap<>();
        for (List<Path> programs : Frozen.docs(".java")) {
            Programs.compile(programs)
                    .errors()
                    .forEach((file, error) -> breaks.put(name(file), "does not compile: " + error));
        }

        assertThat(Changelog.read().unlisted(breaks)).isEmpty();
    }

    @Test
    void everyPolicyStillLoads() throws IOException {
        Map<String, String> breaks = new TreeMap<>();
        Frozen.docs(".yaml").stream().flatMap(List::stream).forEach(policy -> {
            InProcess check = InProcess.run("", "policy", "check", policy.toString());
            if (check.status() != 0) {
                breaks.put(name(policy), "does not load: " + check.err());
            }
        });

        assertThat(Changelog.read().unlisted(breaks)).isEmpty();
    }

    @Test
    void aProgramThatFailsHidesNoOther(@TempDir Path directory) throws IOException {
        Path gone = Files.writeString(directory.resolve("gone.java"), "void main() { dev.holdgate.Intent.gone(); }");
        Path partial = Files.writeString(directory.resolve("partial.java"), """
            dev.holdgate.Code code;
            void main() { IO.println(switch (code) { case FAIL_CLOSED -> 1; }); }""");

        Programs programs = Programs.compile(List.of(gone, partial));

        assertThat(programs.errors()).containsOnlyKeys(gone, partial);
        assertThat(programs.switchedOver()).containsOnly("dev.holdgate.Code");
    }

    private static String name(Path file) {
        return Frozen.RELEASES.relativize(file).toString();
    }
}
