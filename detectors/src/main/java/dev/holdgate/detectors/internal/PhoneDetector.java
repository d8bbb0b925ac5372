package dev.holdgate.detectors.internal;

import dev.holdgate.format.pattern.Candidate;
import dev.holdgate.format.pattern.Detector;
import dev.holdgate.format.pattern.Range;
import dev.holdgate.format.pattern.Shape;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Phone numbers. The less a number's own form says, the more the words around it must. */
public final class PhoneDetector implements Detector {
    static final int MAX_DIGITS = 15;

    private static final int MIN_DIGITS = 7;

    private static final String NEXT_DIGIT = "(?:[ .-]| ?/ ?| - |[ -]?\\(\\d{1,4}\\)[ .-]?)?\\d";
    private static final String EXTENSION = "(?:,? ?(?i:x|ext\\.?|extension) ?\\d{1,6})?";
    private static final Pattern ENDING_EXTENSION = Pattern.compile("(?i),? ?[ex].*");
    private static final String ANY_NUMBER = "(?:\\+?\\d|\\(\\d{1,5}\\))(?:" + NEXT_DIGIT + "){5,29}" + EXTENSION;
    private static final Pattern NORTH_AMERICAN =
            Pattern.compile("(?:1[ .-])?(?:\\(\\d{3}\\) ?\\d{3}[ -]|\\d{3}([ .-])\\d{3}\\1)\\d{4}");
    private static final String LINES = "phone|telephone|tel|mobile|cell|fax|office|home|work|desk|landline";

    /** A slash or a spaced dash may stand inside a number. After enough digits for one, it parts the numbers of a list. */
    private static final String LISTED = "[+(]{0,2}(?:\\d[ .()-]{0,2}){6,14}\\d(?: ?/ ?| - )";

    private static final Pattern LIST = Pattern.compile("(" + LISTED + ")(?:\\D*\\d){7}");
    private static final Context IN_LIST = Context.endsWith(LISTED, 48);

    private static final String LABELS =
            "(?:tele|cell)?phones?|tel|ph|mobile|mob|cell|(?:tele)?fax|landline|hotline|helpline|whatsapp|msisdn"
                    + "|t[eé]l[eé](?:f|ph)on[eo]?|telefoon|telefonnummer|tél|handy|móvil|celular|телефон|電話|电话|전화"
                    + "|(?:call|text|ring|reach|contact) (?:me|us|him|her|them)|dial|(?:my|contact) number";

    /** The start of an object or a list that is the label's value. */
    private static final String NESTED = "[\"']?: ?(?:[\\[{]\\s{0,24}){1,2}[\"']?";

    private static final Context LABEL = Context.word(
            LABELS,
            "(?:(?:[\\W_]{0,3}|" + NESTED + ")(?:numbers?|num|no|nr|value|is|was|at|on|to)){0,3}(?:[\\W_]{0,8}|"
                    + NESTED + ")(?:" + LISTED + "){0,4}",
            112);
    private static final Pattern HEADING = Pattern.compile("(?iu)[ \"'`*]*(?:\\p{L}{1,12}[ _]|home|work)?(?:" + LABELS
            + ")(?:[ _]?(?:phone|numbers?|num|no|nr|\\d))?\\W*");
    private static final Context MENTION = Context.word(LABELS, 112);
    private static final Context HINT = Context.word(
            LINES + "|phoned|call(?:s|ed|ing)?|dial(?:l?ed|l?ing)?|ring|rang|answer(?:s|ed|ing)?|text(?:s|ed)?|sms"
                    + "|messages?|voicemail|contact(?:ed)?|reach(?:ed)?",
            "(?:[ '’,]{1,2}\\p{L}{1,12}){0,4}[ :*]{1,4}(?:" + LISTED + "){0,4}",
            112);
    private static final Context NUMBER = Context.endsWith("[\\d)][ ./-]?|\\d [/-] |[+$€£]", 4);
    private static final Context JOINED = Context.endsWith("\\d[.-]", 2);

