package dev.holdgate.format.pattern;

import static dev.holdgate.format.pattern.Screened.deny;
import static dev.holdgate.format.pattern.Screened.redact;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Code;
import dev.holdgate.Refusal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScreenTest {
    @Test
    void holdsBackOnlyWhatCouldStillBecomeAMatch() throws Exception {
        Screen screen = new Screen(ContentRules.of(List.of(redact("\\d{3}-\\d{2}"))));

        assertThat(pass(screen, "call 12")).isEqualTo("call ");
        assertThat(pass(screen, "34")).isEqualTo("1");
        assertThat(pass(screen, "-5")).isEmpty();
        assertThat(pass(screen, "x 999-9")).isEqualTo("234-5x ");
        assertThat(pass(screen, "9a")).isEqualTo("[REDACTED]a");
    }

    @Test
    void aDenyMatchInsideARedactedStretchStillDenies() throws Exception {
        Screened screened = Screened.whole("see key=hunter2 now", redact("key=\\w+"), deny("hunter"));

        assertThat(screened.released()).isEqualTo("see [REDACTED]");
        assertThat(screened.denial().reason()).contains("content pattern");
    }

    @Test
    void aMatchThatIsAlreadyRedactedMayOutgrowTheHoldBack() throws Exception {
        String text = "a Bearer " + "x".repeat(2 * Screen.MAX_HELD_CHARS) + " b";

        assertThat(Screened.whole(text, redact("Bearer \\w+"))).isEqualTo(new Screened("a [REDACTED] b", null));
    }

    @ParameterizedTest
    @ValueSource(ints = {7, Integer.MAX_VALUE / 2})
    void textThatStaysUndecidedPastTheLimitIsDenied(int chunkChars) throws Exception {
        List<ContentRule> rules = List.of(redact("<[^>]*>"));
        String atLimit = "a <" + "x".repeat(Screen.MAX_HELD_CHARS - 1);

        assertThat(Screened.of(Screened.cut(atLimit, () -> chunkChars), rules)).isEqualTo(new Screened(atLimit, null));
        Screened past = Screened.of(Screened.cut(atLimit + "x>", () -> chunkChars), rules);
        assertThat(past.released()).isEqualTo("a ");
        assertThat(past.denial().code()).isEqualTo(Code.SCOPE_MISMATCH);
        assertThat(past.denial().reason()).contains("held back");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ok se\uD83D", "ok se\uD83Dx", "ok se\uDE00cret", "ok se\uD83D\uD83D\uDE00"})
    void halfASurrogatePairEndsTheText(String text) throws Exception {
        assertThat(Screened.whole(text, redact("secret"))).isEqualTo(new Screened("ok ", Screen.MALFORMED));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ' ',
            value = {"(a+)+b 20000", "(a|aa)+b 20000", "a{1,200}b 5000", "a*a*a*a*b 20000", "a+ 50000", "a.*?b 20000"})
    void tenTimesTheTextTakesTenTimesTheSteps(String slow, int chars) throws Exception {
        long few = steps(List.of(redact(slow)), "a".repeat(chars));
        long many = steps(List.of(redact(slow)), "a".repeat(10 * chars));

        assertThat((double) many / few).isBetween(9.5, 10.5);
    }

    /** Two patterns take turns to hold the text, so it is released from the front while the hold-back stays large. */
    @Test
    void aFullHoldBackCostsNoMoreForEachCharacter() throws Exception {
        List<ContentRule> rules = List.of(redact("a[^A]*!"), redact("b[^B]*!"));
        String filler = "x".repeat(Screen.MAX_HELD_CHARS / 2 - 8);
        String period = "Aa" + filler + "Bb" + filler;

        assertThat(steps(rules, period.repeat(10))).isLessThan(7L * 10 * period.length());
    }

    @ParameterizedTest
    @ValueSource(strings = {"(?s)BEGIN.*?END", "BEGIN[\\s\\S]{64,}?END", "BEGIN(?:.|\\n)*?END", "(?s)BEGIN.*END"})
    void aTextThatEndsWithinAnOpenRepeatIsAMatch(String pattern) throws Exception {
        assertThat(Screened.anyChunking("a BEGIN\nkey\nEN", redact(pattern)))
                .isEqualTo(new Screened("a [REDACTED]", null));
        assertThat(Screened.anyChunking("a BEGIN\nkey", deny(pattern)).denial()).isNotNull();
        assertThat(Screened.anyChunking("a BEGI", redact(pattern)).released()).isEqualTo("a BEGI");
    }

    @ParameterizedTest
    @ValueSource(strings = {"BEGIN.*?END", "(?s)BEGIN.{0,99}?END", "(?s).*?END", "BEGIN[^!]*END"})
    void noOtherUnfinishedRepeatIs(String pattern) throws Exception {
        assertThat(Screened.anyChunking("a BEGIN key", redact(pattern)).released())
                .isEqualTo("a BEGIN key");
    }

    @Test
    void textAfterAWholeMatchIsNotCutOffButASecondOpeningIs() throws Exception {
        ContentRule greedy = redact("(?s)BEGIN.*END");
        assertThat(Screened.anyChunking("BEGIN a END b", greedy).released()).isEqualTo("[REDACTED] b");
        assertThat(Screened.anyChunking("BEGIN a END BEGIN b", greedy).released())
                .isEqualTo("[REDACTED]");
    }

    @ParameterizedTest
    @CsvSource({"is 123-45-67,is [REDACTED]", "is 123,is 123", "international,international", "kim@example.,[REDACTED]"
    })
    void anEarlyEndRedactsATailThatIsMostOfAMatch(String text, String expected) throws Exception {
        Screen screen =
                new Screen(ContentRules.of(List.of(deny("\\d{3}-\\d{2}-\\d{4}"), redact("\\w+@\\w+\\.\\w{2,}"))));
        screen.read(text);
        screen.endEarly("");

        assertThat(screen.take()).hasToString(expected);
    }

    @Test
    void tooManyOpenMatchesDenyTheText() throws Exception {
        Screened screened = Screened.whole("a".repeat(400), redact("(?:a?){2000}b"));

        assertThat(screened.released()).isEmpty();
        assertThat(screened.denial().reason()).contains("too many possible matches");
    }

    @Test
    void newRulesBindHeldTextAndAnOldOneKeepsItsPlace() throws Exception {
        ContentRule bearer = redact("Bearer \\w+");
        Screen screen = new Screen(ContentRules.of(List.of(bearer, redact("b\\w+!"))));
        assertThat(pass(screen, "Bearer a")).isEqualTo("[REDACTED]");
        screen.adopt(ContentRules.of(List.of(redact("Bearer \\w+"), redact("b\\w+!"))));
        assertThat(pass(screen, "a b１2")).isEqualTo(" ");
        assertThat(screen.length() - screen.taken()).isEqualTo(3);

        screen.adopt(ContentRules.of(List.of(redact("12"))));

        assertThat(screen.take()).hasToString("b[REDACTED]");
    }

    @ParameterizedTest
    @CsvSource({
        "is 123-4,5-6789 ok,[REDACTED] ok",
        "123-45-6789 or 1,23-45-6789,[REDACTED]",
        "is 123**-*,*45-6789,[REDACTED]"
    })
    void aNewPatternHidesTheRestOfAMatchThatBeganInReleasedText(String left, String rest, String expected)
            throws Exception {
        String ssn = "\\b\\d{3}-\\d{2}-\\d{4}\\b";
        for (ContentRule added : List.of(redact(ssn), Screened.detect(new Shape("ssn", ssn)))) {
            Screen screen = new Screen(ContentRules.NONE);
            assertThat(pass(screen, "x ".repeat(500) + left)).endsWith(left);

            screen.adopt(ContentRules.of(List.of(added)));
            screen.read(rest);
            screen.end();

            assertThat(screen.take()).hasToString(expected);
            assertThat(screen.counts().values()).containsExactly(1L);
        }
    }

    @Test
    void aNewDenyCutsAMatchThatIsUnderWayButNotOneThatHasLeft() throws Exception {
        Screen screen = new Screen(ContentRules.of(List.of(redact("other"))));
        assertThat(pass(screen, "a secret, a sec")).isEqualTo("a secret, a sec");

        screen.adopt(ContentRules.of(List.of(deny("secret"))));

        assertThat(pass(screen, "re")).isEmpty();
        assertThatThrownBy(() -> screen.read("t")).isInstanceOf(Refusal.class);
        assertThat(screen.take()).isEmpty();
    }

    private static long steps(List<ContentRule> rules, String text) throws Exception {
        Screen screen = new Screen(ContentRules.of(rules));
        for (String token : Screened.cut(text, () -> 4)) {
            pass(screen, token);
        }
        screen.end();
        screen.take();
        return screen.steps();
    }

    private static String pass(Screen screen, String text) throws Exception {
        screen.read(text);
        return screen.take().toString();
    }

    @ParameterizedTest
    @ValueSource(strings = {"^key", "\\Akey", "(?m)^key$"})
    void aByteOrderMarkHidesNothingFromAnAnchor(String pattern) throws Exception {
        assertThat(Screened.whole("\uFEFFkey", redact(pattern))).isEqualTo(new Screened("\uFEFF[REDACTED]", null));
    }
}
