package dev.holdgate.release;

import static dev.holdgate.release.Frozen.holdgate;
import static dev.holdgate.release.Host.RELEASED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.ped.EmbeddedPed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * A directory that stands alone. Its last run had an injected clock that was two centuries ahead, so no window has ended
 * since. That run died with a review open.
 */
class FrozenSiteTest extends FrozenStateCases {
    private Path state;

    @BeforeEach
    void copy() throws IOException {
        Frozen.copy(Frozen.V0_1_0.resolve("site"), directory);
        state = directory.resolve("state");
    }

    @Override
    EmbeddedPed open() {
        return EmbeddedPed.open(directory.resolve("policy.yaml"), state);
    }

    @Override
    List<String> stateOptions() {
        return List.of("--state", "state");
    }

    private List<JsonNode> acts() {
        return Frozen.jsonLines(holdgate("audit", "list", "--state", state.toString(), "--json"));
    }

    @Test
    void theLogListsEveryActAsItDid() throws IOException {
        Frozen.assertAsItWas(acts(), directory.resolve("acts.jsonl"));
    }

    @Test
    void theOpenReviewEndsDenied() {
        try (EmbeddedPed ped = open()) {
            assertThat(ped.reviews()).isEmpty();
        }

        assertThat(acts())
                .filteredOn(act -> act.path("tenant").asText().equals("reviewed"))
                .extracting(act ->
                        act.path("outcome").asText() + " " + act.path("code").asText())
                .containsExactly("denied EF-071");
    }

    @Test
    void whatTheCutStreamReleasedIsStillSpent() throws IOException {
        try (Host host = new Host(open())) {
            assertThat(host.text("five!")).isEqualTo("EF-012 chat");
            assertThat(host.text("four")).isEqualTo(RELEASED);
        }
    }

    @Test
    void thePaymentInDoubtCanBeResolvedAndSentAgain() throws IOException {
        JsonNode lost = acts().stream()
                .filter(act -> act.path("outcome").asText().equals("in_doubt"))
                .findFirst()
                .orElseThrow();
        EmbeddedPed ped = open();
        try (Host host = new Host(ped)) {
            ped.resolve(lost.path("act").asText(), false, "ann");

            assertThat(host.pay("lost", 700, "NL91ABNA0417164300")).isEqualTo(RELEASED);
        }
    }

    @Test
    void receiptsOfBothKeysVerifyAndTheLogContinuesItsOutsideCheckpoint() throws IOException {
        try (Host host =
                new Host(EmbeddedPed.open(directory.resolve("policy.yaml"), state, directory.resolve("checkpoint")))) {
            assertThat(host.tensor("new")).isEqualTo(RELEASED);
        }
        Path keys = Files.writeString(
                directory.resolve("log.pub"), holdgate("keys", "export", "--state", state.toString()));

        assertThat(List.of("old-key.receipt", "new-key.receipt"))
                .map(name -> holdgate(
                        "receipt", "verify", directory.resolve(name).toString(), "--key", keys.toString(), "--json"))
                .map(json -> Frozen.jsonLines(json).getFirst().path("key").asText())
                .doesNotHaveDuplicates();
        assertThat(holdgate("audit", "verify", "--state", state.toString(), "--key", keys.toString(), "--json"))
                .contains("\"intact\":true");
    }
}
