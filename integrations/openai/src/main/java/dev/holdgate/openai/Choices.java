package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdgate.Token;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** How a route writes its one choice: chat and completions differ in nothing else but these names. */
enum Choices {
    CHAT("/v1/chat/completions", "chat", "content", "chatcmpl-", "chat.completion", "chat.completion.chunk") {
        @Override
        ObjectNode wholeOf(ObjectNode choice) {
            return choice.putObject("message")
                    .put("role", "assistant")
                    .put(textField, "")
                    .putNull("refusal");
        }

        @Override
        ObjectNode pieceOf(ObjectNode choice) {
            return choice.putObject("delta");
        }

        @Override
        ObjectNode logprobs(List<Token> tokens) {
            ObjectNode logprobs = Json.object();
            ArrayNode content = logprobs.putArray("content");
            for (Token token : tokens) {
                ArrayNode top = describe(token, content.addObject()).putArray("top_logprobs");
                token.alternatives().forEach(alternative -> describe(alternative, top.addObject()));
            }
            return logprobs.putNull("refusal");
        }
    },

    COMPLETION("/v1/completions", "completion", "text", "cmpl-", "text_completion", "text_completion") {
        @Override
        ObjectNode wholeOf(ObjectNode choice) {
            return choice.put(textField, "");
        }

        @Override
        ObjectNode pieceOf(ObjectNode choice) {
            return choice.put(textField, "");
        }

        @Override
        ObjectNode logprobs(List<Token> tokens) {
            ObjectNode logprobs = Json.object();
            ArrayNode names = logprobs.putArray("tokens");
            ArrayNode values = logprobs.putArray("token_logprobs");
            ArrayNode tops = logprobs.putArray("top_logprobs");
            ArrayNode offsets = logprobs.putArray("text_offset");
            for (Token token : tokens) {
                names.add(legacyName(token));
                values.add(logprob(token));
                offsets.add(token.offset());
                ObjectNode top = tops.addObject();
                // Of two tokens with one text, the likelier comes first and stays.
                token.alternatives().forEach(each -> top.putIfAbsent(legacyName(each), top.numberNode(logprob(each))));
            }
            return logprobs;
        }
    };

    /** JSON has no minus infinity, and this is what OpenAI sends for it. */
    private static final double IMPOSSIBLE = -9999;

    final String path;
    final String purpose;
    final String textField;
    final String idPrefix;
    final String wholeObject;
    final String pieceObject;

    Choices(String path, String purpose, String textField, String idPrefix, String wholeObject, String pieceObject) {
        this.path = path;
        this.purpose = purpose;
        this.textField = textField;
        this.idPrefix = idPrefix;
        this.wholeObject = wholeObject;
        this.pieceObject = pieceObject;
    }

    /** Returns the object that a whole answer's texts go in. */
    abstract ObjectNode wholeOf(ObjectNode choice);

    /** Returns the object that a piece's text goes in. */
    abstract ObjectNode pieceOf(ObjectNode choice);

    /** Takes only tokens that have a log probability. */
    abstract ObjectNode logprobs(List<Token> tokens);

    private static ObjectNode describe(Token token, ObjectNode into) {
        ArrayNode bytes =
                into.put("token", token.text()).put("logprob", logprob(token)).putArray("bytes");
        for (byte each : token.bytes()) {
            bytes.add(Byte.toUnsignedInt(each));
        }
        return into;
    }

    private static double logprob(Token token) {
        double value = token.logprob().orElseThrow();
        return Double.isFinite(value) ? value : IMPOSSIBLE;
    }

    /** This route has no field for bytes, so a token with part of a character is written as {@code bytes:\xe2\x82}. */
    private static String legacyName(Token token) {
        return Arrays.equals(token.text().getBytes(UTF_8), token.bytes())
                ? token.text()
                : "bytes:" + HexFormat.of().withPrefix("\\x").formatHex(token.bytes());
    }
}
