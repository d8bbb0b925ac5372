package dev.holdgate.chat;

import static dev.holdgate.Generation.FinishReason.STOP;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Intent;
import dev.holdgate.Retry;
import dev.holdgate.spi.AnswerStream.Channel;
import dev.holdgate.spi.AnswerStream.Request;
import dev.holdgate.spi.AnswerStream.Text;
import dev.holdgate.spi.AnswerStream.ToolUse;
import dev.holdgate.testkit.Site;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AnswerTest {
    private static final Channel TEXT = Channel.text(0);
    private static Site site;

    @BeforeAll
    static void open(@TempDir Path directory) {
        site = Site.open(directory, """
            destinations: {app: {type: caller}}
            rules:
              - name: chat
                effect: allow
                class: DATA_EXPORT
                to: app
                purpose: chat
                durability: process
                content:
                  - {detect: email, action: redact}
                  - {name: key, pattern: '(?m)^sk-\\w+', action: redact}
                  - {name: pin, pattern: 'pin\\W+\\d+', action: redact}
              - {name: metered, effect: allow, class: DATA_EXPORT, to: app, purpose: metered, budget: {tokens: 10, window: 1h}}
              - {name: left, effect: allow, class: DATA_EXPORT, to: app, purpose: left, budget: {tokens: 10, window: 1h}}
            """);
    }

    @AfterAll
    static void close() {
        site.close();
    }

    private static Answer answer(String purpose) {
        return Answer.open(site.egress(), Intent.to("app").purpose(purpose), Request.PLAIN);
    }

    private static ToolUse screened(String id, String name, String arguments) {
        try (Answer answer = answer("chat")) {
            return answer.write(new ToolUse(0, id, name, arguments));
        }
    }

    private static String strings(int count, String first) {
        return IntStream.range(0, count)
                .mapToObj(i -> ",\"a\\n" + i + '"')
                .collect(joining("", "{\"all\":[\"" + first + '"', "]}"));
    }

    @Test
    void itReturnsWhatEachStepReleasesAndKnowsWhatWasWritten() {
        try (Answer answer = answer("chat")) {
            assertThat(answer.write(TEXT, "to kim@exa") + answer.write(TEXT, "mple.org or kim@"))
                    .isEqualTo("to [REDACTED] or ");

            assertThat(answer.beyond(TEXT, "to kim@example.org or kim@x.org")).hasValue("x.org");
            assertThat(answer.beyond(TEXT, "to kim@example.org or jim@x.org")).isEmpty();
            assertThat(answer.beyond(TEXT, "to kim")).isEmpty();
            assertThat(answer.end(0, STOP)).extracting(Text::text).containsExactly("kim@");
            assertThat(answer.released(TEXT)).isEqualTo("to [REDACTED] or kim@");
            assertThat(answer.finish()).isSameAs(answer.outcome().getNow(null));
        }
    }

    @Test
    void aCallWithNoMatchPassesAsItWasWritten() {
        assertThat(screened("1", "send", "{\"task\": \"risk-free\"}"))
                .isEqualTo(new ToolUse(0, "1", "send", "{\"task\": \"risk-free\"}"));
        assertThat(screened("1", "send", strings(5000, "fine")).arguments()).isEqualTo(strings(5000, "fine"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"note\":\"sk-abc\"}",
                "{\"note\":\"\\u0073k-abc\"}",
                "{\"pin\":1234}",
                "{\"sk-a\":1,\"sk-b\":1}"
            })
    void aMatchInAStringInAKeyOrInAValueBesideItsKeyLeavesAStandIn(String arguments) {
        ToolUse standIn = screened("1", "send", arguments);

        assertThat(standIn.id() + standIn.name()).isEqualTo("1send");
        assertThat(WithheldCall.told(standIn.arguments()).orElseThrow())
                .contains("did not run")
                .doesNotContain("sk-a", "pin");
        assertThat(WithheldCall.forProvider(standIn.arguments())).isEqualTo("{}");
    }

    @Test
    void aMatchInTheIdReplacesItAndOneInTheNameEndsTheAnswer() {
        assertThat(screened("sk-abc", "send", "{}").id()).startsWith("call_");
        assertThat(Site.denial(() -> screened("1", "sk-abc", "{}")).rule()).isEqualTo("chat");
    }

    @Test
    void withNoUsageEachByteCountsAsAToken() {
        try (Answer counted = answer("metered")) {
            counted.write(TEXT, "a text of many bytes");
            counted.countUsage(100, 3, 104);
            counted.finish();
        }
        try (Answer uncounted = answer("metered")) {
            uncounted.write(TEXT, "ééé");
            uncounted.finish();
        }

        assertThat(Site.denial(() -> answer("metered")).retry()).isInstanceOf(Retry.After.class);
    }

    @Test
    void anAnswerThatIsLeftBeforeItsUsagePaysATokenForEveryFourBytes() {
        for (int bytes : List.of(36, 1)) {
            try (Answer left = answer("left")) {
                left.write(TEXT, "a".repeat(bytes));
            }
        }

        assertThat(Site.denial(() -> answer("left")).retry()).isInstanceOf(Retry.After.class);
    }
}
