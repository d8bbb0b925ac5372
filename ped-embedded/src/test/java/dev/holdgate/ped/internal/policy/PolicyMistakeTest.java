package dev.holdgate.ped.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.ped.PolicyException.Problem;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each mistake gives one problem, on its own line. */
class PolicyMistakeTest extends PolicyFiles {
    private static final String RULE =
            "name: a\n    effect: allow\n    class: ACCELERATOR_EGRESS\n    to: partner\n    ";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            purpsoe: search        | unknown key 'purpsoe'; did you mean 'purpose'?
            Purpose: search        | did you mean 'purpose'?
            colour: red            | expected one of name, effect, message
            to: terminal           | duplicate key 'to'; it is already on line 9
            purpose:               | 'purpose' has no value
            purpose: ~             | 'purpose' has no value
            purpose: [a, null]     | an item of 'purpose' has no value
            when:                  | 'when' has no value
            purpose: []            | 'purpose' is an empty list
            budget: {}             | 'budget' is empty
            purpose: {a: b}        | must be a single value, not a mapping
            purpose: [[a]]         | must be a single value, not a list
            [a]: b                 | key
            purpose: search, ads   | has a comma
            purpose: “search”      | typographic quote
            purpose: *             | not valid YAML
            purpose: *all          | names no anchor
            when: ! has(act.tenant) | put text that starts with '!' in quotes
            when: !has(act.tenant) | put text that starts with '!' in quotes
            purpose: a: b          | not valid YAML
            dtype: f32             | unknown dtype 'f32'; did you mean 'F32'?
            custody: gpu           | expected one of device, host, emulated
            shape: [-1, 384]       | a whole number or 'any'
            shape: [1.5]           | whole number
            shape: [[1], 2]        | each is in [brackets]
            durability: memory     | unknown durability
            precision: {mantissa_bits: 7} | needs 'dtype'
            budget: {window: 1h}   | 'bytes', 'tokens' or 'acts'
            budget: {acts: 1}      | 'window' is missing
            budget: {acts: 010, window: 1h} | in plain digits
            budget: {acts: -1, window: 1h}  | whole number
            budget: {acts: 1, window: 1h, per: agent} | expected one of tenant
            budget: {acts: 1, window: 60}    | is not a time
            budget: {acts: 1, window: 1M}    | is not a time
            budget: {acts: 1, window: 500ms} | is not a time
            budget: {acts: 1, window: 0s}    | from 1s to 31d
            budget: {acts: 1, window: 31d1s} | from 1s to 31d
            budget: {bytes: 10M, window: 1h}  | is not a size
            budget: {bytes: 10Mb, window: 1h} | is not a size
            budget: {bytes: 1.000MB, window: 1h} | is not a size
            budget: {bytes: 0.5, window: 1h}  | not a whole number of bytes
            budget: {bytes: 9999PiB, window: 1h} | below 2^63
            content: {name: a, pattern: a, action: deny} | 'content' applies only to text
            server: payments       | 'server' applies only if the class is
            tool: [refund]         | 'tool' applies only if the class is
            """)
    void inALineOfARule(String line, String message) {
        Problem problem = onlyProblem(text(RULE + line));
        assertThat(problem.message()).contains(message);
        assertThat(problem.line()).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [F32, I32] | {mantissa_bits: 7}                    | not measured for I32
            F32        | {mantissa_bits: 53}                   | from 0 to 52
            F32        | {mantissa_bits: 7.5}                  | from 0 to 52
            F32        | {mantisa_bits: 7}                     | did you mean 'mantissa_bits'?
            F32        | {otherwise: deny}                     | 'mantissa_bits' is missing
            F32        | 7                                     | must be a mapping
            F32        | {mantissa_bits: 7, otherwise: allow}  | unknown value 'allow'
            F32        | {otherwise: reduce}                   | 'mantissa_bits' is missing
            F32        | {cast: F32}                           | unknown cast 'F32'
            F32        | {cast: bf16}                          | did you mean 'BF16'?
            F32        | {cast: I8, mantissa_bits: 5}          | cannot be met with 'cast: I8'
            F32        | {top_k: 0}                            | from 1 to 1024
            F32        | {top_k: 1025}                         | from 1 to 1024
            F32        | {topk: 5}                             | did you mean 'top_k'?
            F32        | {first_n: 0}                          | from 1 to 2147483647
            """)
    void inPrecision(String dtype, String precision, String message) {
        Problem problem = onlyProblem(text(RULE + "dtype: " + dtype + "\n    precision: " + precision));
        assertThat(problem.message()).contains(message);
        assertThat(problem.line()).isEqualTo(11);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {effect: deny}                    | 'name' is missing
            {name: b}                         | 'effect' is missing
            {name: b, efect: deny}            | did you mean 'effect'?
            {name: a, effect: deny}           | duplicate rule name 'a'; it is already on line 6
            {name: 'sink:x', effect: deny}    | may not contain ':'
            {name: '', effect: deny}          | 1 to 128 characters
            {name: b, effect: permit}         | expected one of allow, review, deny
            {name: b, effect: allow, to: partner}        | 'class' is missing
            {name: b, effect: allow, class: DATA_EXPORT} | 'to' is missing
            {name: b, effect: allow, class: [PAYMENT, ACCELERATOR_EGRESS]} | 'to' is missing
            {name: b, effect: deny, class: PAYMENTS}     | did you mean 'PAYMENT'?
            {name: b, effect: deny, to: partnre}         | unknown destination 'partnre'; did you mean 'partner'?
            {name: b, effect: deny, class: PAYMENT, dtype: F32} | applies only to tensors
            {name: b, effect: deny, durability: disk}    | does not apply to a deny rule
            {name: b, effect: deny, budget: {acts: 1}}   | does not apply to a deny rule
            {name: b, effect: deny, precision: {mantissa_bits: 1}} | does not apply to a deny rule
            allow everything                  | must be a mapping
            """)
    void inAWholeRule(String rule, String message) {
        Problem problem = onlyProblem(text(allow("a", ""), rule));
        assertThat(problem.message()).contains(message);
        assertThat(problem.line()).isEqualTo(7);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {type: directory}              | 'path' is missing
            {path: out}                    | 'type' is missing
            {type: s3}                     | expected one of directory, stdout, channel, buffer
            {type: stdout, path: out}      | does not apply to a destination of type stdout
            {type: directory, path: ''}    | 1 to 4096 characters
            {type: directory, path: ~/out} | '~' is not expanded
            {type: directory, path: "a\\0"} | cannot be a path
            {type: buffer, jurisdiction: [EU, US]} | must be a single value
            {type: directory, path: out, age_recipient: age1x} | it has 5 characters, not 62
            {type: stdout, age_recipient: ssh-ed25519 AAAA}    | SSH, plugin and post-quantum recipients
            {type: caller, age_recipient: age1zvkyg2lqzraa2lnjvqej32nkuu0ues2s82hzrye869xeexvn73equnujwj} | cannot be sealed
            """)
    void inADestination(String destination, String message) {
        Problem problem =
                onlyProblem("version: 1\ndestinations:\n  partner: " + destination + "\nrules: " + allow("a", ""));
        assertThat(problem.message()).contains(message);
        assertThat(problem.line()).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                         | 1 | the file is empty
            `# only a comment`         | 1 | the file is empty
            [1]                        | 1 | must be a mapping
            rules: {name: a, effect: deny} | 1 | 'version' is missing
            version: 2                 | 1 | unknown version '2'
            version:\u00A01/rules: x   | 2 | line 1 has a no-break space
            version: "\\UFFFFFFFF"     | 1 | not valid YAML
            version: 1/rules: []       | 2 | empty list
            version: 1/rules:          | 2 | has no value
            version: 1/---/version: 1  | 3 | a second document
            version: 1/destinations:/  a: {type: stdout}/  a: {type: stdout} | 4 | duplicate key 'a'
            version: 1/rules:/\t- a    | 3 | TAB
            version: 1/rules: a\u0007b | 2 | U+0007
            """)
    void inTheFile(String lines, int line, String message) {
        Problem problem = onlyProblem(lines.replace('/', '\n'));
        assertThat(problem.message()).contains(message);
        assertThat(problem.line()).isEqualTo(line);
    }

    @Test
    void everyProblemIsReportedAtOnceInTheOrderOfTheFile() {
        Path file = write("""
                rules:
                  - {name: a, effect: deny, dtype: [F33, F32, F65]}
                  - {name: b, effect: deny, "x\\e[2J": 1}
                version: 9
                """);
        assertThat(problems(file))
                .extracting(problem -> problem.line() + ":" + problem.column())
                .containsExactly("2:37", "2:47", "3:29", "4:10");
        assertThatThrownBy(() -> Policy.load(file))
                .hasMessageStartingWith(file + ":2:37: unknown dtype 'F33'")
                .hasMessageContaining("\n" + file + ":3:29: unknown key 'x\\u001B[2J'");
    }

    @Test
    void aFileThatCannotBeReadIsNamed() {
        Path missing = directory.resolve("missing.yaml");
        assertThat(problems(missing)).containsExactly(new Problem(missing, 0, 0, "there is no such file"));
        assertThat(problems(directory).getFirst().toString()).startsWith(directory + ": the file cannot be read");
    }
}
