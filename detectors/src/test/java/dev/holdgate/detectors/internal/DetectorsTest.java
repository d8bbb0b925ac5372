package dev.holdgate.detectors.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.format.pattern.Detectors;
import dev.holdgate.format.pattern.Screen;
import dev.holdgate.format.pattern.Screening;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DetectorsTest {
    @Test
    void allSevenAreFoundByName() throws Exception {
        assertThat(Detectors.all()).containsOnlyKeys(Rules.NAMES);
    }

    @Test
    void eachMatchIsCountedOnceUnderItsOwnName() {
        Screening screening = Rules.ALL.screen("Mail kim.lee@example.org, call +1 415 555 0100, SSN 123-45-6789, card "
                + "4111 1111 1111 1111, IBAN DE89 3704 0044 0532 0130 00 from 203.0.113.7 at db://app:hunter2@db/x.");

        assertThat(screening.text().replace("[REDACTED]", "#"))
                .isEqualTo("Mail #, call #, SSN #, card #, IBAN # from # at db://app:#@db/x.");
        assertThat(screening.counts()).containsOnlyKeys(Rules.NAMES);
        assertThat(screening.counts().values()).containsOnly(1L);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "123-45\u200b-6789",
                "123-\u001b[31m45-6789",
                "415\u202f555\u202f0100",
                "415\u00a0555\u00a00100",
                "jose\u0301@example.org"
            })
    void whatAReaderCannotSeeHidesNothing(String text) {
        assertThat(Rules.ALL.screen("a " + text + " b").text()).isEqualTo("a [REDACTED] b");
    }

    @Test
    void jsonStaysValidAndItsKeysCountAsLabels() throws Exception {
        String json = """
                {"note": "Write to\\nkim@example.org", "ssn": 123456789, "phone": "91234567", "order": 123456789}""";

        assertThat(Rules.ALL.screenJson(json).text().replace("[REDACTED]", "#")).isEqualTo("""
                {"note": "Write to\\n#", "ssn": "#", "phone": "#", "order": 123456789}""");
    }

    @Test
    void aSettingsNameLabelsItsValue() throws Exception {
        assertThat(Rules.ALL
                        .screenJson("[{\"name\":\"DB_PASSWORD\",\"value\":\"Tr0ub4dor3\"}]")
                        .text())
                .isEqualTo("[{\"name\":\"DB_PASSWORD\",\"value\":\"[REDACTED]\"}]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', textBlock = """
            name,phone,password,order ~ Jo Lee,41555501%1$02d,hunter%1$02d,4155550199 ~ Jo Lee,#,#,4155550199
            | Password | Host |       ~ | hunter%02d | server01 |                      ~ | # | server01 |
            Passwords:                ~ - hunter%02d                                   ~ - #
            {"password": [            ~ "hunter%02d",                                  ~ "#",
            """)
    void aHeadingReachesEveryRow(String heading, String row, String redacted) throws Exception {
        Screen screen = new Screen(Rules.ALL);
        screen.read(heading + "\n");
        StringBuilder released = new StringBuilder();
        for (int i = 0; i < 90; i++) {
            screen.read(row.formatted(i) + "\n");
            released.append(screen.take());
        }
        screen.end();

        assertThat(released.append(screen.take()).toString().replace("[REDACTED]", "#"))
                .isEqualTo(heading + "\n" + (redacted + "\n").repeat(90));
    }

    @Test
    void proseIsDelayedByAtMostTwoWords() throws Exception {
        int[] delays = Rules.delaysInWords(Files.readString(Path.of(System.getProperty("holdgate.root"), "LICENSE")));

        assertThat(Arrays.stream(delays).max().orElseThrow()).isLessThanOrEqualTo(2);
    }

    @Test
    void aScriptWithoutSpacesIsNotHeldBack() throws Exception {
        Screen screen = new Screen(Rules.ALL);
        String text = "这是一个没有任何空格的很长的句子";
        screen.read(text);

        assertThat(screen.take()).hasToString(text);
        screen.close();
    }
}