    private static final Pattern OTHER_NUMBERS = Pattern.compile(String.join(
            "|",
            "(?:19|20)\\d\\d([./-])[01]?\\d\\1[0-3]?\\d(?:\\D.*)?", // dates
            "[0-3]?\\d([./-])[0-3]?\\d\\2(?:(?:19|20)\\d\\d(?:\\D.*)?|\\d\\d \\d\\d)",
            "(?:19|20)\\d\\d ?[/-] ?(?:19|20)\\d\\d", // years
            "(?!\\+1\\.\\d{10}$)\\+?\\d+\\.\\d+", // decimals, but for the way that WHOIS writes +1
            "\\d{1,3}(?:\\.\\d{1,3}){3}", // IP addresses
            "\\d{3}-\\d\\d-\\d{4}", // Social Security numbers
            "\\d{5}-\\d{4}", // ZIP codes
            "[1-9]\\d{0,2}(?:[ .]\\d{3})*[ .]000", // round amounts
            "\\d*00-\\d*00", // ranges
            "(?:.*\\D)?\\d[ ./-]+\\d(?:\\D.*)?")); // lists of single digits

    @Override
    public String name() {
        return "phone";
    }

    @Override
    public int version() {
        return 1;
    }

    @Override
    public List<Shape> shapes() {
        return List.of(
                new Shape(
                        "international",
                        Digits.START + "(?:(?:\\+ ?|00 ?|011[ -])[1-9]|(?:\\(\\+|\\+\\()\\d{1,3}\\))(?:" + NEXT_DIGIT
                                + "){5,20}" + EXTENSION + Digits.END,
                        LooseShape.ofDigits(PhoneDetector::international)),
                new Shape(
                        "North American",
                        Digits.START
                                + "(?:(?:\\+|00)?1[ .-]?)?(?:\\(\\d{3}\\)[ -]?\\d{3}[ .-]?|\\d{3}[ ./-]\\d{3}[ .-]"
                                + "|\\d{3} - \\d{3} - )\\d{4}"
                                + EXTENSION + Digits.END,
                        PhoneDetector::northAmerican),
                new Shape(
                        "national",
                        Digits.START + ANY_NUMBER + Digits.END,
                        LooseShape.ofDigits(PhoneDetector::national)),
                new Shape(
                        "before a label",
                        Digits.START + "(?<hide>" + ANY_NUMBER + ")(?:-| \\(?| - )(?i:" + LINES
                                + ")(?: ?(?![ \\w])|(?![ \\w]))",
                        LooseShape.ofDigits(PhoneDetector::beforeLabel)),
                LineBreaks.shape(PhoneDetector::isUsual));
    }

    private static boolean isUsual(String number, Candidate candidate) {
        if (number.startsWith("+")) {
            return couldBePhone(number) && NumberPlans.isValid(number);
        } else if (NORTH_AMERICAN.matcher(number).matches()) {
            return number.contains("-") || (NumberPlans.isNorthAmerican(Digits.of(number)) && HINT.precedes(candidate));
        }
        return startsWithAreaCode(number) && LABEL.precedes(candidate) && NumberPlans.isNational(number);
    }

    private static List<Range> international(Candidate candidate) {
        String number = withoutExtension(candidate);
        boolean hasPlus = number.contains("+");
        int from = hasPlus ? 0 : number.startsWith("00") ? 2 : 3;
        boolean isSum = number.matches("\\+ \\d+");
        if (isSum || (!hasPlus && (Digits.of(number).equals(number) || continuesNumber(candidate)))) {
            return candidate.reject();
        }
        List<String> readings = readings(number);
        return readings.stream()
                .filter(reading -> NumberPlans.isValid(reading.substring(from)))
                .findFirst()
                .or(() -> readings.stream()
                        .filter(reading -> hasPlus && NumberPlans.isPossible(reading))
                        .findFirst())
                .map(reading -> accept(candidate, reading))
                .orElseGet(candidate::reject);
    }

