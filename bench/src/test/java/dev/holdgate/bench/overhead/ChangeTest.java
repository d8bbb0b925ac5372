package dev.holdgate.bench.overhead;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ChangeTest {
    @Test
    void aDriftThatTouchesBothAddsNoMargin() {
        assertThat(Change.of(new double[] {110, 220, 330}, new double[] {100, 200, 300}))
                .hasToString("+10.0% ± 0.0");
    }

    @Test
    void theMarginIsTwoStandardErrors() {
        // The differences are -3 and +1, so their mean has a standard error of 2.
        assertThat(Change.of(new double[] {97, 101}, new double[] {100, 100})).hasToString("-1.0% ± 4.0");
    }
}
