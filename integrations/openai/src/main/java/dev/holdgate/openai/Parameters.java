package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Retry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One JSON object of a request. Null stands for absent. It notes which members were asked for, so that {@link #refuseRest}
 * leaves none silently ignored. No error quotes a value.
 */
final class Parameters {
    private static final Pattern NAME = Pattern.compile("\\w{1,64}");

    private final JsonNode object;
    private final String prefix;
    private final Set<String> read = new HashSet<>();

    private Parameters(JsonNode object, String prefix) {
        this.object = object;
        this.prefix = prefix;
    }

    static Parameters ofBody(byte[] body) throws ApiException {
        JsonNode json = Json.parse(body);
        if (!json.isObject()) {
            throw new ApiException(400, "invalid_json", "The body must be a JSON object, with a 'model'.");
        }
        return new Parameters(json, "");
    }

    /** Returns a member, which is a missing node if it is absent. */
    JsonNode get(String name) {
        read.add(name);
        return object.hasNonNull(name) ? object.get(name) : Json.MAPPER.missingNode();
    }

    boolean has(String name) {
        return !get(name).isMissingNode();
    }

    /** Returns whether it has a member that is anything but an empty list. */
    boolean hasItems(String name) {
        return has(name) && !(get(name).isArray() && get(name).isEmpty());
    }

    /** Returns a member that is an object, or an empty one if it is absent. */
    Parameters object(String name) throws ApiException {
        return nested(name, has(name) ? get(name) : Json.object());
    }

    List<Parameters> objects(String name) throws ApiException {
        if (!get(name).isArray() || get(name).isEmpty()) {
            throw invalid(name, "must be a list of one or more objects");
        }
        List<Parameters> objects = new ArrayList<>();
        for (JsonNode item : get(name)) {
            objects.add(nested(name + "[" + objects.size() + "]", item));
        }
        return objects;
    }

    private Parameters nested(String name, JsonNode value) throws ApiException {
        if (!value.isObject()) {
            throw invalid(name, "must be an object");
        }
        return new Parameters(value, prefix + name + ".");
    }

    String string(String name) throws ApiException {
        return text(name, get(name), "must be given as a string");
    }

    /** Returns a member that is a string or a list of them. */
    List<String> strings(String name) throws ApiException {
        List<String> strings = new ArrayList<>();
        for (JsonNode item : get(name).isArray() ? get(name) : List.of(get(name))) {
            strings.add(text(name, item, "must be given as a string or a list of strings"));
        }
        return strings;
    }

    private String text(String name, JsonNode value, String rule) throws ApiException {
        if (!value.isTextual()) {
            throw invalid(name, rule);
        }
        if (!UTF_8.newEncoder().canEncode(value.textValue())) {
            throw invalid(name, "has half of a surrogate pair");
        }
        return value.textValue();
    }

    String oneOf(String name, String... words) throws ApiException {
        if (!List.of(words).contains(get(name).asText())) {
            throw invalid(name, "must be one of " + String.join(", ", words));
        }
        return get(name).textValue();
    }

    boolean flag(String name) throws ApiException {
        if (has(name) && !get(name).isBoolean()) {
            throw invalid(name, "must be true or false");
        }
        return get(name).booleanValue();
    }

    OptionalLong whole(String name, long min, long max) throws ApiException {
        JsonNode value = get(name);
        if (value.isMissingNode()) {
            return OptionalLong.empty();
        }
        if (!value.canConvertToExactIntegral()
                || !value.canConvertToLong()
                || value.longValue() < min
                || value.longValue() > max) {
            throw invalid(name, "must be a whole number from " + min + " to " + max);
        }
        return OptionalLong.of(value.longValue());
    }

    OptionalInt count(String name, int min, int max) throws ApiException {
        return whole(name, min, max).stream().mapToInt(Math::toIntExact).findAny();
    }

    OptionalDouble number(String name, int min, int max) throws ApiException {
        JsonNode value = get(name);
        if (value.isMissingNode()) {
            return OptionalDouble.empty();
        }
        if (!value.isNumber() || value.doubleValue() < min || value.doubleValue() > max) {
            throw invalid(name, "must be a number from " + min + " to " + max);
        }
        return OptionalDouble.of(value.doubleValue());
    }

    /** Accepts members that cannot change the answer. */
    void ignore(String... names) {
        read.addAll(List.of(names));
    }

    /** Accepts a member that is not supported only with a value that asks for nothing, such as 1 for {@code n}. */
    void only(String name, Object... neutral) throws ApiException {
        if (has(name)) {
            List<JsonNode> values =
                    Stream.of(neutral).<JsonNode>map(Json.MAPPER::valueToTree).toList();
            if (values.stream().noneMatch(value -> same(value, get(name)))) {
                throw unsupported(name, ", other than as " + values.getFirst());
            }
        }
    }

    /** Takes 0 and 0.0 as the same. */
    private static boolean same(JsonNode a, JsonNode b) {
        return (a.isNumber() && b.isNumber()) ? a.doubleValue() == b.doubleValue() : a.equals(b);
    }

    void refuseRest() throws ApiException {
        for (Map.Entry<String, JsonNode> member : object.properties()) {
            if (!read.contains(member.getKey()) && !member.getValue().isNull()) {
                throw unsupported(NAME.matcher(member.getKey()).matches() ? member.getKey() : "(an unknown key)", "");
            }
        }
    }

    ApiException invalid(String name, String rule) {
        return ApiException.invalid(prefix + name, rule);
    }

    private ApiException unsupported(String name, String exception) {
        String message = "'" + prefix + name + "' is not supported" + exception + ".";
        return new ApiException(400, "unsupported_parameter", message, prefix + name, Retry.NEVER);
    }
}
