package dev.holdgate.region.internal.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class SharedLoopTest {
    @Test
    void eachTurnRunsOnceEvenIfTheCallerIsInterrupted() {
        int[] runs = new int[10_000];
        Thread.currentThread().interrupt();

        SharedLoop.run(runs.length, turn -> runs[turn]++);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(runs).containsOnly(1);
    }

    @Test
    void aFailureIsThrownOnlyOnceEveryTurnHasEnded() {
        AtomicInteger ended = new AtomicInteger();

        assertThatIllegalStateException()
                .isThrownBy(() -> SharedLoop.run(20, turn -> {
                    LockSupport.parkNanos(1_000_000);
                    ended.incrementAndGet();
                    if (turn == 1) {
                        throw new IllegalStateException();
                    }
                }));

        assertThat(ended).hasValue(20);
    }
}
