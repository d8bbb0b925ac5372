package dev.holdgate.springai;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.chat.Answer;
import dev.holdgate.chat.ToolSchema;
import dev.holdgate.chat.WithheldCall;
import dev.holdgate.spi.Gate;
import dev.holdgate.spi.ToolCall;
import dev.holdgate.springai.Intents.Carried;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.execution.ToolExecutionException;
import org.springframework.ai.tool.metadata.ToolMetadata;
import tools.jackson.databind.json.JsonMapper;

/** A tool behind the gate. */
record GovernedTool(ToolCallback tool, Egress egress, Intents intents) implements ToolCallback, Governed.Decorator {
    @Override
    public String call(String arguments) {
        return call(arguments, intents.now(null), tool::call);
    }

    /** The tool gets the context without the intent, since an MCP tool sends all of it to its server. */
    @Override
    public String call(String arguments, @Nullable ToolContext context) {
        Map<String, Object> rest = new HashMap<>(context == null ? Map.of() : context.getContext());
        Object given = rest.remove(Governed.INTENT);
        ToolContext own = given == null ? context : new ToolContext(rest);
        return call(arguments, intents.now(given), approved -> tool.call(approved, own));
    }

    /** What a tool that returns directly gives or throws becomes the answer, so it is screened as one. */
    private String call(String arguments, Carried carried, Function<String, String> run) {
        if (!getToolMetadata().returnDirect()) {
            return invoke(arguments, carried, run);
        }
        try {
            return Answer.whole(egress, carried.intent(), requireNonNullElse(invoke(arguments, carried, run), ""));
        } catch (ToolExecutionException failure) {
            String message = requireNonNullElse(failure.getMessage(), "");
            String shown = Answer.whole(egress, carried.intent(), message);
            throw shown.equals(message)
                    ? failure
                    : new ToolExecutionException(getToolDefinition(), new IllegalStateException(shown));
        }
    }

    private String invoke(String given, Carried carried, Function<String, String> run) {
        // Ollama's client writes this for a call that has no arguments.
        String arguments = given.equals("null") ? "{}" : given;
        ToolDefinition definition = getToolDefinition();
        Intent intent = carried.intent();
        Optional<String> refused = WithheldCall.told(arguments)
                .or(() -> ToolSchema.of(definition.inputSchema())
                        .refuse(egress, intent, definition.name(), arguments)
                        .map(ToolCall::forModel));
        if (refused.isPresent()) {
            return error(refused.get());
        }
        try {
            return ToolCall.invoke(
                    Gate.of(egress),
                    definition.name(),
                    arguments,
                    intent,
                    approved -> carried.around(() -> run.apply(approved)),
                    ToolCall::screenPlain,
                    GovernedTool::error);
        } catch (ToolCall.RedactedException failure) {
            throw new ToolExecutionException(definition, failure);
        }
    }

    /** Returns words for the model as a tool's result. Gemini's client takes only JSON. */
    static String error(String words) {
        return JsonMapper.shared().writeValueAsString(Map.of("error", words));
    }

    @Override
    public ToolDefinition getToolDefinition() {
        return tool.getToolDefinition();
    }

    @Override
    public ToolMetadata getToolMetadata() {
        return tool.getToolMetadata();
    }
}
