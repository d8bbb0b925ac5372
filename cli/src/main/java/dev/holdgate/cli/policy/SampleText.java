package dev.holdgate.cli.policy;

import static java.util.Comparator.comparingInt;

import dev.holdgate.Refusal;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.pattern.ContentRule;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.format.pattern.Range;
import dev.holdgate.format.pattern.Screen;
import dev.holdgate.format.pattern.Screening;
import java.util.List;
import java.util.Optional;

/** What the content rules of one place make of a text. */
public record SampleText(ContentRules rules, Place place, String text, Screening screening) {
    /** The longest part of a stream that one name holds back, and then lets through as it is. */
    public record Hold(ContentRule rule, Range range) {}

    public static SampleText of(ContentRules all, Place place, String text) {
        ContentRules rules = all.in(place);
        return new SampleText(rules, place, text, isStreamed(place) ? rules.screen(text) : rules.screenAny(text));
    }

    /** A call's arguments are in its description, so a text stands for its result. */
    public static Place usualPlace(Descriptor act) {
        return act.subject().isCall() ? Place.TOOL_RESULTS : Place.TEXT;
    }

    private static boolean isStreamed(Place place) {
        return place == Place.TEXT || place == Place.THINKING;
    }

    /** Returns the longest hold of any rule, if the text comes a character at a time. */
    public Optional<Hold> longestHold() {
        return isStreamed(place)
                ? rules.rules().stream()
                        .flatMap(rule -> longestHold(rule).stream())
                        .max(comparingInt(
                                hold -> hold.range().to() - hold.range().from()))
                : Optional.empty();
    }

    private Optional<Hold> longestHold(ContentRule rule) {
        Range longest = null;
        Screen screen = new Screen(ContentRules.of(List.of(rule)));
        try {
            for (int at = 0; at < text.length(); at++) {
                screen.read(text.substring(at, at + 1));
                var _ = screen.take();
                int from = (int) screen.taken();
                if (at + 1 - from > (longest == null ? 0 : longest.to() - longest.from())
                        && isInNoMatch(from, at + 1)) {
                    longest = new Range(from, at + 1);
                }
            }
        } catch (Refusal _) {
            // The stream ends here, and the screening says why.
        } finally {
            screen.close();
        }
        return longest == null ? Optional.empty() : Optional.of(new Hold(rule, longest));
    }

    private boolean isInNoMatch(int from, int to) {
        return screening.matches().stream()
                .noneMatch(match ->
                        match.range().from() < to && from < match.range().to());
    }
}
