package dev.holdgate.detectors.internal;

import dev.holdgate.format.pattern.Candidate;
import dev.holdgate.format.pattern.Detector;
import dev.holdgate.format.pattern.Range;
import dev.holdgate.format.pattern.Shape;
import java.util.List;
import java.util.Locale;
import org.apache.commons.validator.routines.IBANValidator;

/** International bank account numbers that have their country's layout and the right check digits. */
public final class IbanDetector implements Detector {
    @Override
    public String name() {
        return "iban";
    }

    @Override
    public int version() {
        return 1;
    }

    @Override
    public List<Shape> shapes() {
        return List.of(new Shape(
                "account",
                Digits.START + "[A-Za-z]{2}\\d\\d(?:(?:[ .-]|-?" + LineBreaks.BREAK + ")?[0-9A-Za-z]){11,31}",
                IbanDetector::validate));
    }

    /** The candidate runs on into the words that follow, so each end of a word is tried. */
    private static List<Range> validate(Candidate candidate) {
        String text = candidate.group().toUpperCase(Locale.ROOT);
        StringBuilder account = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            if (Character.isLetterOrDigit(text.charAt(i))) {
                account.append(text.charAt(i));
                boolean endsWord = i + 1 == text.length() || !Character.isLetterOrDigit(text.charAt(i + 1));
                if (endsWord && IBANValidator.getInstance().isValid(account.toString())) {
                    return candidate.accept(0, i + 1);
                }
            }
        }
        return candidate.reject();
    }
}
