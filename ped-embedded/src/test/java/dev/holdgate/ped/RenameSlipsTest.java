package dev.holdgate.ped;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Outcome.Denied;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Neither a slip in {@code renamed_from} nor a deployment's rollback loses what a rule has spent. */
class RenameSlipsTest {
    @AutoClose
    Calls calls;

    @BeforeEach
    void setUp(@TempDir Path root) {
        calls = new Calls(root);
    }

    private static String rule(String keys, int hours) {
        return "name: " + keys + ", class: TOOL_INVOKE, budget: {acts: 1, window: " + hours + "h}";
    }

    private void spend(String... rules) throws Exception {
        calls.start(rules);
        assertThat(calls.invoke("acme", "{}")).isEmpty();
    }

    private void assertSpent(String rule) throws Exception {
        assertThat(calls.invoke("acme", "{}").map(Denied::rule)).contains(rule);
    }

    @ParameterizedTest
    @CsvSource({"two, onee, acme, one", "two, None, acme, none", "two, One, globex, one", "other, onee, acme, one"})
    void anUnknownFormerNameIsRefusedWithTheNearest(String name, String former, String tenant, String nearest)
            throws Exception {
        spend(rule("one, tenant: acme", 1), rule("other, tenant: initech", 1));

        assertThatThrownBy(() -> calls.reload(rule(name + ", renamed_from: " + former + ", tenant: " + tenant, 2)))
                .isInstanceOf(PolicyException.class)
                .hasMessageContainingAll("'renamed_from: " + former + "'", "did you mean '" + nearest + "'?");
        assertSpent("one");
    }

    @Test
    void aFormerNameThatHasBeenInForceIsNoObstacleToDeletingAnotherRule() throws Exception {
        String kept = rule("kept, renamed_from: ancient, tenant: globex", 1);
        spend(rule("one, tenant: acme", 1), kept);

        calls.reload(kept);

        assertThat(calls.invoke("globex", "{}")).isEmpty();
    }

    @Test
    void aNoneThatWasLeftBehindDoesNotCoverALaterRename() throws Exception {
        spend(rule("one, renamed_from: none", 1));

        assertThatThrownBy(() -> calls.reload(rule("two, renamed_from: none", 2)))
                .isInstanceOf(PolicyException.class)
                .hasMessageContainingAll("'renamed_from: one'", "left over");

        calls.reload(rule("one", 1));
        calls.reload(rule("two, renamed_from: none", 2));
        assertThat(calls.invoke("acme", "{}")).isEmpty();
    }

    @Test
    void aNoneCountsOnceTheRuleThatAlsoSaidItHasGone() throws Exception {
        spend(rule("one, renamed_from: none", 1));
        calls.reload("name: free, class: TOOL_INVOKE");

        calls.reload(rule("two, renamed_from: none", 2));

        assertThat(calls.invoke("acme", "{}")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"one", "one, renamed_from: none", "one, renamed_from: zero"})
    void aRenameCanBeRolledBackAndForward(String first) throws Exception {
        spend(rule(first, 1));

        for (int round = 0; round < 2; round++) {
            calls.start(rule("two, renamed_from: one", 2));
            assertSpent("two");
            calls.start(rule(first, 1));
            assertSpent("one");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"one", "two"})
    void aSecondRenameCanBeRolledBackToEitherName(String name) throws Exception {
        spend(rule("one", 1));
        calls.reload(rule("two, renamed_from: one", 2));
        calls.reload(rule("three, renamed_from: two", 3));

        calls.reload(rule(name, 1));

        assertSpent(name);
    }

    @Test
    void aDuplicateIsToldNotToRepeatWhateverItsRuleSays() throws Exception {
        calls.start(rule("one, message: Over the limit., once: {args: n, window: 1h}", 1)
                .replace("acts: 1", "acts: 9"));
        assertThat(calls.invoke("acme", "{\"n\":1}")).isEmpty();

        assertThat(calls.invoke("acme", "{\"n\":1}").orElseThrow().outward())
                .contains("Over the limit. This repeats an earlier request. Do not send it again.");
    }
}
