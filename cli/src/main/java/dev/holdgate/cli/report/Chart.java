package dev.holdgate.cli.report;

import static dev.holdgate.cli.report.Formats.decimal;
import static dev.holdgate.cli.report.Formats.number;

import dev.holdgate.cli.report.Timeline.Span;
import dev.holdgate.ped.internal.audit.Standing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Outcomes over time, laid out as stacked columns in the units of the template's view box. */
record Chart(String step, List<Outcome> outcomes, List<Tick> levels, List<Tick> times, List<Column> columns) {
    private static final double LEFT = 72;
    private static final double WIDTH = 880;
    private static final double BOTTOM = 190;
    private static final double HEIGHT = 170;
    private static final int MIN_COLUMNS = 12;
    private static final int MAX_TIMES = 6;
    private static final int MAX_LEVELS = 4;

    /** One act in doubt must show beside a million that were released. */
    private static final double MIN_PIECE = 2;

    record Outcome(String id, String words) {}

    record Tick(String at, String label) {}

    record Column(String start, String x, String width, List<Piece> pieces) {}

    record Piece(String id, String words, String acts, boolean isZero, String y, String height) {}

    /** Lays out a timeline that is not empty. */
    static Chart of(Timeline timeline) {
        List<Span> spans = timeline.spans();
        List<Standing> present =
                Stream.of(Standing.values()).filter(s -> timeline.count(s) > 0).toList();
        long most = spans.stream().mapToLong(Span::total).max().orElseThrow();
        long level = roundUp(Math.ceilDiv(most, MAX_LEVELS));
        long levels = Math.max(1, Math.ceilDiv(most, level));
        double pitch = WIDTH / Math.max(MIN_COLUMNS, spans.size());
        int stride = Math.ceilDiv(Math.max(MIN_COLUMNS, spans.size()), MAX_TIMES);
        String pattern = pattern(timeline.width());
        return new Chart(
                Formats.duration(timeline.width()),
                present.stream().map(s -> new Outcome(s.id(), s.words())).toList(),
                LongStream.rangeClosed(0, levels)
                        .mapToObj(i -> new Tick(decimal(BOTTOM - HEIGHT * i / levels), number(i * level)))
                        .toList(),
                IntStream.iterate(0, i -> i < spans.size() && i * pitch < WIDTH - 80, i -> i + stride)
                        .mapToObj(i -> new Tick(
                                decimal(LEFT + i * pitch),
                                Formats.time(spans.get(i).start(), pattern)))
                        .toList(),
                IntStream.range(0, spans.size())
                        .filter(i -> spans.get(i).total() > 0)
                        .mapToObj(i -> new Column(
                                Formats.time(spans.get(i).start()),
                                decimal(LEFT + i * pitch),
                                decimal(pitch * 0.82),
                                stack(spans.get(i), present, HEIGHT / (levels * level))))
                        .toList());
    }

    private static List<Piece> stack(Span span, List<Standing> outcomes, double heightPerAct) {
        List<Piece> pieces = new ArrayList<>();
        double top = BOTTOM;
        for (Standing outcome : outcomes) {
            long acts = span.count(outcome);
            double height = acts == 0 ? 0 : Math.max(MIN_PIECE, acts * heightPerAct);
            top -= height;
            pieces.add(
                    new Piece(outcome.id(), outcome.words(), number(acts), acts == 0, decimal(top), decimal(height)));
        }
        return pieces;
    }

    /** Rounds up to 1, 2 or 5 times a power of ten. */
    private static long roundUp(long value) {
        return LongStream.iterate(1, power -> power * 10)
                .flatMap(power -> LongStream.of(power, 2 * power, 5 * power))
                .filter(round -> round >= value)
                .findFirst()
                .orElseThrow();
    }

    private static String pattern(Duration width) {
        return width.toDays() > 0 ? "uuuu-MM-dd" : width.toMinutes() > 0 ? "MM-dd HH:mm" : "HH:mm:ss";
    }
}
