package dev.holdgate.ped.internal.state;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.format.authority.Epochs;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.Revocation.Scope;
import dev.holdgate.spi.state.RuleLabel;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Release 0.1.0 could store one name under several spellings at once. */
class StoredSpellingsTest {
    private static final String COMPOSED = "m\u00fcller";
    private static final String DECOMPOSED = "mu\u0308ller";

    private final Machine machine = new Machine();
    private final Samples samples = new Samples();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theirSpendingIsAddedUpOnce(boolean concealed) throws Exception {
        try (DirectoryState state = machine.open()) {
            for (String spelling : List.of(COMPOSED, DECOMPOSED)) {
                Budget asStored = new Budget(
                        "r:x",
                        List.of(spelling),
                        Budget.UNLIMITED,
                        3,
                        ofHours(1),
                        false,
                        null,
                        concealed,
                        new RuleLabel("r", null));
                assertThat(Samples.exhaust(state, samples, asStored)).isEqualTo(3);
            }
        }
        for (int most = 7; most <= 8; most++) {
            try (DirectoryState state = machine.open()) {
                Budget budget = new Budget("r:x", COMPOSED, Budget.UNLIMITED, most, ofHours(1), null, concealed);
                assertThat(Samples.exhaust(state, samples, budget)).isEqualTo(1);
            }
        }
    }

    @Test
    void aLiftOfOneSpellingThenLeftTheOtherInForceAndALiftNowEndsAll() {
        Revocation composed = new Revocation(Scope.TENANT, COMPOSED);
        Revocation decomposed = new Revocation(Scope.TENANT, DECOMPOSED);
        try (DirectoryState state = machine.open()) {
            state.changes().follow(new Epochs(0, 1), null, Set.of(composed, decomposed), List.of());
            state.changes().follow(new Epochs(0, 2), null, Set.of(decomposed), List.of());
        }
        try (DirectoryState state = machine.open()) {
            assertThat(state.revocations()).containsExactly(composed);
            state.revoke(composed);
            state.lift(composed);
        }
        try (DirectoryState state = machine.open()) {
            assertThat(state.revocations()).isEmpty();
        }
    }
}
