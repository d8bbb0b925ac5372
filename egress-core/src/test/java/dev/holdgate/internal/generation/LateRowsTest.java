package dev.holdgate.internal.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Measurement;
import dev.holdgate.format.sampling.Sample;
import dev.holdgate.spi.backend.Samples;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LateRowsTest {
    private final List<Integer> launches = new CopyOnWriteArrayList<>();

    private final Samples samples = new Samples() {
        @Override
        public CompletableFuture<List<Measurement>> measured() {
            throw new UnsupportedOperationException();
        }

        @Override
        public List<Sample> copyOut(List<RowPermit> permits) {
            launches.add(permits.size());
            return permits.stream()
                    .map(permit -> new Sample(permit.row(), Float.NaN, List.of()))
                    .toList();
        }

        @Override
        public void close() {}
    };

    private static int copy(LateRows late, int row) {
        return late.copyOut(new Samples.RowPermit(row, new Measurement(new Digest(0, 0, 0, 0), 0), false))
                .token();
    }

    @Test
    void allThatComeInTimeShareOneLaunch() throws Exception {
        LateRows late = new LateRows(samples, TimeUnit.HOURS.toNanos(1));
        IntStream.range(0, 257).forEach(_ -> late.expect());
        try (ExecutorService workers = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Integer>> tokens = IntStream.range(0, 256)
                    .mapToObj(row -> workers.submit(() -> copy(late, row)))
                    .toList();
            late.drop();

            for (int row = 0; row < 256; row++) {
                assertThat(tokens.get(row).get()).isEqualTo(row);
            }
        }
        assertThat(launches).containsExactly(256);
    }

    @Test
    void aRowThatNeverComesDoesNotKeepTheOthers() {
        LateRows late = new LateRows(samples, 1);
        IntStream.range(0, 3).forEach(_ -> late.expect());

        assertThat(copy(late, 7)).isEqualTo(7);
        assertThat(copy(late, 8)).isEqualTo(8);
    }
}
