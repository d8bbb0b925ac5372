package dev.holdgate.ped.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyVerbsTest extends PolicyFiles {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            verb: [start, input, notify, window]
            class: SHELL_EXEC, verb: [start, input]
            class: [SHELL_EXEC, MEMORY_WRITE], verb: input
            class: MCP_CALL, verb: [tasks/result, tasks/list, tools/list, prompts/list, resources/list]
            """)
    void aDenyMayNameAnyVerbThatActsHave(String keys) {
        assertThat(policy(deny("d", keys)).ruleCount()).isOne();
    }

    @Test
    void aVerbThatNoProcessHasIsASlip() {
        assertThat(onlyProblem(text(deny("d", "class: SHELL_EXEC, verb: exec"))).message())
                .contains("start", "input");
    }
}
