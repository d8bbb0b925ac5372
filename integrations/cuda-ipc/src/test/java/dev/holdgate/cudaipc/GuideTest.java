package dev.holdgate.cudaipc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testing.DriverDouble;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("double")
class GuideTest {
    @Test
    void thePyTorchExampleReleasesWhatItsModelComputed(@TempDir Path directory) throws Exception {
        DriverDouble.reset();
        Files.writeString(directory.resolve("Example.java"), block("java", 0));
        Files.writeString(directory.resolve("producer.py"), block("python", 0));
        Files.writeString(directory.resolve("policy.yaml"), block("yaml", 0));
        ProcessBuilder builder = OtherProcess.java("Example.java").directory(directory.toFile());
        builder.environment().putAll(Python.environment());
        builder.environment().put("PATH", Python.interpreter().getParent() + ":" + System.getenv("PATH"));

        Process example = builder.start();

        assertThat(new String(example.getInputStream().readAllBytes(), UTF_8)).isEqualTo("true\n");
        assertThat(example.waitFor()).isZero();
        assertThat(directory.resolve("out").toFile().listFiles())
                .singleElement()
                .satisfies(
                        file -> assertThat(file).content(ISO_8859_1).contains("\"dtype\":\"F32\",\"shape\":[8,384]"));
    }

    private static String block(String language, int index) throws IOException {
        String page = Files.readString(Path.of(System.getProperty("holdgate.root"), "docs/cuda-ipc.md"));
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(page)
                .results()
                .toList()
                .get(index)
                .group(1);
    }
}
