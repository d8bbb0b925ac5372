package dev.holdgate.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.cli.InProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A script that was written for any release's command still works. */
class FrozenCommandsTest {
    @ParameterizedTest
    @MethodSource("dev.holdgate.release.Frozen#releases")
    void everyFlagIsStillAcceptedAndNoNewOneIsRequired(Path release) throws IOException {
        List<String> then = Files.readAllLines(release.resolve("commands/flags.txt"));
        Set<String> now = Commands.flags(InProcess.commands());
        Map<String, String> breaks = new TreeMap<>();
        then.stream()
                .filter(flag -> !flag.endsWith(Commands.REQUIRED) && !now.contains(flag) && !now.contains(flag + "..."))
                .forEach(flag -> breaks.put(flag, "is gone"));
        now.stream()
                .filter(flag -> flag.endsWith(Commands.REQUIRED) && !then.contains(flag))
                // One that was required may now be repeated too.
                .filter(flag -> !then.contains(flag.replace("...", "")))
                .filter(flag -> then.contains(commandOf(flag)))
                .forEach(flag -> breaks.put(flag.replace(Commands.REQUIRED, ""), "is now required"));

        assertThat(Changelog.read().unlisted(breaks)).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("dev.holdgate.release.Frozen#releases")
    void everySampleEndsAsItDidAndPrintsTheSameKeysWithTheSameTypes(Path release, @TempDir Path scratch)
            throws IOException {
        JsonNode samples =
                Commands.JSON.readTree(release.resolve("commands/samples.json").toFile());
        List<JsonNode> results = Commands.run(release.resolve("commands"), scratch);
        Map<String, String> breaks = new TreeMap<>();
        for (int i = 0; i < samples.size(); i++) {
            JsonNode then = samples.get(i);
            JsonNode now = results.get(i);
            String line = then.get("command").asText();
            String command = commandOf("holdgate " + line);
            if (!now.get("status").equals(then.get("status"))) {
                breaks.put(command, "'" + line + "' now exits with " + now.get("status"));
            }
            for (JsonNode printed : then.get("json")) {
                lostKeys(printed, now.get("json"))
                        .forEach(key -> breaks.put(command + " --json " + key, "is gone from '" + line + "'"));
            }
        }

        assertThat(samples).hasSizeGreaterThan(30);
        assertThat(Changelog.read().unlisted(breaks)).isEmpty();
    }

    @Test
    void aKeyThatGoesOrChangesItsTypeIsLost() throws IOException {
        JsonNode then = Commands.JSON.readTree("{\"act\":\"a\",\"bytes\":4,\"rules\":[\"r\"]}");
        JsonNode now = Commands.JSON.readTree("[{\"other\":1},{\"act\":\"b\",\"bytes\":\"4\",\"new\":1}]");

        assertThat(lostKeys(then, now)).containsOnly(".bytes:NUMBER", ".rules:ARRAY", ".rules[]:STRING");
    }

    private static String commandOf(String line) {
        return line.replaceFirst(" [^a-z].*", "");
    }

    /** Returns what the nearest of the new lines lacks. Lines may be added, or come in another order. */
    private static Set<String> lostKeys(JsonNode then, JsonNode lines) {
        return lines.valueStream()
                .map(line -> keys("", line))
                .map(now -> keys("", then).stream()
                        .filter(key -> !now.contains(key))
                        .collect(Collectors.toSet()))
                .min(Comparator.comparingInt(Set::size))
                .orElseGet(() -> keys("", then));
    }

    private static Set<String> keys(String path, JsonNode node) {
        Set<String> keys = new HashSet<>(path.isEmpty() ? Set.of() : Set.of(path + ":" + node.getNodeType()));
        node.forEachEntry((name, member) -> keys.addAll(keys(path + "." + name, member)));
        if (node.isArray()) {
            node.forEach(item -> keys.addAll(keys(path + "[]", item)));
        }
        return keys;
    }
}
