package dev.holdgate.chat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.harrel.jsonschema.Validator;
import dev.harrel.jsonschema.ValidatorFactory;
import dev.harrel.jsonschema.providers.JacksonNode;
import dev.holdgate.Code;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.json.Json;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.Gate;
import dev.holdgate.spi.ToolCall;
import dev.holdgate.spi.ped.Declaration;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The JSON Schema of a tool's arguments. Frameworks convert what does not fit, so that {@code "admin"} or {@code 1} reaches
 * a tool as the constant {@code ADMIN}, which is not what a policy read. Such arguments are therefore refused.
 *
 * <p>A schema that names no dialect is of the draft 2020-12. Nothing is ever fetched: a {@code $ref} to another document
 * fits no value. Any thread may call.
 */
public final class ToolSchema {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final ValidatorFactory VALIDATORS = new ValidatorFactory()
            .withJsonNodeFactory(new JacksonNode.Factory(JSON))
            .withDisabledSchemaValidation(true);
    private static final int MAX_PATH_CHARS = 200;
    private static final Pattern LISTED = Pattern.compile("\\[+(.*?)]+$");
    private static final Pattern PLAIN_LAST_KEY = Pattern.compile("/([A-Za-z_]{1,32})$");

    private final String schema;

    private ToolSchema(String schema) {
        this.schema = schema.isBlank() ? "{}" : schema;
    }

    /** Takes a schema's text, which is blank if the tool has none. One that cannot be read refuses every call. */
    public static ToolSchema of(String schema) {
        return new ToolSchema(schema);
    }

    /**
     * Checks a call before the policy is asked about it. If its arguments do not fit, a denied {@code TOOL_INVOKE} act is
     * logged, and the tool must not run. Models send {@code null} for what they mean to leave out, so a member with that
     * value may stand for an absent one.
     *
     * @return the denial, for {@link ToolCall#forModel}, or nothing if the arguments fit
     */
    Optional<Denied> refuse(Egress egress, Intent intent, String tool, String arguments) {
        try {
            check(ToolCall.read(arguments));
            return Optional.empty();
        } catch (Refusal why) {
            Call outline =
                    Call.of(ConsequenceClass.TOOL_INVOKE, Declaration.CALLER).with(Call.TOOL, tool);
            return Optional.of(
                    (Denied) Gate.of(egress).refuse(outline, why, intent).outcome());
        }
    }

    private void check(Json arguments) throws Refusal {
        List<dev.harrel.jsonschema.Error> faults;
        try {
            Validator validator = VALIDATORS.createValidator();
            URI root = validator.registerSchema(schema);
            JsonNode tree = JSON.readTree(arguments.text());
            faults = validator.validate(root, tree).getErrors();
            if (faults.isEmpty() || validator.validate(root, withoutNulls(tree)).isValid()) {
                return;
            }
        } catch (IOException | RuntimeException | StackOverflowError _) {
            // The validator recurses for ever if references form a loop, and its messages may quote the arguments.
            throw refusal("the tool's schema cannot be used", "", "Give the tool a valid JSON Schema.");
        }
        // The path through the schema quotes nothing of the arguments, as their own path and the message may.
        dev.harrel.jsonschema.Error fault = faults.getFirst();
        String path = fault.getEvaluationPath();
        String missing = "required".equals(fault.getKeyword())
                ? find(LISTED, fault.getError())
                        .map(keys -> ", since they lack " + keys)
                        .orElse("")
                : "";
        String extra = fault.getKeyword() == null && path.endsWith("/additionalProperties")
                ? find(PLAIN_LAST_KEY, fault.getInstanceLocation())
                        .map(key -> ", which has no key " + key)
                        .orElse("")
                : "";
        throw refusal(
                "the arguments do not fit the tool's schema at " + shortened(path) + shortened(missing),
                extra,
                "Send the types and values exactly as the schema gives them.");
    }

    private static Optional<String> find(Pattern pattern, String text) {
        return pattern.matcher(text).results().findFirst().map(match -> match.group(1));
    }

    private static String shortened(String text) {
        return text.substring(0, Math.min(text.length(), MAX_PATH_CHARS));
    }

    private static JsonNode withoutNulls(JsonNode node) {
        if (node.isObject()) {
            node.properties().removeIf(member -> member.getValue().isNull());
        }
        node.forEach(ToolSchema::withoutNulls);
        return node;
    }

    /** @param quoted is from the arguments, so it is for the model and not for the log */
    private static Refusal refusal(String reason, String quoted, String remedy) {
        return new Refusal(new Denied(Code.MALFORMED_ACT, "act:tool-schema", reason, remedy)
                .withMessage("T" + reason.substring(1) + quoted + ". " + remedy));
    }
}
