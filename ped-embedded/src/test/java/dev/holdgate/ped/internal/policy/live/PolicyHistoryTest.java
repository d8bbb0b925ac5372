package dev.holdgate.ped.internal.policy.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.ped.internal.policy.Policy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PolicyHistoryTest {
    @TempDir
    private Path directory;

    @Test
    void aNewPolicyThatArrivesBeforeItsNewFileDoesNotBringTheOldFileBack() throws IOException {
        Policy old = policy("old", "old");
        Policy next = policy("next", "next");

        PolicyHistory history =
                PolicyHistory.decode(null, null).then(old, old.digest()).then(next, next.digest());

        assertThat(history.hasLeft(policy("next", "old"))).isTrue();
        assertThat(history.hasLeft(policy("next", "later"))).isFalse();
    }

    private Policy policy(String rule, String pattern) throws IOException {
        Files.writeString(directory.resolve("g.toml"), "[[rules]]\nid = 'k'\nregex = '" + pattern + "'\n");
        return Policy.load(Files.writeString(
                directory.resolve("policy.yaml"),
                "version: 1\nrules: [{name: " + rule
                        + ", effect: allow, class: TOOL_INVOKE, content: {name: g, gitleaks: g.toml, action: deny}}]"));
    }
}
