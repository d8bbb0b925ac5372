package dev.holdgate.format.pattern;

import static dev.holdgate.format.pattern.Screened.deny;
import static dev.holdgate.format.pattern.Screened.redact;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FoldingTest {
    private static final String SSN = "\\b\\d{3}-\\d{2}-\\d{4}\\b";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "123\u201145\u20116789",
                "123\u201345\u22126789",
                "１２３－４５－６７８９",
                "١٢٣-٤٥-٦٧٨٩",
                "𝟏𝟐𝟑-45-6789",
                "①②③-45-6789",
                "1\uFE0F\u20E323-45-6789",
                "12\u200B3-4\u00AD5-67\u206089",
                "1\u00002\u00003-45-6789",
                "123-\033[1;31m45\033[0m-6789",
                "123-\033]8;;https://example.org\033\\45\033]8;;\007-6789",
                "123\033(B-45-6789",
                "123**-**45**-**6789",
                "123`\u2011`45`\u2011`6789",
                "123_-_45_-_6789",
                "123-*45*-67**89",
                "123&#45;45&ndash;678&#x39;",
                "123\\\\u002d45-6789",
                "123\\u002d45-678\\u0039",
                "123\\u001b[0m-45-6789",
                "\\uD835\\uDFCF23-45-6789"
            })
    void aNumberIsCaughtHoweverItIsDressed(String number) throws Exception {
        assertThat(Screened.anyChunking("is " + number + " it", redact(SSN)).released())
                .isEqualTo("is [REDACTED] it");
        Screened denied = Screened.anyChunking("is " + number + " it", deny(SSN));
        assertThat(denied.released()).isEqualTo("is ");
        assertThat(denied.denial()).isNotNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"415\u202F555\u202F0100", "415\u00A0555\u00A00100", "415\u3000555\u20090100"})
    void everySpaceIsASpace(String number) throws Exception {
        assertThat(Screened.anyChunking(number + ".", redact("\\d{3} \\d{3} \\d{4}"))
                        .released())
                .isEqualTo("[REDACTED].");
    }

    @Test
    void whatIsReleasedIsTheTextAsWritten() throws Exception {
        String text = "ﬁne\u00A0１２ \033[1m—\u200B\\n\\u00e9 \\ \033]0;title \033";
        assertThat(Screened.anyChunking(text, redact(SSN))).isEqualTo(new Screened(text, null));
    }

    @Test
    void aMatchOfPartOfACharacterCoversAllOfIt() throws Exception {
        assertThat(Screened.anyChunking("a ﬁx b", redact("ix")).released()).isEqualTo("a [REDACTED] b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"x\u200B123-45-6789", "123-45-6789²", "\033]0;123-45-6789\007", "\033[;123-45-6789"})
    void foldingHidesNothingThatMatchesAsWritten(String text) throws Exception {
        assertThat(Screened.anyChunking(text, redact(SSN)).released())
                .contains("[REDACTED]")
                .doesNotContain("45");
    }

    @Test
    void anEscapeThatIsLeftOpenDoesNotHideTheRest() throws Exception {
        assertThat(Screened.anyChunking("\033]x １２３-45-6789", redact(SSN)).released())
                .isEqualTo("\033]x [REDACTED]");
    }

    @Test
    void aColourCodeBeforeAMatchStaysWhole() throws Exception {
        assertThat(Screened.anyChunking("\033[31mkim@x\033[0m", redact("\\w+@\\w+"))
                        .released())
                .isEqualTo("\033[31m[REDACTED]\033[0m");
    }

    @Test
    void anAccentMatchesComposedOrNotButIsNotDropped() throws Exception {
        assertThat(Screened.anyChunking("jos\u00E9 jose\u0301 jose", redact("jos\u00E9"))
                        .released())
                .isEqualTo("[REDACTED] [REDACTED] jose");
        assertThat(Screened.anyChunking("a\u00F1o", redact("ano")).released()).isEqualTo("a\u00F1o");
    }

    @ParameterizedTest
    @ValueSource(strings = {"12*3-45-6789", "1_23-45-6789", "123 * -45-6789", "123&#;-45-6789", "123&#9999999;45-6789"})
    void arithmeticAndBrokenReferencesAreReadAsWritten(String text) throws Exception {
        assertThat(Screened.anyChunking(text, redact("\\d{3} *-\\d{2}-\\d{4}")).released())
                .isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"\\\\n", "\\\\r\\\\n", "\\\\\\\\t"})
    void anEscapeOfJsonWithinJsonEndsAWord(String escape) throws Exception {
        assertThat(Screened.anyChunking("[\"a" + escape + "123-45-6789\"]", redact(SSN))
                        .released())
                .isEqualTo("[\"a" + escape + "[REDACTED]\"]");
    }

    @Test
    void aWindowsPathInJsonKeepsItsLetters() throws Exception {
        assertThat(Screened.anyChunking("[\"C:\\\\temp\\\\new\"]", redact("C:\\\\temp\\\\new"))
                        .released())
                .isEqualTo("[\"[REDACTED]\"]");
        assertThat(Screened.anyChunking("[\"HQ\\\\nick@x\"]", redact("\\w+@\\w+"))
                        .released())
                .isEqualTo("[\"HQ[REDACTED]\"]");
    }
}
