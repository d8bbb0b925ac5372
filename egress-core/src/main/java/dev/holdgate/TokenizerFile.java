package dev.holdgate;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads what a Hugging Face tokenizer's decoder would make of each token. */
final class TokenizerFile {
    private static final long MAX_FILE_BYTES = 256L << 20;
    private static final Pattern BYTE_TOKEN = Pattern.compile("<0x(\\p{XDigit}{2})>");
    private static final JsonFactory JSON = new JsonFactory();

    /** A byte-level vocabulary spells printable bytes as themselves, and the others with the characters from U+0100, in order. */
    private static final int[] UNPRINTABLE = IntStream.range(0, 256)
            .filter(b -> b <= ' ' || (b >= 0x7f && b <= 0xa0) || b == 0xad)
            .toArray();

    private final Map<String, String> replacements = new LinkedHashMap<>();
    private boolean byteLevel;
    private boolean byteFallback;

    private TokenizerFile() {}

    static Vocabulary read(Path path) throws IOException {
        Path file = Files.isDirectory(path) ? path.resolve("tokenizer.json") : path;
        Object tokenizer = parse(file);
        try {
            return new TokenizerFile().vocabulary(tokenizer).stopAt(stopTokens(file));
        } catch (IllegalArgumentException e) {
            throw new IOException(file + ": " + e.getMessage(), e);
        }
    }

    private Vocabulary vocabulary(@Nullable Object tokenizer) {
        Map<Integer, String> pieces = new HashMap<>();
        switch (member(member(tokenizer, "model"), "vocab")) {
            case Map<?, ?> ids -> ids.forEach((piece, id) -> pieces.put(id(id), (String) piece));
            case List<?> scored ->
                scored.forEach(pair -> pieces.put(
                        pieces.size(),
                        text(list(pair).isEmpty() ? null : list(pair).getFirst())));
            case null, default ->
                throw new IllegalArgumentException("it has no model.vocab, so it is not a tokenizer.json");
        }
        readDecoder(member(tokenizer, "decoder"));
        BitSet special = new BitSet();
        for (Object added : list(member(tokenizer, "added_tokens"))) {
            // No row of logits can reach it, and Gemma has one such token.
            if (member(added, "id") instanceof Integer beyond && beyond >= Vocabulary.MAX_SIZE) {
                continue;
            }
            int id = id(member(added, "id"));
            pieces.put(id, text(member(added, "content")));
            special.set(id, Boolean.TRUE.equals(member(added, "special")));
        }
        byte[][] tokens = new byte[pieces.keySet().stream().reduce(-1, Math::max) + 1][];
        pieces.forEach((id, piece) -> tokens[id] = special.get(id) ? piece.getBytes(UTF_8) : decode(piece));
        return new Vocabulary(tokens, special, new BitSet());
    }

    /** An answer continues its prompt, so the steps that strip the start of a whole text do not apply. */
    private void readDecoder(@Nullable Object decoder) {
        Object type = member(decoder, "type");
        switch (String.valueOf(type)) {
            case "Sequence" -> list(member(decoder, "decoders")).forEach(this::readDecoder);
            case "ByteLevel" -> byteLevel = true;
            case "ByteFallback" -> byteFallback = true;
            case "Metaspace" -> replacements.put(text(member(decoder, "replacement")), " ");
            case "Replace" ->
                replacements.put(text(member(member(decoder, "pattern"), "String")), text(member(decoder, "content")));
            case "Fuse", "Strip" -> {}
            default ->
                throw new IllegalArgumentException((type == null ? "it has no decoder" : "its decoder is " + type)
                        + ", and only byte-level and SentencePiece tokenizers can be read; use Vocabulary.of");
        }
    }

    private byte[] decode(String piece) {
        Matcher single = BYTE_TOKEN.matcher(piece);
        if (byteFallback && single.matches()) {
            return HexFormat.of().parseHex(single.group(1));
        }
        String text = piece;
        for (Map.Entry<String, String> each : replacements.entrySet()) {
            text = text.replace(each.getKey(), each.getValue());
        }
        // An added token may be plain text, outside the byte-level alphabet.
        if (!byteLevel
                || !text.chars()
                        .allMatch(c ->
                                c < 256 ? Arrays.binarySearch(UNPRINTABLE, c) < 0 : c - 256 < UNPRINTABLE.length)) {
            return text.getBytes(UTF_8);
        }
        byte[] bytes = new byte[text.length()];
        for (int i = 0; i < bytes.length; i++) {
            char c = text.charAt(i);
            bytes[i] = (byte) (c < 256 ? c : UNPRINTABLE[c - 256]);
        }
        return bytes;
    }

    private static int[] stopTokens(Path tokenizer) throws IOException {
        for (String name : List.of("generation_config.json", "config.json")) {
            Path file = tokenizer.resolveSibling(name);
            Object ids = Files.exists(file) ? member(parse(file), "eos_token_id") : null;
            if (ids != null) {
                return (ids instanceof List<?> several ? several : List.of(ids))
                        .stream().mapToInt(TokenizerFile::id).toArray();
            }
        }
        return new int[0];
    }

    private static @Nullable Object parse(Path file) throws IOException {
        if (Files.size(file) > MAX_FILE_BYTES) {
            throw new IOException(file + " is larger than " + (MAX_FILE_BYTES >> 20) + " MiB");
        }
        try (JsonParser in = JSON.createParser(file.toFile())) {
            in.nextToken();
            return value(in);
        } catch (JsonProcessingException e) {
            throw new IOException(file + " is not JSON: " + e.getOriginalMessage(), e);
        }
    }

    private static @Nullable Object value(JsonParser in) throws IOException {
        if (in.hasToken(JsonToken.START_OBJECT)) {
            Map<String, @Nullable Object> members = new HashMap<>();
            for (String name; (name = in.nextFieldName()) != null; ) {
                in.nextToken();
                members.put(name, value(in));
            }
            return members;
        }
        if (in.hasToken(JsonToken.START_ARRAY)) {
            List<@Nullable Object> items = new ArrayList<>();
            while (in.nextToken() != JsonToken.END_ARRAY) {
                items.add(value(in));
            }
            return items;
        }
        return switch (in.currentToken()) {
            case VALUE_STRING -> in.getText();
            case VALUE_NUMBER_INT -> in.getNumberValue();
            case VALUE_TRUE -> true;
            case null, default -> null;
        };
    }

    private static @Nullable Object member(@Nullable Object object, String name) {
        return object instanceof Map<?, ?> members ? members.get(name) : null;
    }

    private static List<?> list(@Nullable Object value) {
        return value instanceof List<?> items ? items : List.of();
    }

    private static String text(@Nullable Object value) {
        if (value instanceof String text) {
            return text;
        }
        throw new IllegalArgumentException("a token or a decoder's replacement is not plain text");
    }

    private static int id(@Nullable Object value) {
        if (value instanceof Integer id && id >= 0 && id < Vocabulary.MAX_SIZE) {
            return id;
        }
        throw new IllegalArgumentException("a token's ID is not a whole number below " + Vocabulary.MAX_SIZE);
    }
}
