package dev.holdgate.ped;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No recipient may get the keys and the log. */
class StatePlaceTest {
    @TempDir
    Path root;

    @BeforeEach
    void link() throws IOException {
        Files.createSymbolicLink(root.resolve("link"), Files.createDirectories(root.resolve("out/partner")));
    }

    private Path policy(String destination) throws IOException {
        return Files.writeString(
                root.resolve("policy.yaml"),
                "version: 1\ndestinations: {partner: {type: directory, path: '" + destination + "'}}\n");
    }

    @ParameterizedTest
    @CsvSource({
        "out/partner/state, out/partner",
        "out/partner/a/b/state, out",
        "link/state, out/partner",
        "out/partner/state, link",
        "state, state/keys"
    })
    void aStateInADestinationIsNotMade(String state, String destination) throws IOException {
        Path policy = policy(destination);

        assertThatThrownBy(() -> EmbeddedPed.open(policy, root.resolve(state)).close())
                .isInstanceOf(StateException.class)
                .hasMessageContaining("the destination 'partner'");
        assertThat(root.resolve(state)).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"out/partner", "link", ".", "out/partner/state", "link/state/log"})
    void aReloadCannotPutItInOne(String destination) throws IOException {
        try (EmbeddedPed ped = EmbeddedPed.open(policy("elsewhere"), root.resolve("out/partner/state"))) {
            policy(destination);

            assertThatThrownBy(ped::reload)
                    .isInstanceOf(PolicyException.class)
                    .hasMessageContaining("the destination 'partner'");
            assertThat(ped.destinations().get("partner").path()).hasFileName("elsewhere");
        }
    }

    @Test
    void aNeighbourWithALikeNameIsNoObstacle() throws IOException {
        try (EmbeddedPed ped = EmbeddedPed.open(policy("out/partner"), root.resolve("out/partner-state"))) {
            assertThat(ped.reload()).isEqualTo(1);
        }
    }
}
