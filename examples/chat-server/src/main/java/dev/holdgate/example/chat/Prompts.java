package dev.holdgate.example.chat;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.hubspot.jinjava.Jinjava;
import com.hubspot.jinjava.JinjavaConfig;
import com.hubspot.jinjava.interpret.InterpretException;
import dev.holdgate.openai.ApiException;
import dev.holdgate.openai.Message;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Turns a request's text into tokens. Only the model's chat template can write a special token: it is filled with
 * placeholders, and what clients wrote goes in afterwards, through a tokenizer that knows no special tokens.
 */
final class Prompts {
    private static final String PLAIN_TEMPLATE =
            "{% for message in messages %}{{ message.role }}: {{ message.content }}\n{% endfor %}assistant:";
    private static final Pattern PLACEHOLDER = Pattern.compile("\uE000(\\d+)\uE001");

    private final Jinjava jinja = new Jinjava(JinjavaConfig.newBuilder()
            .withTrimBlocks(true)
            .withLstripBlocks(true)
            .build());
    private final Map<String, Integer> specialIds = new HashMap<>();
    private final Map<String, Object> variables = new HashMap<>(Map.of("add_generation_prompt", true));
    private final Pattern special;
    private final HuggingFaceTokenizer plain;
    private final String template;

    Prompts(Path folder) throws IOException {
        ObjectMapper json = new ObjectMapper();
        ObjectNode tokenizer = json.readValue(folder.resolve("tokenizer.json").toFile(), ObjectNode.class);
        tokenizer
                .path("added_tokens")
                .forEach(token -> specialIds.put(
                        token.path("content").asText(), token.path("id").asInt()));
        special = Pattern.compile(specialIds.keySet().stream()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(name -> Pattern.quote(name) + "|")
                .collect(joining("", "", "(?!)")));
        tokenizer.putArray("added_tokens");
        plain = HuggingFaceTokenizer.newInstance(
                new ByteArrayInputStream(json.writeValueAsBytes(tokenizer)),
                Map.of("truncation", "false", "padding", "false"));

        Path configFile = folder.resolve("tokenizer_config.json");
        JsonNode config = Files.exists(configFile) ? json.readTree(configFile.toFile()) : json.missingNode();
        for (String name : List.of("bos_token", "eos_token")) {
            variables.put(
                    name,
                    config.path(name).path("content").asText(config.path(name).asText("")));
        }
        Path templateFile = folder.resolve("chat_template.jinja");
        template = Files.exists(templateFile)
                ? Files.readString(templateFile)
                : config.path("chat_template").asText(PLAIN_TEMPLATE);
    }

    /** Remessages a text to be continued, after any token that the model's texts start with. */
    int[] completion(String text) {
        return encode(text, true).toArray();
    }

    /** Remessages a chat, up to where the assistant's next turn begins. */
    int[] chat(List<Message> messages) throws ApiException {
        IntStream.Builder tokens = IntStream.builder();
        String[] parts = special.splitWithDelimiters(render(messages), -1);
        for (int i = 0; i < parts.length; i++) {
            if (i % 2 == 1) {
                tokens.add(requireNonNull(specialIds.get(parts[i])));
            } else {
                String text = PLACEHOLDER
                        .matcher(parts[i])
                        .replaceAll(place -> Matcher.quoteReplacement(
                                messages.get(Integer.parseInt(place.group(1))).content()));
                encode(text, false).forEach(tokens);
            }
        }
        return tokens.build().toArray();
    }

    private String render(List<Message> messages) throws ApiException {
        Map<String, Object> bindings = new HashMap<>(variables);
        bindings.put(
                "messages",
                IntStream.range(0, messages.size())
                        .mapToObj(i -> Map.of("role", messages.get(i).role().id(), "content", "\uE000" + i + "\uE001"))
                        .toList());
        try {
            return jinja.render(template, bindings);
        } catch (InterpretException _) {
            throw ApiException.invalid(
                    "messages", "must have roles and an order that the model's chat template accepts");
        }
    }

    private IntStream encode(String text, boolean withStart) {
        return Arrays.stream(plain.encode(text, withStart, false).getIds()).mapToInt(Math::toIntExact);
    }
}
