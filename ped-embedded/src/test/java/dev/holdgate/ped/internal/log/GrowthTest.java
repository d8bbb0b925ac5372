package dev.holdgate.ped.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GrowthTest {
    private static final long SECOND = 1_000_000_000;
    private static final long START = -7 * SECOND;

    private final Growth growth = new Growth(START);

    @Test
    void aSteadyRateReadsTheSameAtAnyAgeAndLeavesOutTheStartUp() {
        growth.restart(START, 5000);
        for (long second = 1; second < 3 * 3600; second++) {
            long total = 5000 + 100 * second;
            assertThat(growth.perSecond(START + second * SECOND, total)).isBetween(100.0, 100.1);
        }
    }

    @Test
    void aBurstCountsForAnHourHoweverLongTheLogWasIdle() {
        long burst = START + 86_400 * SECOND;
        growth.note(START + SECOND, 1_000_000);
        growth.note(burst, 1_360_000);

        assertThat(growth.perSecond(burst + 1800 * SECOND, 1_360_000)).isBetween(100.0, 102.0);
        assertThat(growth.perSecond(burst + 3600 * SECOND, 1_360_000)).isZero();
    }
}
