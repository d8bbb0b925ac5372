package dev.holdgate.testkit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** OpenAI's Responses API. Each block is one output item. */
final class OpenAiResponsesDialect extends Dialect {
    private final List<Object> events = new ArrayList<>();

    OpenAiResponsesDialect(Script script, int turn) {
        super(script, turn);
    }

    @Override
    ObjectNode whole() {
        List<ObjectNode> output = new ArrayList<>();
        for (Script.Block block : script.blocks) {
            ObjectNode item = item(block, output.size());
            if (item != null) {
                output.add(item);
            }
        }
        String incomplete = switch (script.reason()) {
            case LENGTH -> "max_output_tokens";
            case CONTENT_FILTER -> "content_filter";
            case STOP, TOOL_CALLS -> null;
        };
        ObjectNode response = response(incomplete == null ? "completed" : "incomplete", output);
        if (incomplete != null) {
            response.set("incomplete_details", object("reason", incomplete));
        }
        ObjectNode usage = object("input_tokens", script.inputTokens, "output_tokens", script.outputTokens)
                .put("total_tokens", script.inputTokens + script.outputTokens);
        usage.set("input_tokens_details", object("cached_tokens", 0));
        usage.set("output_tokens_details", object("reasoning_tokens", 0));
        return response.set("usage", usage);
    }

    @Override
    List<Object> events() {
        event("created", object("response", response("in_progress", List.of())));
        int index = 0;
        for (Script.Block block : script.blocks) {
            ObjectNode item = item(block, index);
            if (item == null) {
                events.add(block);
            } else {
                stream(block, item, index++);
            }
        }
        ObjectNode whole = whole();
        event(whole.get("status").asText(), object("response", whole));
        return events;
    }

    private void stream(Script.Block block, ObjectNode item, int index) {
        ObjectNode begun = item.deepCopy().put("status", "in_progress");
        begun.remove("encrypted_content");
        switch (block) {
            case Script.Text _ -> begun.putArray("content");
            case Script.Call _ -> begun.put("arguments", "");
            default -> begun.putArray("summary");
        }
        event("output_item.added", object("output_index", index, "item", begun));
        ObjectNode at = object("item_id", item.get("id"), "output_index", index);
        switch (block) {
            case Script.Text text -> {
                at.put("content_index", 0);
                event("content_part.added", at.deepCopy().set("part", outputText("")));
                deltas("output_text", "text", at.deepCopy().set("logprobs", JSON.createArrayNode()), text.pieces());
                event("content_part.done", at.set("part", outputText(joined(text.pieces()))));
            }
            case Script.Thinking thinking -> {
                at.put("summary_index", 0);
                event("reasoning_summary_part.added", at.deepCopy().set("part", summary("")));
                deltas("reasoning_summary_text", "text", at, thinking.pieces());
                event("reasoning_summary_part.done", at.set("part", summary(joined(thinking.pieces()))));
            }
            case Script.Call call ->
                deltas(
                        "function_call_arguments",
                        "arguments",
                        at,
                        call.pieces().isEmpty() ? List.of("{}") : call.pieces());
            default -> {}
        }
        event("output_item.done", object("output_index", index, "item", item));
    }

    private void deltas(String kind, String field, ObjectNode at, List<String> pieces) {
        pieces.forEach(piece -> event(kind + ".delta", at.deepCopy().put("delta", piece)));
        event(kind + ".done", at.deepCopy().put(field, joined(pieces)));
    }

    private void event(String type, ObjectNode members) {
        events.add(object("type", "response." + type, "sequence_number", events.size())
                .setAll(members));
    }

    private @Nullable ObjectNode item(Script.Block block, int index) {
        return switch (block) {
            case Script.Text text ->
                object("type", "message", "content", List.of(outputText(joined(text.pieces()))))
                        .put("id", "msg_" + index)
                        .put("role", "assistant")
                        .put("status", "completed");
            case Script.Thinking thinking ->
                reasoning(index, List.of(summary(joined(thinking.pieces()))), thinking.signature());
            case Script.RedactedThinking redacted -> reasoning(index, List.of(), redacted.data());
            case Script.Call call ->
                object("type", "function_call", "id", "fc_" + index, "call_id", id(call), "name", call.name())
                        .put("arguments", argumentsText(call))
                        .put("status", "completed");
            default -> null;
        };
    }

    private static ObjectNode reasoning(int index, List<ObjectNode> summary, @Nullable String encrypted) {
        return object("type", "reasoning", "id", "rs_" + index, "summary", summary, "encrypted_content", encrypted);
    }

    private static ObjectNode outputText(String text) {
        return object("type", "output_text", "text", text, "annotations", List.of());
    }

    private static ObjectNode summary(String text) {
        return object("type", "summary_text", "text", text);
    }

    private static ObjectNode response(String status, List<ObjectNode> output) {
        return object("id", "resp_1", "object", "response", "status", status, "output", output, "tools", List.of())
                .put("created_at", 1)
                .put("model", MODEL)
                .put("parallel_tool_calls", true)
                .put("tool_choice", "auto");
    }
}
