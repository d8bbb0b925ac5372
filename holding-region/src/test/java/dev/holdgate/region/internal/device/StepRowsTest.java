package dev.holdgate.region.internal.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.holdgate.Refusal;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class StepRowsTest {
    private final AtomicInteger freed = new AtomicInteger();
    private final StepRows rows = new StepRows(8, freed::incrementAndGet);

    @Test
    void aStepThatDoesNotFitIsRefusedUntilAnotherEnds() throws Refusal {
        int first = rows.take(5);

        assertThatExceptionOfType(Refusal.class).isThrownBy(() -> rows.take(4)).withMessageContaining("sampler:rows");

        rows.giveBack(first, 5);
        assertThat(rows.take(8)).isZero();
    }

    @Test
    void theMemoryIsFreedOnceAndOnlyAfterTheLastStep() throws Refusal {
        int first = rows.take(0);

        rows.close();

        assertThatExceptionOfType(Refusal.class).isThrownBy(() -> rows.take(1)).withMessageContaining("closed");
        assertThat(freed).hasValue(0);
        rows.giveBack(first, 0);
        rows.close();
        assertThat(freed).hasValue(1);
    }
}
