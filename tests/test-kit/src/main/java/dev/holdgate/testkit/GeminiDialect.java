package dev.holdgate.testkit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;

/** Gemini's generateContent. In a stream each piece is one part, and a call always comes whole. */
final class GeminiDialect extends Dialect {
    GeminiDialect(Script script, int turn) {
        super(script, turn);
    }

    @Override
    ObjectNode whole() {
        List<ObjectNode> candidates = new ArrayList<>();
        for (Script candidate : script.candidates) {
            candidates.add(candidate(candidates.size(), parts(candidate, false), true));
        }
        return response(candidates, true);
    }

    @Override
    List<Object> events() {
        List<List<Object>> left =
                script.candidates.stream().map(each -> parts(each, true)).toList();
        List<Object> events = new ArrayList<>();
        while (left.stream().anyMatch(parts -> !parts.isEmpty())) {
            List<ObjectNode> candidates = new ArrayList<>();
            for (int index = 0; index < left.size(); index++) {
                List<Object> parts = left.get(index);
                while (!parts.isEmpty() && parts.getFirst() instanceof Script.Block) {
                    events.add(parts.removeFirst());
                }
                List<Object> taken = new ArrayList<>();
                while (taken.size() < script.partsPerChunk
                        && !parts.isEmpty()
                        && parts.getFirst() instanceof ObjectNode) {
                    taken.add(parts.removeFirst());
                }
                if (!taken.isEmpty()) {
                    candidates.add(candidate(index, taken, parts.isEmpty()));
                }
            }
            events.add(response(candidates, left.stream().allMatch(List::isEmpty)));
        }
        return events;
    }

    /** Returns the parts, with a stream's pauses among them. The last is always a part. */
    private static List<Object> parts(Script candidate, boolean streamed) {
        List<Object> parts = new ArrayList<>();
        String signature = null;
        for (Script.Block block : candidate.blocks) {
            switch (block) {
                case Script.Text text ->
                    (streamed ? text.pieces() : List.of(joined(text.pieces())))
                            .forEach(piece -> parts.add(object("text", piece)));
                case Script.Thinking thinking -> {
                    (streamed ? thinking.pieces() : List.of(joined(thinking.pieces())))
                            .forEach(piece -> parts.add(object("text", piece, "thought", true)));
                    signature = thinking.signature();
                }
                case Script.Call call -> {
                    ObjectNode function =
                            object("name", call.name(), "args", call.pieces().isEmpty() ? null : arguments(call));
                    String own = call.signature() == null ? signature : call.signature();
                    parts.add(object("functionCall", function, "thoughtSignature", own));
                    signature = null;
                }
                case Script.RedactedThinking _ -> {}
                default -> {
                    if (streamed) {
                        parts.add(block);
                    }
                }
            }
        }
        if (parts.isEmpty() || parts.getLast() instanceof Script.Block || (streamed && signature != null)) {
            parts.add(object("text", ""));
        }
        if (signature != null) {
            ((ObjectNode) parts.getLast()).put("thoughtSignature", signature);
        }
        return parts;
    }

    private ObjectNode candidate(int index, List<Object> parts, boolean last) {
        String reason = switch (script.candidates.get(index).reason()) {
            case STOP, TOOL_CALLS -> "STOP";
            case LENGTH -> "MAX_TOKENS";
            case CONTENT_FILTER -> "SAFETY";
        };
        ObjectNode content = object("role", "model", "parts", parts);
        return object("content", content, "finishReason", last ? reason : null, "index", index);
    }

    private ObjectNode response(List<ObjectNode> candidates, boolean last) {
        ObjectNode usage = object("promptTokenCount", script.inputTokens)
                .put("totalTokenCount", script.inputTokens + (last ? script.outputTokens : 0));
        if (last) {
            usage.put("candidatesTokenCount", script.outputTokens);
        }
        return object("candidates", candidates, "usageMetadata", usage, "modelVersion", MODEL, "responseId", "gen-1");
    }

    @Override
    String keepAlive() {
        return frame(response(List.of(candidate(0, List.of(object("text", "")), false)), false));
    }
}
