package dev.holdgate.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Sampling;
import dev.holdgate.Token;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;

/** Reads a model server's log probabilities, in chat's form or in the older one of completions. What makes no sense is dropped. */
final class ModelTokens {
    private static final int MAX_TOKEN_BYTES = 1024;

    private ModelTokens() {}

    static List<Token> of(JsonNode logprobs) {
        List<Token> tokens = new ArrayList<>();
        for (JsonNode entry : logprobs.path("content")) {
            List<Token> alternatives = new ArrayList<>();
            entry.path("top_logprobs")
                    .forEach(each -> alternatives.add(token(bytesOf(each), each.path("logprob"), List.of())));
            tokens.add(token(bytesOf(entry), entry.path("logprob"), alternatives));
        }
        JsonNode names = tokens.isEmpty() ? logprobs.path("tokens") : Json.MAPPER.missingNode();
        for (int i = 0; i < names.size(); i++) {
            List<Token> alternatives = new ArrayList<>();
            logprobs.path("top_logprobs")
                    .path(i)
                    .forEachEntry((name, value) -> alternatives.add(token(name.getBytes(UTF_8), value, List.of())));
            tokens.add(token(
                    names.path(i).asText().getBytes(UTF_8),
                    logprobs.path("token_logprobs").path(i),
                    alternatives));
        }
        return tokens;
    }

    private static byte[] bytesOf(JsonNode entry) {
        JsonNode given = entry.path("bytes");
        if (!given.isArray() || given.isEmpty()) {
            return entry.path("token").asText().getBytes(UTF_8);
        }
        byte[] bytes = new byte[given.size()];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) given.path(i).intValue();
        }
        return bytes;
    }

    /** The alternatives are put in order here, so that their order can carry nothing. */
    private static Token token(byte[] bytes, JsonNode logprob, List<Token> alternatives) {
        List<Token> likeliest = alternatives.stream()
                .filter(each -> each.logprob().isPresent() && each.bytes().length <= MAX_TOKEN_BYTES)
                .sorted(Comparator.comparingDouble(each -> -each.logprob().orElseThrow()))
                .limit(Sampling.MAX_LOGPROBS)
                .toList();
        OptionalDouble value =
                logprob.isNumber() ? OptionalDouble.of(Math.min(0, logprob.doubleValue())) : OptionalDouble.empty();
        return new Token(0, bytes, 0, value, likeliest);
    }
}
