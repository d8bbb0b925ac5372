package dev.holdgate.detectors.internal;

import dev.holdgate.format.pattern.Candidate;
import dev.holdgate.format.pattern.Detector;
import dev.holdgate.format.pattern.Range;
import dev.holdgate.format.pattern.Shape;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Private keys, JWTs, credentials in URLs and headers, generated values of settings, {@link Passwords} and {@link ProviderKeys}. */
public final class SecretsDetector implements Detector {
    private static final String KEY_LABEL = "(?:[A-Z0-9]{2,12} ){0,2}PRIVATE KEY(?: BLOCK)?(?:-----| ----)";

    /** Prose and code that only name the BEGIN line go on with neither a new line nor base64. */
    private static final String KEY_OPENING =
            "(?:[ \\t]{0,8}[\\r\\n]|(?:\\W|\\\\[rn]){0,40}(?:[0-9A-Za-z+/]{16}|Proc-Type))";

    static final String SETTING = "(?i:(?:api|access|account|secret|private|auth|signing|encryption|master)[_ -]?key"
            + "|secret|token|password|passwd|pwd)";
    private static final String QUOTE = "[\"'`]?";

    private static final String TOKEN = "(?<hide>[\\w%~+/-]{16,}(?:\\.[\\w%~+/-]+){0,4}={0,2})";

    private static final Pattern JWT_START = Pattern.compile(Digits.START + "e[wy]");

    private static final Pattern TEMPLATE = Pattern.compile(
            "\\$\\{.*|\\$\\(.*|\\$[A-Z_]+|\\$[a-z_]+|\\{.*\\}|\\[.*]|%(?:\\(\\w+\\))?[sv]|%\\w+%|[*xX.]+");

    @Override
    public String name() {
        return "secrets";
    }

    @Override
    public int version() {
        return 1;
    }

    @Override
    public List<Shape> shapes() {
        return Stream.of(generalShapes(), Passwords.shapes(), ProviderKeys.shapes().stream())
                .flatMap(shapes -> shapes)
                .toList();
    }

    private static Stream<Shape> generalShapes() {
        return Stream.of(
                new Shape(
                        "private key", "----[ -]BEGIN " + KEY_LABEL + KEY_OPENING + "(?s:.*?)----[ -]END " + KEY_LABEL),
                new Shape(
                        "PuTTY private key", "Private-Lines: \\d{1,3}[\\r\\n](?s:.*?)Private-MAC: \\p{XDigit}{40,64}"),
                new Shape("JWT", Digits.START + "e[wy][\\w-]{14,}(?:\\.\\.?[\\w-]+){1,4}", SecretsDetector::jwt),
                new Shape(
                        "password in a URL",
                        "://[^\\s:/?#\"<>]{0,128}:(?<hide>[^\\s/\"<>`]{1,256})@[\\w\\[]",
                        candidate -> isTemplate(candidate.group()) ? candidate.reject() : candidate.accept()),
                new Shape("token in a URL", "://(?<hide>[\\w-]{20,256}):?@\\w", SecretsDetector::generated),
                new Shape(
                        "signature of a URL",
                        "[?&](?i:sig|signature|x-amz-signature|x-goog-signature)=(?<hide>[\\w%+/=-]{24,})",
                        SecretsDetector::generated),
                new Shape("bearer token", Digits.START + "(?i:bearer) " + TOKEN, SecretsDetector::generated),
                new Shape(
                        "basic authentication",
                        Labels.before("(?i:authorization)") + QUOTE + "(?i:basic) (?<hide>[0-9A-Za-z+/]{6,}={0,2})",
                        candidate -> decodesTo(candidate.group(), ":") ? candidate.accept() : candidate.reject()),
                new Shape("value of a setting", Labels.before(SETTING) + QUOTE + TOKEN, SecretsDetector::generated),
                new Shape("enclosed value of a setting", Labels.around(SETTING, TOKEN), SecretsDetector::generated),
                new Shape(
                        "quoted value of a setting",
                        Labels.beforeQuote(SETTING) + QUOTE + "[\"'](?<hide>[!-~&&[^\"']]{16,256})[\"']",
                        SecretsDetector::generated),
                ListedSecrets.SHAPE);
    }

    static boolean isTemplate(String text) {
        return TEMPLATE.matcher(text).matches();
    }

    /** A name that begins like a JWT may be joined to one. Only the earliest start is a candidate, so this tries the rest. */
    private static List<Range> jwt(Candidate candidate) {
        String text = candidate.group();
        String header = text.substring(0, text.indexOf('.'));
        // Starts that are a multiple of four apart decode alike. Trying the first of them keeps the work linear.
        boolean[] tried = new boolean[4];
        for (Matcher start = JWT_START.matcher(header); start.find(); ) {
            int from = start.start();
            if (!tried[from % 4] && decodesTo(header.substring(from), "\"alg\"")) {
                return candidate.accept(from, text.length());
            }
            tried[from % 4] = true;
        }
        return candidate.reject();
    }

    static List<Range> generated(Candidate candidate) {
        String text = candidate.group();
        return Randomness.looksGenerated(text) && !isTemplate(text) ? candidate.accept() : candidate.reject();
    }

    /** Returns whether it starts with base64 of a text that holds {@code part}. */
    private static boolean decodesTo(String text, String part) {
        String encoded = text.split("=", 2)[0].replace('-', '+').replace('_', '/');
        if (encoded.length() % 4 == 1) {
            return false;
        }
        String decoded = new String(Base64.getMimeDecoder().decode(encoded), StandardCharsets.ISO_8859_1);
        return decoded.contains(part);
    }
}
