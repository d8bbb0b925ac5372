package dev.holdgate.ped.internal.review;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.holdgate.internal.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A call's arguments as a reviewer sees them: JSON with all of every value, but for credentials. The first reviewer to
 * ask does the work, so the ring never does. Any thread may call.
 */
final class ShownArguments {
    private static final Set<String> CARRIERS = Set.of("headers", "query", "env");
    private static final Pattern URL_NAME = Pattern.compile("(?i)(?:ur[li]|^page|^frame|^href)$");

    private final Json arguments;
    private @Nullable String shown;

    ShownArguments(Json arguments) {
        this.arguments = arguments;
    }

    synchronized String text() {
        if (shown == null) {
            StringBuilder out = new StringBuilder();
            shown = write(out, arguments.value(), "", false) ? out.toString() : arguments.text();
        }
        return shown;
    }

    /** Returns whether it masked anything. */
    private static boolean write(StringBuilder out, Object node, String name, boolean carried) {
        boolean masked = false;
        String comma = "";
        switch (node) {
            case Map<?, ?> members -> {
                out.append('{');
                for (Map.Entry<?, ?> member : members.entrySet()) {
                    String key = (String) member.getKey();
                    masked |= string(out.append(comma), key, CredentialsInText.masked(key, false));
                    masked |= write(
                            out.append(':'),
                            member.getValue(),
                            key.equals("value") ? nameOfValue(members, name) : key,
                            CARRIERS.contains(name));
                    comma = ",";
                }
                out.append('}');
            }
            case List<?> items -> {
                out.append('[');
                String next = name;
                for (Object item : items) {
                    masked |= write(out.append(comma), item, next, carried);
                    next = item instanceof String flag && flag.startsWith("--") && !flag.contains("=") ? flag : name;
                    comma = ",";
                }
                out.append(']');
            }
            case String text ->
                masked = string(
                        out,
                        text,
                        CredentialNames.marks(name, text, carried)
                                ? CredentialsInText.mask(text)
                                : CredentialsInText.masked(text, isUrl(name)));
            case Long number
            when CredentialNames.marks(name, number.toString(), carried) ->
                masked = string(out, number.toString(), CredentialsInText.mask(number.toString()));
            default -> out.append(node.equals(Json.NULL) ? "null" : node);
        }
        return masked;
    }

    private static boolean isUrl(String name) {
        return name.length() <= CredentialNames.MAX_NAME_CHARS
                && URL_NAME.matcher(name).find();
    }

    /** Headers and variables often come as {@code {"name": "API_KEY", "value": "..."}}. */
    private static String nameOfValue(Map<?, ?> pair, String outer) {
        return pair.get("name") instanceof String name && CredentialNames.couldMark(name) ? name : outer;
    }

    private static boolean string(StringBuilder out, String given, String shown) {
        JsonStringEncoder.getInstance().quoteAsString(shown, out.append('"'));
        out.append('"');
        return !shown.equals(given);
    }
}
