package dev.holdgate.detectors.internal;

import dev.holdgate.format.pattern.Candidate;
import dev.holdgate.format.pattern.Detector;
import dev.holdgate.format.pattern.Range;
import dev.holdgate.format.pattern.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.validator.routines.InetAddressValidator;

/** IP addresses that could be one machine's. Loopback, multicast and masks are the same everywhere, and are left alone. */
public final class IpAddressDetector implements Detector {
    private static final int FIRST_MULTICAST = 224;
    private static final int MAX_SECTION_NUMBER = 30;

    /** Global, unique local and link-local addresses, with something after the first group. */
    private static final Pattern ALLOCATED = Pattern.compile("(?i)(?:[23]...|f[cd]..|fe80):.*\\p{XDigit}.*");

    /** tcpdump and netstat write the port as a fifth number. French phone numbers have five too, but start with a zero. */
    private static final Pattern WITH_PORT = Pattern.compile("[1-9]\\d*(?:\\.\\d+){3}\\.[1-9]\\d*");

    private static final Pattern LONG_GROUP = Pattern.compile("\\p{XDigit}{3}");
    private static final Context DOTTED_NUMBER = Context.endsWith("\\d\\.", 2);
    private static final Context HEX_GROUP = Context.endsWith("\\b\\p{XDigit}{1,4}::?", 7);
    private static final Context VERSION = Context.word(
            "versions?|ver|v\\d?|release|build|sections?|sec|chapter|clause|§|oid", "[\\s.:=\"'(]{0,6}", 16);
    private static final Context NETWORK = Context.word(
            "ips?|ipv4|addr|address(?:es)?|hosts?|hostname|servers?|nameserver|clients?|dns|gateway|proxy|ping|ssh|inet"
                    + "|connect(?:s|ed|ing|ion)?|log(?:ged )?in|requests?|traffic|block(?:ed)?",
            40);
    private static final Context PLACE = Context.endsWith("://|@|\\b(?:at|from) ", 5);

    @Override
    public String name() {
        return "ip_address";
    }

    @Override
    public int version() {
        return 1;
    }

    @Override
    public List<Shape> shapes() {
        return List.of(
                new Shape(
                        "IPv4",
                        Digits.START + "(?<hide>\\d{1,3}(?:\\.\\d{1,3}){3,5})(?:-(?:alpha|beta|rc)\\d?)?" + Digits.END,
                        new LooseShape(Pattern.compile("(?:\\d+\\.){2}\\d"), IpAddressDetector::version4)),
                new Shape(
                        "IPv6",
                        Digits.START + "\\p{XDigit}{1,4}(?:::?\\p{XDigit}{1,4}){1,8}(?:(?:\\.\\d{1,3}){3}|::)?"
                                + Digits.END,
                        new LooseShape(Pattern.compile("(?:\\w*:){3}"), IpAddressDetector::version6)));
    }

    private static List<Range> version4(Candidate candidate) {
        String address = WITH_PORT.matcher(candidate.group()).matches()
                ? candidate.group().substring(0, candidate.group().lastIndexOf('.'))
                : candidate.group();
        int[] parts = Digits.groups(address).stream()
                .mapToInt(group -> Integer.parseInt(group.group()))
                .toArray();
        int largest = Arrays.stream(parts).max().orElseThrow();
        boolean isPreRelease = !candidate.match().equals(candidate.group());
        if (parts.length != 4
                || isPreRelease
                || largest > 255
                || parts[0] == 0
                || parts[0] == 127
                || parts[0] >= FIRST_MULTICAST
                || DOTTED_NUMBER.precedes(candidate)
                || VERSION.precedes(candidate)) {
            return candidate.reject();
        }
        boolean couldBeSection = largest <= MAX_SECTION_NUMBER
                && parts[0] != 10
                && Arrays.stream(parts).distinct().count() > 1;
        return !couldBeSection || NETWORK.precedes(candidate) || PLACE.precedes(candidate)
                ? candidate.accept(0, address.length())
                : candidate.reject();
    }

    private static List<Range> version6(Candidate candidate) {
        String text = candidate.group();
        boolean isTypical = ALLOCATED.matcher(text).matches()
                || (text.split(":+", -1).length > 4 && LONG_GROUP.matcher(text).find());
        if (!isTypical || text.matches("(?i)ff(?:0.|ff):.*") || HEX_GROUP.precedes(candidate)) {
            return candidate.reject();
        }
        // Some logs put the port straight after the eighth group.
        return Stream.of(text, text.replaceFirst(":\\d+$", ""))
                .filter(InetAddressValidator.getInstance()::isValidInet6Address)
                .findFirst()
                .map(address -> candidate.accept(0, address.length()))
                .orElseGet(candidate::reject);
    }
}
