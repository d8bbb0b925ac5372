package dev.holdgate.ped.internal.policy.term;

import dev.holdgate.spi.term.Limit;
import dev.holdgate.spi.term.Setting;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/** Reads the values that several keys share. */
public final class CommonSettings {
    private CommonSettings() {}

    static Set<String> names(Setting list) {
        return new LinkedHashSet<>(list.items().stream().map(Setting::name).toList());
    }

    /** Reads {@code bytes}, {@code acts} and {@code window}. */
    public static Limit budget(Setting budget, String name, Limit.Per per) {
        Optional<Setting> bytes = budget.has("acts")
                ? budget.find("bytes")
                : Optional.of(budget.get("bytes", "a budget limits 'bytes', 'acts' or both"));
        return new Limit(
                name,
                per,
                bytes.map(Setting::bytes).orElse(Limit.UNLIMITED),
                budget.find("acts").map(acts -> acts.whole(0, Long.MAX_VALUE)).orElse(Limit.UNLIMITED),
                window(budget));
    }

    public static Duration window(Setting budget) {
        return budget.get("window", "a budget counts over a time, such as 1h").window();
    }
}
