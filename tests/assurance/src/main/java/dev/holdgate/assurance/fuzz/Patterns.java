package dev.holdgate.assurance.fuzz;

import static dev.holdgate.assurance.fuzz.Format.require;
import static java.util.Objects.requireNonNull;

import dev.holdgate.Refusal;
import dev.holdgate.format.pattern.ContentRule;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.Finder;
import dev.holdgate.format.pattern.PatternCompiler;
import dev.holdgate.format.pattern.Screen;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;

/** What the targets that screen text have in common. */
final class Patterns {
    private static final AtomicInteger USES = new AtomicInteger();
    private static final AtomicReference<PatternCompiler> COMPILER = new AtomicReference<>();

    private Patterns() {}

    /** A compiler's first character class costs it far more than a whole input does, so it serves for many. */
    static PatternCompiler compiler() {
        if (USES.getAndIncrement() % 1000 == 0) {
            COMPILER.set(new PatternCompiler());
        }
        return requireNonNull(COMPILER.get());
    }

    static ContentRules redacting(List<Finder> finders) {
        return ContentRules.of(IntStream.range(0, finders.size())
                .mapToObj(i -> new ContentRule("r", "p" + i, finders.get(i), ContentRule.Action.REDACT))
                .toList());
    }

    /** A text must be screened alike whole and in pieces. */
    static void screen(ContentRules rules, String text) throws Refusal {
        Screen screen = new Screen(rules);
        StringBuilder released = new StringBuilder();
        for (int at = 0; at < text.length(); at++) {
            screen.read(text.substring(at, at + 1));
            released.append(screen.take());
        }
        screen.end();
        require(rules.screen(text).text().contentEquals(released.append(screen.take())));
    }
}
