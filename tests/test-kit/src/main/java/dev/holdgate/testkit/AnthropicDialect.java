package dev.holdgate.testkit;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Anthropic's Messages API. Each block is one content block. */
final class AnthropicDialect extends Dialect {
    private static final String DEFAULT_SIGNATURE = "c2lnbmVk";

    AnthropicDialect(Script script, int turn) {
        super(script, turn);
    }

    @Override
    ObjectNode whole() {
        List<ObjectNode> content = script.blocks.stream()
                .map(this::content)
                .filter(Objects::nonNull)
                .toList();
        return message(content, script.outputTokens).put("stop_reason", reason());
    }

    @Override
    List<Object> events() {
        List<Object> events = new ArrayList<>();
        events.add(object("type", "message_start", "message", message(List.of(), 1)));
        events.add(object("type", "ping"));
        int index = 0;
        for (Script.Block block : script.blocks) {
            ObjectNode start = content(block);
            if (start == null) {
                events.add(block);
                continue;
            }
            List<ObjectNode> deltas = new ArrayList<>();
            switch (block) {
                case Script.Text text -> {
                    text.pieces().forEach(piece -> deltas.add(object("type", "text_delta", "text", piece)));
                    start.put("text", "");
                }
                case Script.Thinking thinking -> {
                    thinking.pieces().forEach(piece -> deltas.add(object("type", "thinking_delta", "thinking", piece)));
                    deltas.add(object("type", "signature_delta", "signature", start.get("signature")));
                    start.put("thinking", "").put("signature", "");
                }
                case Script.Call call -> {
                    deltas.add(object("type", "input_json_delta", "partial_json", ""));
                    call.pieces()
                            .forEach(piece -> deltas.add(object("type", "input_json_delta", "partial_json", piece)));
                    start.putObject("input");
                }
                default -> {}
            }
            events.add(object("type", "content_block_start", "index", index, "content_block", start));
            for (ObjectNode delta : deltas) {
                events.add(object("type", "content_block_delta", "index", index, "delta", delta));
            }
            events.add(object("type", "content_block_stop", "index", index++));
        }
        ObjectNode stop = object("stop_reason", reason()).putNull("stop_sequence");
        events.add(
                object("type", "message_delta", "delta", stop, "usage", object("output_tokens", script.outputTokens)));
        events.add(object("type", "message_stop"));
        return events;
    }

    @Override
    String keepAlive() {
        return frame(object("type", "ping"));
    }

    private @Nullable ObjectNode content(Script.Block block) {
        return switch (block) {
            case Script.Text text -> object("type", "text", "text", joined(text.pieces()));
            case Script.Thinking thinking ->
                object("type", "thinking", "thinking", joined(thinking.pieces()))
                        .put("signature", requireNonNullElse(thinking.signature(), DEFAULT_SIGNATURE));
            case Script.RedactedThinking redacted -> object("type", "redacted_thinking", "data", redacted.data());
            case Script.Call call ->
                object("type", "tool_use", "id", id(call), "name", call.name(), "input", arguments(call));
            default -> null;
        };
    }

    private ObjectNode message(List<ObjectNode> content, int outputTokens) {
        ObjectNode usage = object("input_tokens", script.inputTokens, "output_tokens", outputTokens);
        return object("id", "msg_1", "type", "message", "role", "assistant", "content", content, "usage", usage)
                .put("model", MODEL)
                .putNull("stop_reason")
                .putNull("stop_sequence");
    }

    private String reason() {
        return switch (script.reason()) {
            case STOP -> "end_turn";
            case TOOL_CALLS -> "tool_use";
            case LENGTH -> "max_tokens";
            case CONTENT_FILTER -> "refusal";
        };
    }
}
