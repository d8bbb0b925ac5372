package dev.holdgate.format.pattern;

import static dev.holdgate.format.pattern.Screened.deny;
import static dev.holdgate.format.pattern.Screened.redact;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Code;
import dev.holdgate.Refusal;
import dev.holdgate.format.json.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonScreenTest {
    /** In these rows # is a redaction mark. */
    @ParameterizedTest
    @CsvSource(delimiterString = " ~ ", quoteCharacter = '`', textBlock = """
            [\\w.]+@[\\w.]+ ~ "Write to\\nkim@example.org" ~ "Write to\\n#"
            [\\w.]+@[\\w.]+ ~ {"to": "kim\\u0040example.org"} ~ {"to": "#"}
            \\b\\d{3}-\\d{2}\\b ~ ["a\\n123-45\\tb"] ~ ["a\\n#\\tb"]
            a/b ~ ["xa\\/b"] ~ ["x#"]
            key=[^"]+ ~ {"k":"key=a\\"b"} ~ {"k":"#b"}
            \\d{16} ~ {"card": 4111111111111111, "n": 1} ~ {"card": "#", "n": 1}
            4111 ~ [-0.4111e3,true] ~ ["#",true]
            \\d{16} ~ {"b": "{\\"card\\": 4111111111111111}"} ~ {"b": "{\\"card\\": \\"#\\"}"}
            (?<=:)"?x\\w+ ~ {"a":"xy"} ~ {"a":"#"}
            (?s)BEGIN.*?END ~ {"a": "BEGIN 1\\n2"} ~ {"a": "#"}
            """)
    void aMarkLeavesJsonValidWholeOrStreamed(String pattern, String json, String expected) throws Exception {
        String marked = expected.replace("#", "[REDACTED]");
        assertThat(rules(redact(pattern)).screenJson(json).text()).isEqualTo(marked);
        assertThat(Screened.anyChunking(json, redact(pattern)).released()).isEqualTo(marked);
    }

    @Test
    void aMatchInAStreamKeepsOnlyThePunctuationOfTheValuesThatItRunsOver() throws Exception {
        assertThat(Screened.anyChunking("{\"a\":\"x key=1\",\"b\":[2]}", redact("key=\\S+"))
                        .released())
                .isEqualTo("{\"a\":\"x [REDACTED]\",\"[REDACTED]\":[\"[REDACTED]\"]}");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " ~ ", quoteCharacter = '`', textBlock = """
            \\[\\w+] ~ [12] ok ~ <# ok
            \\d+-\\d+ ~ [12-34] ok ~ [#] ok
            \\d+ ~ "Hi," 12 ~ "Hi," #
            \\d+ ~ f() {12} [34] ~ f() {#} [#]
            tom\\d ~ in C:\\tom1 ~ in C:#
            """)
    void proseIsNotTakenForJson(String pattern, String text, String expected) throws Exception {
        assertThat(Screened.anyChunking(text, redact(pattern)).released())
                .isEqualTo(expected.replace("<", "").replace("#", "[REDACTED]"));
    }

    @Test
    void jsonWithinProseStaysValid() throws Exception {
        String text = "Card #: {\"n\": [@, 1]} or\n```json\n[\n  @\n]\n```\nand #.";

        assertThat(Screened.anyChunking(text.replaceAll("[#@]", "4111"), redact("\\d{4}"))
                        .released())
                .isEqualTo(text.replace("@", "\"#\"").replace("#", "[REDACTED]"));
    }

    @Test
    void aWholeDocumentIsScreenedValueByValue() throws Exception {
        Screening screening =
                rules(redact("^key=.*")).screenJson("{\"a\":\"key=1\", \"b\":\"no key=2\", \"c\":\"{\\\"d\\\":1}\"}");

        assertThat(screening.text()).isEqualTo("{\"a\":\"[REDACTED]\", \"b\":\"no key=2\", \"c\":\"{\\\"d\\\":1}\"}");
        assertThat(screening.matches()).extracting(Match::range).containsExactly(new Range(6, 11));
    }

    @Test
    void aValueIsSeenBesideItsKeyAndThroughJsonWithinJson() throws Exception {
        assertThat(rules(redact("\"pin\":\\s*\"\\d+"))
                        .screenJson("{\"pin\": \"12\", \"n\": \"12\"}")
                        .text())
                .isEqualTo("{\"pin\": \"[REDACTED]\", \"n\": \"12\"}");
        assertThat(rules(redact("\\b\\d+"))
                        .screenJson("[\"[\\\"a\\\\n12\\\"]\"]")
                        .text())
                .isEqualTo("[\"[\\\"a\\\\n[REDACTED]\\\"]\"]");
    }

    @Test
    void redactedKeysStayDistinct() throws Exception {
        Screening screening = rules(redact("\\w+@\\w+")).screenJson("{\"a@x\":1,\"b@x\":2}");

        assertThat(screening.text()).isEqualTo("{\"[REDACTED]\":1,\"[REDACTED] 2\":2}");
        assertThat(screening.counts().values()).containsExactly(2L);
    }

    @Test
    void aDeniedDocumentGivesNoTextAndOneThatIsNotJsonIsRefused() throws Exception {
        ContentRules rules = rules(deny("secret"));

        assertThat(rules.screenJson("[\"s\\u0065cret\"]").text()).isEmpty();
        assertThat(rules.screenJson("[\"s\\u0065cret\"]").denial().code()).isEqualTo(Code.SCOPE_MISMATCH);
        assertThatThrownBy(() -> rules.screenJson("[\"secret"))
                .isInstanceOf(Refusal.class)
                .hasMessageNotContaining("secret");
    }

    @Test
    void anyDocumentStaysValidUnderAnyPatternAndMark() throws Exception {
        Random random = new Random(15);
        List<ContentRule> all = new ArrayList<>();
        for (String pattern :
                List.of("a\\S+", "n\\w", "1\\d*", "(?s)a.*?b", "b\\\\", "u0", "a.{3}", "\\d[^a]", "b\"", "😀")) {
            all.add(new ContentRule(
                    "r",
                    pattern,
                    new PatternCompiler().compile(pattern),
                    ContentRule.Action.REDACT,
                    null,
                    "\"\\" + all.size() + "\n",
                    Place.ALL));
        }
        for (int round = 0; round < 1000; round++) {
            Collections.shuffle(all, random);
            ContentRules rules = ContentRules.of(all.subList(0, 2));
            String json = "[" + value(random, 2) + "]";

            String whole = rules.screenJson(json).text();
            assertThatCode(() -> Json.requireValid(whole))
                    .as("%s as %s", json, whole)
                    .doesNotThrowAnyException();
            String streamed = Screened.anyChunking(json, all.get(0), all.get(1)).released();
            assertThat(streamed).as(json).startsWith("[").endsWith("]");
            assertThatCode(() -> Json.requireValid(streamed))
                    .as("%s streamed as %s", json, streamed)
                    .doesNotThrowAnyException();
        }
    }

    private static String value(Random random, int depth) {
        return switch (random.nextInt(depth == 0 ? 3 : 5)) {
            case 0 -> List.of("null", "false", "12", "-0.15e+1").get(random.nextInt(4));
            case 1, 2 -> string(random);
            case 3 -> "[" + value(random, depth - 1) + ", " + value(random, depth - 1) + "]";
            default -> "{" + string(random) + ":" + value(random, depth - 1) + "}";
        };
    }

    private static String string(Random random) {
        List<String> parts = List.of(
                "a", "b", "1", " ", "\\n", "\\\\", "\\\"", "\\u0061", "\\uD83D\\uDE00", "１", "\\u001b", "[", "]");
        return random.ints(random.nextInt(7), 0, parts.size())
                .mapToObj(parts::get)
                .collect(Collectors.joining("", "\"", "\""));
    }

    private static ContentRules rules(ContentRule rule) {
        return ContentRules.of(List.of(rule));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " ~ ", quoteCharacter = '`', textBlock = """
            (?s)BEGIN.*?END ~ ["a", "BEGIN\\n", "body", "END b"] ~ ["a", "#", "#", "# b"]
            pin\\W+\\d+ ~ {"pin": [12, 34], "n": [56]} ~ {"pin": ["#", "#"], "n": [56]}
            pin\\W+value\\W+\\d+ ~ {"pin": {"value": 12}} ~ {"pin": {"value": "#"}}
            pin\\W+value\\W+\\d+ ~ {"name": "pin", "value": 12, "n": 3} ~ {"name": "pin", "value": "#", "n": 3}
            pin=\\S+ ~ {"a":"pin=1","b":2} ~ {"a":"#","b":2}
            kim ~ {"kim":1,"[REDACTED]":2} ~ {"# 2":1,"#":2}
            kim ~ {"a":"kim \\ud83d"} ~ {"a":"# \\ud83d"}
            """)
    void aDocumentsLinesAndLabelsAreReadTogether(String pattern, String json, String expected) throws Exception {
        assertThat(rules(redact(pattern)).screenJson(json).text()).isEqualTo(expected.replace("#", "[REDACTED]"));
    }

    @Test
    void markdownsEscapesHideNothing() throws Exception {
        assertThat(Screened.anyChunking("see 12\\-34 now", redact("\\d+-\\d+")).released())
                .isEqualTo("see [REDACTED] now");
    }

    @Test
    void aRuleThatOnlyChangesItsMessageKeepsItsOpenMatches() throws Exception {
        ContentRule before = redact("key=\\w+");
        Screen screen = new Screen(rules(before));
        screen.read("key=abc");
        String first = screen.take().toString();

        screen.adopt(rules(new ContentRule("other", "renamed", before.finder(), before.action(), "Sorry.")));
        screen.read("def ok");
        screen.end();

        assertThat(first + screen.take()).isEqualTo("[REDACTED] ok");
    }
}
