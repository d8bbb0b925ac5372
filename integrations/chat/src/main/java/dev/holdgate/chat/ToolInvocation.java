package dev.holdgate.chat;

import dev.holdgate.Code;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.spi.Gate;
import dev.holdgate.spi.ToolCall;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A model's call of a tool, as a {@code TOOL_INVOKE} act. */
public record ToolInvocation(Egress egress, Intent intent, String name, ToolSchema schema) {
    private static final Denied WITHHELD = new Denied(
            Code.SCOPE_MISMATCH,
            "sink:content",
            "the answer that called the tool had its arguments withheld, since they need a redaction",
            "Leave tool_arguments out of the 'in' of the rule's 'content', if tools may get such text.");

    /**
     * Runs the tool with the approved arguments, unless they were {@linkplain WithheldCall withheld}, do not fit its schema or
     * are denied.
     *
     * @param instead turns the words for a model into a result. With null, a {@link NotReleasedException} is thrown.
     */
    public <T> T run(
            @Nullable String given,
            Function<String, T> tool,
            ToolCall.Screener<T> screener,
            @Nullable Function<String, T> instead) {
        // The clients for Ollama and Gemini write "null" for a call that has no arguments.
        String arguments = given == null || given.equals("null") ? "{}" : given;
        Optional<String> told = WithheldCall.told(arguments);
        Optional<Denied> refused =
                told.isPresent() ? Optional.of(WITHHELD) : schema.refuse(egress, intent, name, arguments);
        if (refused.isEmpty()) {
            return ToolCall.invoke(Gate.of(egress), name, arguments, intent, tool, screener, instead);
        }
        if (instead == null) {
            throw new NotReleasedException(refused.get(), null);
        }
        return instead.apply(told.orElseGet(() -> ToolCall.forModel(refused.get())));
    }
}
