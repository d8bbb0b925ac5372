package dev.holdgate.format.pattern;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Random dressed-up texts under patterns and validated shapes. The oracle is the JDK's engine, run over the text as written
 * and over a plain form that is known from how the text was made.
 */
class FoldedPropertyTest {
    /** As written, and as read. */
    private static final List<List<String>> UNITS = List.of(
            List.of("1", "1"),
            List.of("2", "2"),
            List.of("1", "1"),
            List.of("a", "a"),
            List.of("k", "k"),
            List.of("=", "="),
            List.of(" ", " "),
            List.of("-", "-"),
            List.of("１", "1"),
            List.of("𝟐", "2"),
            List.of("\u2011", "-"),
            List.of("\u00A0", " "),
            List.of("\u200B", ""),
            List.of("⑫", "12"),
            List.of("\033[;@", ""),
            List.of("&period;", "."),
            List.of("\\/", "/"));

    private static final List<String> PATTERNS =
            List.of("\\d{3}", "\\b\\d+-\\d", "(?<![12])a[^ ]", "k.*?=", "\\d \\d(?!\\d)", "a\\W+?k", "1$", "１2");

    private static final List<String> SHAPES = List.of(
            "(?<!\\d)\\d{2,6}(?!\\d)",
            "k[ =]{1,2}(?<hide>[12a]{2,5})",
            "(?<hide>[12]{1,3})-[ak]",
            "a(?<hide>1)?[2-]{1,2}");

    private final Random random = new Random(15);
    private final PatternCompiler compiler = new PatternCompiler();

    @Test
    void anyChunkingHidesEveryMatchOfEitherViewAndNothingElse() throws Exception {
        int withMatches = 0;
        for (int round = 0; round < 3000; round++) {
            String pattern = pick(PATTERNS);
            String shape = pick(SHAPES);
            List<List<String>> units =
                    Stream.generate(() -> pick(UNITS)).limit(random.nextInt(30)).toList();
            String text = units.stream().map(List::getFirst).collect(Collectors.joining());
            BitSet covered = new BitSet();
            for (int view = 0; view < 2; view++) {
                cover(covered, units, view, pattern, false);
                cover(covered, units, view, shape, true);
            }
            String about = pattern + " and " + shape + " over '" + text + "'";

            assertThat(Screened.anyChunking(text, rules(pattern, shape, ContentRule.Action.REDACT)))
                    .as(about)
                    .isEqualTo(new Screened(redacted(units, covered), null));
            Screened denied = Screened.anyChunking(text, rules(pattern, shape, ContentRule.Action.DENY));
            assertThat(denied.denial() == null).as(about).isEqualTo(covered.isEmpty());
            assertThat(redacted(units, covered).split("\\[REDACTED]", -1)[0])
                    .as(about)
                    .startsWith(denied.released());
            withMatches += covered.isEmpty() ? 0 : 1;
        }
        assertThat(withMatches).isBetween(1000, 2700);
    }

    @Test
    void takingUpTheSameRulesAgainAnywhereChangesNothing() throws Exception {
        for (int round = 0; round < 1000; round++) {
            ContentRule[] rules = rules(pick(PATTERNS), pick(SHAPES), ContentRule.Action.REDACT);
            String text =
                    Stream.generate(() -> pick(UNITS).getFirst()).limit(30).collect(Collectors.joining());
            Screen screen = new Screen(ContentRules.of(List.of(rules)));
            StringBuilder released = new StringBuilder();
            for (String chunk : Screened.cut(text, () -> random.nextInt(5))) {
                screen.read(chunk);
                screen.adopt(ContentRules.of(List.of(rules)));
                released.append(screen.take());
            }
            screen.end();

            assertThat(released.append(screen.take()))
                    .as("%s over '%s'", Stream.of(rules).map(ContentRule::name).toList(), text)
                    .hasToString(Screened.whole(text, rules).released());
        }
    }

    private ContentRule[] rules(String pattern, String shape, ContentRule.Action action) throws BadPatternException {
        Shape checked = new Shape("s", shape, found -> isValid(found.group()) ? found.accept() : found.reject());
        return new ContentRule[] {
            new ContentRule("r", pattern, compiler.compile(pattern), action),
            new ContentRule("r", shape, compiler.detector(new Screened.Fixed(shape, 1, List.of(checked))), action)
        };
    }

    private static boolean isValid(String group) {
        return group.chars().sum() % 3 != 0;
    }

    /** Marks the units that the match from each start touches. */
    private static void cover(BitSet covered, List<List<String>> units, int view, String regex, boolean validated) {
        StringBuilder text = new StringBuilder();
        List<Integer> unitOf = new ArrayList<>();
        for (int unit = 0; unit < units.size(); unit++) {
            text.append(units.get(unit).get(view));
            unitOf.addAll(Collections.nCopies(text.length() - unitOf.size(), unit));
        }
        // A word boundary holds under either reading of a word.
        String either = regex.replace("\\b", "(?:\\b|(?<![\\p{L}\\p{Nd}])(?=[\\p{L}\\p{Nd}]))");
        Matcher oracle =
                Pattern.compile(either).matcher(text).useTransparentBounds(true).useAnchoringBounds(false);
        for (int from = 0; from < text.length(); from = text.offsetByCodePoints(from, 1)) {
            if (oracle.region(from, text.length()).lookingAt()) {
                int group = regex.contains("hide") && oracle.group(1) != null ? 1 : 0;
                if (!validated || isValid(oracle.group(group))) {
                    covered.set(unitOf.get(oracle.start(group)), unitOf.get(oracle.end(group) - 1) + 1);
                }
            }
        }
    }

    private static String redacted(List<List<String>> units, BitSet covered) {
        return IntStream.range(0, units.size())
                .mapToObj(i ->
                        !covered.get(i) ? units.get(i).getFirst() : i > 0 && covered.get(i - 1) ? "" : "[REDACTED]")
                .collect(Collectors.joining());
    }

    private <T> T pick(List<T> from) {
        return from.get(random.nextInt(from.size()));
    }

    /** What these units are depends on their neighbours, which a cut or a reload must not hide. */
    @Test
    void unitsThatLookAroundAreReadAlikeInAnyChunkingAndAfterAReload() throws Exception {
        List<String> parts = List.of(
                "1",
                "12",
                "a",
                "k",
                "=",
                "-",
                " ",
                "*",
                "**",
                "`",
                "_",
                "\\",
                "\\\\",
                "n",
                "\"",
                "&",
                "#49;",
                "\u2014",
                "{",
                "\n",
                "x".repeat(120));
        for (int round = 0; round < 1500; round++) {
            ContentRule[] rules = rules(pick(PATTERNS), pick(SHAPES), ContentRule.Action.REDACT);
            String text = Stream.generate(() -> pick(parts)).limit(30).collect(Collectors.joining());
            Screened whole = Screened.anyChunking(text, rules);
            Screen screen = new Screen(ContentRules.of(List.of(rules)));
            StringBuilder released = new StringBuilder();
            for (String chunk : Screened.cut(text, () -> random.nextInt(40))) {
                screen.read(chunk);
                released.append(screen.take());
                screen.adopt(ContentRules.of(List.of(rules)));
            }
            screen.end();

            assertThat(new Screened(released.append(screen.take()).toString(), null))
                    .as("%s over '%s'", Stream.of(rules).map(ContentRule::name).toList(), text)
                    .isEqualTo(whole);
        }
    }
}
