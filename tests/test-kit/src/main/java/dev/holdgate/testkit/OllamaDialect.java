package dev.holdgate.testkit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;

/** Ollama's chat API. A stream is one JSON object a line, and a call always comes whole. */
final class OllamaDialect extends Dialect {
    OllamaDialect(Script script, int turn) {
        super(script, turn);
    }

    @Override
    ObjectNode whole() {
        List<String> text = new ArrayList<>();
        List<String> thinking = new ArrayList<>();
        List<ObjectNode> calls = new ArrayList<>();
        for (Script.Block block : script.blocks) {
            switch (block) {
                case Script.Text said -> text.addAll(said.pieces());
                case Script.Thinking thought -> thinking.addAll(thought.pieces());
                case Script.Call call -> calls.add(call(call));
                default -> {}
            }
        }
        ObjectNode message = object("content", joined(text), "tool_calls", calls.isEmpty() ? null : calls);
        return done(thinking.isEmpty() ? message : message.put("thinking", joined(thinking)));
    }

    @Override
    List<Object> events() {
        List<Object> events = new ArrayList<>();
        for (Script.Block block : script.blocks) {
            switch (block) {
                case Script.Text text -> text.pieces().forEach(piece -> events.add(line(object("content", piece))));
                case Script.Thinking thinking ->
                    thinking.pieces().forEach(piece -> events.add(line(object("thinking", piece))));
                case Script.Call call -> events.add(line(object("tool_calls", List.of(call(call)))));
                case Script.RedactedThinking _ -> {}
                default -> events.add(block);
            }
        }
        events.add(done(object()));
        return events;
    }

    @Override
    String contentType() {
        return "application/x-ndjson";
    }

    @Override
    String frame(Object event) {
        return event + "\n";
    }

    @Override
    String keepAlive() {
        return frame(line(object()));
    }

    private ObjectNode call(Script.Call call) {
        ObjectNode function = object("index", call.index(), "name", call.name(), "arguments", arguments(call));
        return object("id", id(call), "function", function);
    }

    private ObjectNode done(ObjectNode message) {
        return line(message)
                .put("done", true)
                .put("done_reason", script.reason() == Script.Finish.LENGTH ? "length" : "stop")
                .put("total_duration", 1000)
                .put("prompt_eval_count", script.inputTokens)
                .put("eval_count", script.outputTokens);
    }

    private static ObjectNode line(ObjectNode members) {
        ObjectNode message = object("role", "assistant", "content", "").setAll(members);
        return object("model", MODEL, "created_at", "2025-01-01T00:00:00Z", "message", message, "done", false);
    }
}
