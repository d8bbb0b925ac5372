package dev.holdgate.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.PolicyException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Release 0.1.0 kept no record of its rules, and what they counted outlasts a rename even so. */
class FrozenRenameTest {
    @TempDir
    Path directory;

    private Path policy;

    @BeforeEach
    void copy() throws IOException {
        Frozen.copy(Frozen.V0_1_0.resolve("site"), directory);
        policy = directory.resolve("policy.yaml");
    }

    private EmbeddedPed open() {
        return EmbeddedPed.open(policy, directory.resolve("state"));
    }

    private void edit(String regex, String replacement) throws IOException {
        Files.writeString(policy, Files.readString(policy).replaceAll(regex, replacement));
    }

    private void assertAllStillBind() throws IOException {
        try (Host host = new Host(open())) {
            assertThat(host.tensor("spent")).startsWith("EF-012");
            assertThat(host.order("acme", "DE89370400440532013000")).startsWith("EF-006");
            assertThat(host.pay("too-much", 1901, "DE89370400440532013000")).startsWith("EF-012");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tensors", "orders", "payouts"})
    void aRenameInTheUpgradeItselfMustSaySo(String rule) throws IOException {
        edit("name: " + rule, "name: renamed");
        assertThatThrownBy(this::open)
                .isInstanceOf(PolicyException.class)
                .hasMessageContaining("'renamed_from: " + rule + "'");

        edit("name: renamed(,|\n   )", "$0 renamed_from: " + rule + "$1");
        assertAllStillBind();
    }

    @Test
    void aRenameAfterTheUpgradeNeedsNoWordUnlessTheRuleChanges() throws IOException {
        open().close();

        edit("name: (tensors|orders|payouts)", "$0-2");
        assertAllStillBind();

        edit("orders-2(.*)31d", "orders-3$130d");
        assertThatThrownBy(this::open).hasMessageContaining("'renamed_from: orders-2'");
    }

    @Test
    void aRuleCanBeDeletedInTheUpgrade() throws IOException {
        edit(".*name: orders.*\n", "");

        try (Host host = new Host(open())) {
            assertThat(host.tensor("spent")).startsWith("EF-012");
        }
    }
}
