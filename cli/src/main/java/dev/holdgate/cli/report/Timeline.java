package dev.holdgate.cli.report;

import dev.holdgate.ped.internal.audit.Standing;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Counts outcomes in equal spans of time, which widen as the log's own span grows. Times may come in any order. */
final class Timeline {
    static final int MAX_SPANS = 72;

    /** From a second to a day. Each divides the next, so spans merge exactly. After these they double. */
    private static final List<Long> SECONDS =
            List.of(1L, 5L, 15L, 30L, 60L, 300L, 900L, 1800L, 3600L, 10_800L, 21_600L, 43_200L, 86_400L);

    private NavigableMap<Long, Map<Standing, Long>> counts = new TreeMap<>();
    private long seconds = SECONDS.getFirst();

    /** The acts of one span. */
    record Span(Instant start, Map<Standing, Long> counts) {
        long count(Standing outcome) {
            return counts.getOrDefault(outcome, 0L);
        }

        long total() {
            return counts.values().stream().mapToLong(Long::longValue).sum();
        }
    }

    void add(Instant time, Standing outcome, long acts) {
        at(Math.floorDiv(time.getEpochSecond(), seconds)).merge(outcome, acts, Long::sum);
        while (counts.lastKey() - counts.firstKey() >= MAX_SPANS) {
            widen();
        }
    }

    private void widen() {
        long wider = SECONDS.stream().filter(s -> s > seconds).findFirst().orElse(2 * seconds);
        NavigableMap<Long, Map<Standing, Long>> narrow = counts;
        counts = new TreeMap<>();
        narrow.forEach((index, part) -> {
            Map<Standing, Long> merged = at(Math.floorDiv(index, wider / seconds));
            part.forEach((outcome, acts) -> merged.merge(outcome, acts, Long::sum));
        });
        seconds = wider;
    }

    private Map<Standing, Long> at(long index) {
        return counts.computeIfAbsent(index, _ -> new EnumMap<>(Standing.class));
    }

    Duration width() {
        return Duration.ofSeconds(seconds);
    }

    /** Returns every span from the first act's to the last one's, the empty ones too. */
    List<Span> spans() {
        return counts.isEmpty()
                ? List.of()
                : LongStream.rangeClosed(counts.firstKey(), counts.lastKey())
                        .mapToObj(index -> new Span(Instant.ofEpochSecond(index * seconds), at(index)))
                        .toList();
    }

    long count(Standing outcome) {
        return counts.values().stream()
                .mapToLong(span -> span.getOrDefault(outcome, 0L))
                .sum();
    }
}
