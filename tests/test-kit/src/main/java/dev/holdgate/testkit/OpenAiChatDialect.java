package dev.holdgate.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** OpenAI's chat completions, with the {@code reasoning_content} of compatible servers. */
final class OpenAiChatDialect extends Dialect {
    OpenAiChatDialect(Script script, int turn) {
        super(script, turn);
    }

    @Override
    ObjectNode whole() {
        List<ObjectNode> choices = new ArrayList<>();
        for (Script candidate : script.candidates) {
            List<String> text = new ArrayList<>();
            List<String> thinking = new ArrayList<>();
            List<ObjectNode> calls = new ArrayList<>();
            for (Script.Block block : candidate.blocks) {
                switch (block) {
                    case Script.Text said -> text.addAll(said.pieces());
                    case Script.Thinking thought -> thinking.addAll(thought.pieces());
                    case Script.Call call -> calls.add(call(call, argumentsText(call)));
                    default -> {}
                }
            }
            ObjectNode message = object("role", "assistant", "tool_calls", calls.isEmpty() ? null : calls)
                    .put("content", text.isEmpty() ? null : joined(text))
                    .putNull("refusal");
            if (!thinking.isEmpty()) {
                message.put("reasoning_content", joined(thinking));
            }
            choices.add(choice(choices.size(), "message", message, text).put("finish_reason", reason(candidate)));
        }
        return completion("chat.completion", choices).set("usage", usage());
    }

    @Override
    List<Object> events() {
        List<List<Object>> rows = IntStream.range(0, script.candidates.size())
                .mapToObj(this::chunks)
                .toList();
        List<Object> events = new ArrayList<>();
        for (int i = 0; i < rows.stream().mapToInt(List::size).max().orElseThrow(); i++) {
            for (List<Object> row : rows) {
                if (i < row.size()) {
                    events.add(row.get(i));
                }
            }
        }
        events.add(completion("chat.completion.chunk", List.of()).set("usage", usage()));
        events.add("[DONE]");
        return events;
    }

    private List<Object> chunks(int index) {
        Script candidate = script.candidates.get(index);
        List<Object> chunks = new ArrayList<>();
        chunks.add(chunk(index, object("role", "assistant", "content", ""), null));
        for (Script.Block block : candidate.blocks) {
            switch (block) {
                case Script.Text text ->
                    text.pieces().forEach(piece -> chunks.add(chunk(index, object("content", piece), piece)));
                case Script.Thinking thinking ->
                    thinking.pieces()
                            .forEach(piece -> chunks.add(chunk(index, object("reasoning_content", piece), null)));
                case Script.Call call -> {
                    ObjectNode first = call(call, "").put("index", call.index());
                    chunks.add(chunk(index, object("tool_calls", List.of(first)), null));
                    for (String piece : call.pieces().isEmpty() ? List.of("{}") : call.pieces()) {
                        ObjectNode more = object("index", call.index(), "function", object("arguments", piece));
                        chunks.add(chunk(index, object("tool_calls", List.of(more)), null));
                    }
                }
                case Script.RedactedThinking _ -> {}
                default -> chunks.add(block);
            }
        }
        ObjectNode last = choice(index, "delta", object(), List.of()).put("finish_reason", reason(candidate));
        chunks.add(completion("chat.completion.chunk", List.of(last)));
        return chunks;
    }

    private ObjectNode chunk(int index, ObjectNode delta, @Nullable String token) {
        ObjectNode choice = choice(index, "delta", delta, token == null ? List.of() : List.of(token));
        return completion("chat.completion.chunk", List.of(choice.putNull("finish_reason")));
    }

    private ObjectNode choice(int index, String kind, ObjectNode content, List<String> tokens) {
        ObjectNode choice = object("index", index, kind, content).putNull("logprobs");
        if (script.logprobs && !tokens.isEmpty()) {
            List<ObjectNode> scored = new ArrayList<>();
            for (String token : tokens) {
                List<ObjectNode> top = List.of(token(token, -0.123456789), token("alt", -1.5), token("other", -2.5));
                scored.add(token(token, -0.123456789).set("top_logprobs", JSON.valueToTree(top)));
            }
            choice.set("logprobs", object("content", scored).putNull("refusal"));
        }
        return choice;
    }

    private static ObjectNode token(String text, double logprob) {
        byte[] bytes = text.getBytes(UTF_8);
        int[] unsigned =
                IntStream.range(0, bytes.length).map(i -> bytes[i] & 0xff).toArray();
        return object("token", text, "logprob", logprob, "bytes", unsigned);
    }

    private ObjectNode call(Script.Call call, String arguments) {
        ObjectNode function = object("name", call.name(), "arguments", arguments);
        ObjectNode written = object("id", id(call), "type", "function", "function", function);
        return call.signature() == null
                ? written
                : written.set("extra_content", object("google", object("thought_signature", call.signature())));
    }

    private static String reason(Script candidate) {
        return candidate.reason().name().toLowerCase(Locale.ROOT);
    }

    private ObjectNode usage() {
        return object("prompt_tokens", script.inputTokens, "completion_tokens", script.outputTokens)
                .put("total_tokens", script.inputTokens + script.outputTokens);
    }

    private static ObjectNode completion(String kind, List<ObjectNode> choices) {
        return object("id", "chat-1", "object", kind, "created", 1, "model", MODEL, "choices", choices);
    }
}
