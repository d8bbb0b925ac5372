package dev.holdgate.detectors.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.Screen;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs {@code examples.txt}. */
class ExamplesTest {
    record Example(String detector, String marked) {
        String text() {
            return marked.replaceAll("[«»]", "");
        }

        String redacted() {
            return marked.replaceAll("(?:«[^»]*»)+", "[REDACTED]");
        }
    }

    private static final Map<String, ContentRules> ALONE =
            Rules.NAMES.stream().collect(Collectors.toMap(name -> name, name -> Rules.redacting(List.of(name))));

    static List<Example> examples() throws IOException {
        List<Example> examples = new ArrayList<>();
        try (InputStream file = ExamplesTest.class.getResourceAsStream("/examples.txt")) {
            String detector = "";
            for (String line : new String(file.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .toList()) {
                if (line.matches("\\[\\w+]")) {
                    detector = line.substring(1, line.length() - 1);
                } else if (!line.isEmpty() && !line.startsWith("#")) {
                    examples.add(new Example(detector, line.replace('⏎', '\n')));
                }
            }
        }
        return examples;
    }

    @ParameterizedTest
    @MethodSource("examples")
    void onlyWhatIsMarkedIsHidden(Example example) {
        String text = ALONE.get(example.detector()).screen(example.text()).text();

        assertThat(text.replace("[REDACTED][REDACTED]", "[REDACTED]")).isEqualTo(example.redacted());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    Pay with 4111 1111 1111 111       | Pay with [REDACTED]
                    Pay with 4111 1111 1111 1         | Pay with [REDACTED]
                    Pay with 411111111                | Pay with [REDACTED]
                    Write to kim.lee@                 | Write to [REDACTED]
                    Write to kim.lee@example.o        | Write to [REDACTED]
                    Call (212) 555-01                 | Call [REDACTED]
                    It is at 10.20.30                 | It is at [REDACTED]
                    Pi is 3.14                        | Pi is 3.14
                    It is DE89 3704 0044 0532 0130 0  | It is [REDACTED]
                    It is 536-90-43                   | It is [REDACTED]
                    Passwords:⏎- hunter               | Passwords:⏎- [REDACTED]
                    That is extraordinarily           | That is extraordinarily
                    Steps:⏎1                          | Steps:⏎1
                    Then, in 2020                     | Then, in 2020
                    Apples, pears, 12                 | Apples, pears, 12
                    """)
    void anEarlyEndHidesMostOfAMatchAndLeavesOrdinaryWords(String text, String expected) throws Exception {
        Screen screen = new Screen(Rules.ALL);
        screen.read(text.replace('⏎', '\n'));
        screen.endEarly("");

        assertThat(screen.take()).hasToString(expected.replace('⏎', '\n'));
    }

    @Test
    void anyChunkingGivesTheSameText() throws Exception {
        List<Example> examples = examples();
        Random random = new Random(1);
        for (int round = 0; round < 400; round++) {
            String text = random.ints(3, 0, examples.size())
                    .mapToObj(i -> examples.get(i).text())
                    .collect(Collectors.joining(List.of("", " ", "\n").get(round % 3)));
            StringBuilder released = new StringBuilder();
            Screen screen = new Screen(Rules.ALL);
            for (int from = 0, to; from < text.length(); from = to) {
                to = Math.min(text.length(), from + 1 + random.nextInt(8));
                screen.read(text.substring(from, to));
                released.append(screen.take());
            }
            screen.end();
            released.append(screen.take());
            screen.close();

            assertThat(released).as(text).hasToString(Rules.ALL.screen(text).text());
        }
    }

    @Test
    void noDamagedExampleBreaksAValidator() throws Exception {
        List<Example> examples = examples();
        Random random = new Random(2);
        String inserted = "0019 .-/()+:@%=xe";
        for (int round = 0; round < 5000; round++) {
            StringBuilder text =
                    new StringBuilder(examples.get(round % examples.size()).text());
            for (int edits = 0; edits < 6; edits++) {
                int at = random.nextInt(text.length());
                text.replace(at, at + random.nextInt(2), "" + inserted.charAt(random.nextInt(inserted.length())));
            }

            assertThat(Rules.ALL.screen(text.toString()).denial())
                    .as(text.toString())
                    .isNull();
        }
    }
}
