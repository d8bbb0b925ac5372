package dev.holdgate.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class ChangelogTest {
    private static final Changelog CHANGELOG = Changelog.parse("""
        - Breaks `a.A#one`, `a.A#two` and
          `holdgate keys`: call `a.B` instead.
        - Breaks `a.NoStep`:
        - `a.Mentioned` is faster.
        """);

    @Test
    void onlyTheNamesOfAnItemWithAStepAreListed() {
        assertThat(CHANGELOG.listed()).containsOnly("a.A#one", "a.A#two", "holdgate keys");
    }

    @Test
    void aListedBreakExcusesNoOtherOfItsType() {
        assertThat(CHANGELOG.unlisted(Map.of("a.A#one", "is gone", "a.A#three", "is gone")))
                .singleElement()
                .asString()
                .contains("- Breaks `a.A#three`:");
    }
}
