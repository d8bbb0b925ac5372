package dev.holdgate.ped.internal.policy;

import static dev.holdgate.ped.internal.policy.Acts.SEARCH;
import static dev.holdgate.ped.internal.policy.Acts.act;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Refusal;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.ped.PolicyException.Problem;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.snakeyaml.engine.v2.api.LoadSettings;

class PolicyConditionTest extends PolicyFiles {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "act.class == 'ACCELERATOR_EGRESS' && act.to == 'partner' && act.purpose == 'search'",
                "act.model == 'minilm' && act.tenant == 'acme' && act.agent == 'indexer'",
                "act.custody == 'host' && act.jurisdiction == 'EU' && act.destination_type == 'directory'",
                "act.bytes == 12288 && act.bytes < 1e6 && act.mantissa_bits == 7",
                "act.dtype in ['F32', 'F16'] && act.tensor == 'embedding' && act.format == 'npy'",
                "act.shape == [8, 384] && act.shape[size(act.shape) - 1] == 384",
                "act.shape.all(d, d <= 384) && act.shape.filter(d, d > 8).exists_one(d, d == 384)",
                "['mini', 'maxi'].exists(prefix, act.model.startsWith(prefix))",
                "act.model.matches('^mini[a-z]{2}$') && matches(act.tenant, 'cm') && !act.agent.matches('^x')",
                "has(act.tenant) && has(act.mantissa_bits)"
            })
    void seesEveryFieldWithItsType(String condition) throws Refusal {
        Acts act = act(SEARCH.model("minilm").tenant("acme").agent("indexer"));
        assertThat(allowedBy(policy(allow("a", when(condition))), act)).containsExactly("a");
        assertDenied(policy(allow("a", when("!(" + condition + ")"))), act, "EF-012", "a", condition, "is false");
    }

    @Test
    void hasTellsAbsentFromPresent() throws Refusal {
        Policy policy = policy(allow("a", when("has(act.tenant)")));
        assertThat(allowedBy(policy, act(SEARCH.tenant("acme")))).containsExactly("a");
        assertDenied(policy, act(SEARCH), "EF-012", "a", "is false");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            act.tenant == 'x'               ; the act has no tenant
            act.tenant != 'x'               ; the act has no tenant
            act.shape[2] > 100              ; an index is out of bounds
            100 / (act.shape[0] - 8) > 1    ; divides by zero
            act.bytes * 9223372036854775807 > 1 ; overflows
            int(act.purpose) > 100          ; cannot be converted
            dyn(act.purpose) > 100          ; cannot be decided
            {'a': 1}[act.purpose] > 100     ; cannot be decided
            """)
    void anErrorDeniesDespiteABroadAllow(String condition, String cause) {
        String broad = allow("broad", "");
        assertDenied(policy(broad, deny("d", when(condition))), act(SEARCH), "EF-012", "d", condition, cause);
        assertDenied(
                policy(broad, allow("narrow", when(condition))), act(SEARCH), "EF-012", "narrow", condition, cause);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "has(act.tenant) && act.tenant == 'x'",
                "act.bytes == 0 && act.tenant == 'x'",
                "act.tenant == 'x' && act.bytes == 0"
            })
    void aValueThatCannotChangeTheResultIsNotNeeded(String condition) throws Refusal {
        assertThat(allowedBy(policy(allow("a", ""), deny("d", when(condition))), act(SEARCH)))
                .containsExactly("a");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"has(act.format)", "!has(act.format)", "act.format != 'npy'", "act.format == 'npy' || true"})
    void anUnknownValueSatisfiesNoCondition(String condition) {
        Acts act = act(SEARCH).with("format", Value.UNKNOWN);
        assertDenied(policy(allow("a", when(condition))), act, "EF-012", "a", "format is unknown");
        assertDenied(policy(allow("a", ""), deny("d", when(condition))), act, "EF-012", "d", "format is unknown");
    }

    @Test
    void aTypeWithoutPrecisionHasNoMantissaBits() {
        Acts integers = act(SEARCH).dtype("I32").bits(Measurement.NO_PRECISION);
        assertDenied(policy(allow("a", when("act.mantissa_bits <= 7"))), integers, "EF-012", "a", "no mantissa_bits");
    }

    @Test
    void aLoopThatRunsTooLongDenies() {
        String list = "[" + "1,".repeat(1100) + "1]";
        assertDenied(policy(allow("a", when(list + ".all(x, x == 1)"))), act(SEARCH), "EF-012", "a", "1000 times");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            act.modle == 'x'                        ; no field 'modle'
            has(act.tennant)                        ; did you mean 'tenant'?
            act.bytes == 'many'                     ; no matching overload
            act.bytes                               ; of type int
            dyn(act.bytes)                          ; of type dyn
            model == 'x'                            ; undeclared reference to 'model'
            dyn(act).secret == 1                    ; must be followed by a field
            act.model.matches('(')                  ; not valid RE2
            act.model.matches(act.tenant)           ; written out in quotes
            act.model.matches('((a{999}){999}){999}') ; too large
            act.model.matches('a{999}b{999}c{999}') ; too large
            .act.tenant == 'acme'                   ; without the dot
            .args.amount > 1                        ; without the dot
            act.shape.map(d, d + d) == []           ; map() is not available
            act.shape.all(a, act.shape.all(b, a == b)) ; one loop inside another
            """)
    void refusesABadConditionAtLoad(String condition, String message) {
        Problem problem = onlyProblem(text(allow("a", when(condition))));
        assertThat(problem.line()).isEqualTo(6);
        assertThat(problem.message()).contains(message);
    }

    @Test
    void refusesConditionsThatAreEmptyBrokenLongOrDeep() {
        Stream.of(
                        "",
                        "act.model = 'x'",
                        "act.bytes <",
                        "true || ".repeat(600) + "true",
                        "(".repeat(999) + "true" + ")".repeat(999),
                        "1" + "+1".repeat(2000) + ">0",
                        "act" + ".a".repeat(2000))
                .forEach(condition -> assertThat(problems(write(text(allow("a", when(condition))))))
                        .allSatisfy(problem -> assertThat(problem.line()).isEqualTo(6)));
    }

    @Test
    void pointsAtThePlaceWithinTheCondition() {
        String rule = "name: d\n    effect: deny\n    when: ";
        assertThat(onlyProblem(text(rule + "true && act.modle == 'x'")))
                .extracting(Problem::line, Problem::column)
                .containsExactly(8, 19);
        assertThat(onlyProblem(text(rule + "\"true && nope\"")).column()).isEqualTo(20);
        assertThat(onlyProblem(text(rule + "|\n      true &&\n      nope")).message())
                .contains("at character 9");
    }

    @Test
    void aPolicyWithoutAConditionNeedsNoCel() throws Exception {
        URL[] withoutCel = Stream.of(Policy.class, Refusal.class, LoadSettings.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (URLClassLoader loader = new URLClassLoader(withoutCel, ClassLoader.getPlatformClassLoader())) {
            Class<?> type = loader.loadClass(Policy.class.getName());
            Object policy = type.getMethod("load", Path.class).invoke(null, write(text(allow("a", "purpose: x"))));
            assertThat(type.getMethod("ruleCount").invoke(policy)).isEqualTo(1);
        }
    }

    @Test
    void aVerdictIsNeverTakenForThatOfAnotherAct() throws Refusal {
        Policy policy = policy(allow("a", ""), allow("even", when("int(act.tenant) % 2 == 0 && act.model == 'm'")));

        for (int turn = 0; turn < 1000; turn++) {
            int tenant = turn % 100;
            String model = turn % 3 == 0 ? "m" : "n";
            assertThat(allowedBy(policy, act(SEARCH.tenant("" + tenant).model(model))))
                    .hasSize(tenant % 2 == 0 && model.equals("m") ? 2 : 1);
        }
    }
}