    private static List<Range> northAmerican(Candidate candidate) {
        String number = withoutExtension(candidate);
        boolean couldBeSeveral = number.matches("[\\d ]+") || number.contains(" - ");
        boolean isPhone = !JOINED.precedes(candidate)
                && (!couldBeSeveral
                        || (NumberPlans.isNorthAmerican(Digits.of(number))
                                && (!Tables.isInMatrix(candidate) || MENTION.precedes(candidate))));
        return isPhone ? candidate.accept() : candidate.reject();
    }

    private static List<Range> national(Candidate candidate) {
        if (continuesNumber(candidate)) {
            return candidate.reject();
        }
        String number = firstOfList(withoutExtension(candidate));
        List<String> readings = readings(number);
        if (readings.isEmpty()) {
            return candidate.reject();
        }
        String longest = readings.getFirst();
        if (LABEL.precedes(candidate) || Tables.isUnder(HEADING, candidate)) {
            // Where only a space parts two numbers, nothing says which space it is.
            boolean isPair = readings.stream()
                    .anyMatch(first ->
                            couldBePhone(number.substring(first.length()).strip()));
            return accept(candidate, isPair ? number : longest);
        }
        if (!longest.equals(number)) {
            return candidate.reject();
        }
        String digits = Digits.of(number);
        boolean isPhone = digits.equals(number)
                ? HINT.precedes(candidate) && (digits.matches("0[1-9].{7,9}") || NumberPlans.isNorthAmerican(digits))
                : HINT.precedes(candidate)
                        || (startsWithAreaCode(number) && !countsUp(number) && NumberPlans.isNational(number));
        return isPhone ? accept(candidate, number) : candidate.reject();
    }

    private static boolean continuesNumber(Candidate candidate) {
        return NUMBER.precedes(candidate) && !IN_LIST.precedes(candidate);
    }

    /** The later numbers of a list are candidates of their own. */
    private static String firstOfList(String numbers) {
        Matcher list = LIST.matcher(numbers);
        return list.lookingAt() ? numbers.substring(0, list.end(1)).replaceFirst("\\D+$", "") : numbers;
    }

    private static boolean startsWithAreaCode(String number) {
        return number.matches("(?:0[1-9]|\\(\\d\\d).*") && Digits.of(number).matches(".{10,12}");
    }

    /** "01 02 03 04 05" is a number in Paris, but more often a list. */
    private static boolean countsUp(String number) {
        List<Long> groups = Digits.groups(number).stream()
                .map(group -> Long.valueOf(group.group()))
                .toList();
        return IntStream.range(1, groups.size()).allMatch(i -> groups.get(i) == groups.get(i - 1) + 1);
    }

    private static List<Range> beforeLabel(Candidate candidate) {
        return !continuesNumber(candidate) && couldBePhone(withoutExtension(candidate))
                ? candidate.accept()
                : candidate.reject();
    }

    /** Returns the number, and what is left of it before each space or slash, if they could be phone numbers. */
    private static List<String> readings(String number) {
        return Digits.prefixes(number).stream()
                .filter(prefix -> prefix.equals(number) || " /".indexOf(number.charAt(prefix.length())) >= 0)
                .filter(PhoneDetector::couldBePhone)
                .toList();
    }

    private static boolean couldBePhone(String number) {
        int digits = Digits.of(number).length();
        return digits >= MIN_DIGITS
                && digits <= MAX_DIGITS
                && !OTHER_NUMBERS.matcher(number).matches();
    }

    private static String withoutExtension(Candidate candidate) {
        return ENDING_EXTENSION.matcher(candidate.group()).replaceFirst("");
    }

    private static List<Range> accept(Candidate candidate, String reading) {
        return reading.equals(withoutExtension(candidate)) ? candidate.accept() : candidate.accept(0, reading.length());
    }
}
