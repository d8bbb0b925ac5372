package dev.holdgate.springai;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.Egress;
import dev.holdgate.chat.Answer;
import dev.holdgate.chat.ToolInvocation;
import dev.holdgate.chat.ToolSchema;
import dev.holdgate.spi.ToolCall;
import dev.holdgate.springai.Intents.Carried;
import java.util.HashMap;
import java.util.Map;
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

    /** What a tool that returns directly gives or throws becomes the answer, so it is screened as one. No model reads its denial. */
    private String call(String arguments, Carried carried, Function<String, String> run) {
        if (!getToolMetadata().returnDirect()) {
            return invoke(arguments, carried, run, GovernedTool::error);
        }
        try {
            return Answer.whole(
                    egress, carried.intent(), requireNonNullElse(invoke(arguments, carried, run, null), ""));
        } catch (ToolExecutionException failure) {
            String message = requireNonNullElse(failure.getMessage(), "");
            String shown = Answer.whole(egress, carried.intent(), message);
            Throwable cause = shown.equals(message)
                    ? requireNonNullElse(failure.getCause(), failure)
                    : new IllegalStateException(shown);
            throw new ToolExecutionException(getToolDefinition(), cause) {
                // This very string becomes the answer, and leads to its receipt.
                @Override
                public String getMessage() {
                    return shown;
                }
            };
        }
    }

    private String invoke(
            String arguments,
            Carried carried,
            Function<String, String> run,
            @Nullable Function<String, String> instead) {
        ToolDefinition definition = getToolDefinition();
        try {
            return new ToolInvocation(
                            egress, carried.intent(), definition.name(), ToolSchema.of(definition.inputSchema()))
                    .run(
                            arguments,
                            approved -> carried.around(() -> run.apply(approved)),
                            ToolCall::screenPlain,
                            instead);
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
