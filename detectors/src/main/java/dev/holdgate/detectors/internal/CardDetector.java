package dev.holdgate.detectors.internal;

import dev.holdgate.format.pattern.Candidate;
import dev.holdgate.format.pattern.Detector;
import dev.holdgate.format.pattern.Range;
import dev.holdgate.format.pattern.Shape;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.validator.routines.checkdigit.LuhnCheckDigit;

/** Payment card numbers that pass Luhn's check, and either belong to a network or follow a word such as "card". */
public final class CardDetector implements Detector {
    private static final int MIN_DIGITS = 12;
    private static final int MAX_DIGITS = 19;

    /** One number in ten passes Luhn's check by chance, so the first digits and the length must fit as well. */
    private static final Pattern NETWORKS = Pattern.compile(String.join(
            "|",
            "4(?:.{12}|.{15}|.{18})", // Visa
            "(?:5[1-5]|2[2-7]).{14}", // Mastercard, Mir
            "3[47].{13}", // American Express
            "3[0689].{12}(?:..)?", // Diners Club
            "35.{14,17}|(?:1800|2131).{11}", // JCB
            "(?:5[06-8]|6.).{14,17}", // Discover, UnionPay, RuPay, Maestro
            "(?:5018|5020|5038|5[6-8]..|6304|6390|6759|676[1-3]).{8,11}", // Maestro's short numbers
            "(?:8[12]|97).{14}")); // RuPay, UnionPay, Troy

    private static final Pattern USUAL =
            Pattern.compile("\\d{4}([ .-]?)(?:\\d{4}\\1\\d{4}\\1\\d{4}|\\d{6}\\1\\d{4,5})");

    private static final Context LABEL = Context.label(
            "cards?|cc|ccn|pan|credit|debit|visa|mastercard|maestro|amex|jcb|(?:kredit)?karte|carte|tarjeta|cartão",
            80);
    private static final Context PART_OF_NUMBER = Context.endsWith("\\d\\.|\\b\\p{XDigit}{4}-\\p{XDigit}{4}-", 12);
    private static final Context PLUS = Context.endsWith("\\+", 1);
    private static final Context GROUP = Context.endsWith("\\d[ .-]{1,3}", 4);

    @Override
    public String name() {
        return "card";
    }

    @Override
    public int version() {
        return 1;
    }

    @Override
    public List<Shape> shapes() {
        return List.of(
                new Shape("unbroken", Digits.START + "\\d{12,19}" + Digits.END, CardDetector::validate),
                new Shape(
                        "in groups",
                        Digits.START + "\\d{4}(?:(?: - |  |[ .-])\\d{3,6}){2,4}(?:[ .-]\\d\\d?)?" + Digits.END,
                        CardDetector::validate),
                LineBreaks.shape(CardDetector::isUsual));
    }

    private static boolean isUsual(String number, Candidate candidate) {
        if (!USUAL.matcher(number).matches()) {
            return false;
        }
        String digits = Digits.of(number);
        return LuhnCheckDigit.LUHN_CHECK_DIGIT.isValid(digits)
                && NETWORKS.matcher(digits).matches()
                && (!number.equals(digits) || LABEL.precedes(candidate));
    }

    private static List<Range> validate(Candidate candidate) {
        String text = candidate.group();
        for (String number : Digits.prefixes(text)) {
            String digits = Digits.of(number);
            if (digits.length() < MIN_DIGITS
                    || digits.length() > MAX_DIGITS
                    || !LuhnCheckDigit.LUHN_CHECK_DIGIT.isValid(digits)
                    || PART_OF_NUMBER.precedes(candidate)
                    || (digits.length() <= PhoneDetector.MAX_DIGITS && PLUS.precedes(candidate))) {
                continue;
            }
            // Otherwise three groups of a longer number would have their own chance to pass.
            boolean standsAlone = number.equals(digits) || (number.equals(text) && !GROUP.precedes(candidate));
            boolean isCard = NETWORKS.matcher(digits).matches()
                    ? standsAlone || digits.length() > MIN_DIGITS
                    : standsAlone && LABEL.precedes(candidate);
            if (isCard) {
                return candidate.accept(0, number.length());
            }
        }
        return candidate.reject();
    }
}
