package dev.holdgate.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.ped.internal.audit.Standing;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimelineTest {
    @ParameterizedTest
    @ValueSource(longs = {1, 70_000, 86_400_000, 40_000_000_000L, Long.MAX_VALUE})
    void eachActIsInItsOwnSpanHoweverTheClockSteps(long rangeMillis) {
        List<Instant> times = new Random(rangeMillis)
                .longs(500, -rangeMillis, rangeMillis)
                .mapToObj(Instant::ofEpochMilli)
                .toList();
        Timeline timeline = new Timeline();
        times.forEach(time -> timeline.add(time, Standing.DENIED, 1));

        assertThat(timeline.count(Standing.DENIED)).isEqualTo(times.size());
        assertThat(timeline.spans()).hasSizeLessThanOrEqualTo(Timeline.MAX_SPANS);
        for (Timeline.Span span : timeline.spans()) {
            assertThat(times)
                    .filteredOn(time -> !time.isBefore(span.start())
                            && time.isBefore(span.start().plus(timeline.width())))
                    .hasSize((int) span.count(Standing.DENIED));
        }
        assertThat(Chart.of(timeline).columns()).isNotEmpty();
    }
}
