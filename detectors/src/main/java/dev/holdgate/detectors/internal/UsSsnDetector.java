package dev.holdgate.detectors.internal;

import dev.holdgate.format.pattern.Candidate;
import dev.holdgate.format.pattern.Detector;
import dev.holdgate.format.pattern.Range;
import dev.holdgate.format.pattern.Shape;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** US Social Security numbers, and the taxpayer numbers from 900 up that are used in their place. */
public final class UsSsnDetector implements Detector {
    private static final int WRITTEN_CHARS = "123-45-6789".length();
    private static final Pattern NEVER_ISSUED = Pattern.compile("(?:000|666).*|...00.*|.*0000");
    private static final Pattern USUAL = Pattern.compile("\\d{3}([ .-]?)\\d\\d\\1\\d{4}");
    private static final Context LABEL = Context.label("ssns?|ss ?#|social[ _-]?security|itin|taxpayer", 48);
    private static final Context NUMBER = Context.endsWith("\\d[ .]|\\+", 2);

    @Override
    public String name() {
        return "us_ssn";
    }

    @Override
    public int version() {
        return 1;
    }

    @Override
    public List<Shape> shapes() {
        return List.of(
                new Shape("with hyphens", "(?<!\\d)(?:\\d{3}-\\d\\d-\\d{4})+(?!\\d)", UsSsnDetector::eachIssued),
                new Shape(
                        "with spaces or dots",
                        Digits.START + "(?:\\d{3} \\d\\d \\d{4}|\\d{3}\\.\\d\\d\\.\\d{4})" + Digits.END,
                        candidate -> NUMBER.precedes(candidate) || Tables.isInMatrix(candidate)
                                ? labelled(candidate)
                                : eachIssued(candidate)),
                new Shape(
                        "after a label",
                        "(?<!\\d)\\d{3}(?: - |[ .-])?\\d\\d(?: - |[ .-])?\\d{4}" + Digits.END,
                        UsSsnDetector::labelled),
                LineBreaks.shape((number, candidate) -> USUAL.matcher(number).matches()
                        && canBeIssued(number)
                        && (number.contains("-") || LABEL.precedes(candidate))));
    }

    private static List<Range> eachIssued(Candidate candidate) {
        String text = candidate.group();
        return IntStream.range(0, text.length() / WRITTEN_CHARS)
                .mapToObj(i -> new Range(i * WRITTEN_CHARS, (i + 1) * WRITTEN_CHARS))
                .filter(range -> canBeIssued(text.substring(range.from(), range.to())))
                .toList();
    }

    private static List<Range> labelled(Candidate candidate) {
        return canBeIssued(candidate.group()) && LABEL.precedes(candidate) ? candidate.accept() : candidate.reject();
    }

    private static boolean canBeIssued(String number) {
        return !NEVER_ISSUED.matcher(Digits.of(number)).matches();
    }
}
