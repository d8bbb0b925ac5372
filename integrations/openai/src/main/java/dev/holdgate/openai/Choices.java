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
    CHAT("chatcmpl-", "chat.completion", "chat.completion.chunk") {
        @Override
        void putWhole(ObjectNode choice, String text) {
            choice.putObject("message")
                    .put("role", "assistant")
                    .put("content", text)
                    .putNull("refusal");
        }

        @Override
        void putPiece(ObjectNode choice, String text, boolean first) {
            ObjectNode delta = choice.putObject("delta");
            if (first) {
                delta.put("role", "assistant");
            }
            if (first || !text.isEmpty()) {
                delta.put("content", text);
            }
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

    COMPLETION("cmpl-", "text_completion", "text_completion") {
        @Override
        void putWhole(ObjectNode choice, String text) {
            choice.put("text", text);
        }

        @Override
        void putPiece(ObjectNode choice, String text, boolean first) {
            choice.put("text", text);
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

    final String idPrefix;
    final String wholeObject;
    final String pieceObject;

    Choices(String idPrefix, String wholeObject, String pieceObject) {
        this.idPrefix = idPrefix;
        this.wholeObject = wholeObject;
        this.pieceObject = pieceObject;
    }

    abstract void putWhole(ObjectNode choice, String text);

    abstract void putPiece(ObjectNode choice, String text, boolean first);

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
