package dev.holdgate.langchain4j;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdgate.Token;
import dev.holdgate.chat.RequestParameters;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.spi.AnswerStream;
import dev.langchain4j.http.client.SuccessfulHttpResponse;
import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.anthropic.AnthropicChatResponseMetadata;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.response.ChatResponseMetadata;
import dev.langchain4j.model.googleai.GoogleAiGeminiChatResponseMetadata;
import dev.langchain4j.model.openai.LogProb;
import dev.langchain4j.model.openai.OpenAiChatRequestParameters;
import dev.langchain4j.model.openai.OpenAiChatResponseMetadata;
import dev.langchain4j.model.openai.OpenAiResponsesChatResponseMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What is particular to a provider's client. An application may have none of them, so each is used only in a class of its own,
 * which is loaded once one of its objects has been seen.
 */
final class Providers {
    private static final String MODELS = "dev.langchain4j.model.";
    private static final String OPEN_AI = MODELS + "openai.OpenAiChatResponseMetadata";
    private static final String ANTHROPIC = MODELS + "anthropic.AnthropicChatResponseMetadata";

    private Providers() {}

    /** Returns what the policy is told of a request. It has nothing of the prompt. */
    static AnswerStream.Request request(ChatRequestParameters asked, @Nullable ModelProvider provider) {
        RequestParameters args = new RequestParameters();
        args.put("model", asked.modelName());
        args.put("temperature", asked.temperature());
        args.put("top_p", asked.topP());
        args.put("top_k", asked.topK());
        args.put("max_tokens", asked.maxOutputTokens());
        args.put("frequency_penalty", asked.frequencyPenalty());
        args.put("presence_penalty", asked.presencePenalty());
        if (asked.responseFormat() != null && asked.responseFormat().jsonSchema() != null) {
            args.put("response_format", RequestParameters.JSON_SCHEMA);
        }
        if (asked.getClass().getName().equals(MODELS + "openai.OpenAiChatRequestParameters")) {
            OpenAi.read(asked, args);
        }
        AnswerStream.Request request = args.build();
        // Gemini's client puts a blank line between two parts that arrive together.
        return provider == ModelProvider.GOOGLE_AI_GEMINI
                ? new AnswerStream.Request(request.sampling(), request.parameters(), null, "\n\n")
                : request;
    }

    /** Returns the tokens of an answer's text, if the provider gave their log probabilities. */
    static List<Token> tokens(ChatResponseMetadata raw) {
        return raw.getClass().getName().equals(OPEN_AI) ? OpenAi.tokens(raw) : List.of();
    }

    /** Returns the blocks that a client has joined into a whole answer's text or thinking, if that is known. */
    static List<String> blocks(ChatResponseMetadata raw, Place place) {
        return raw.getClass().getName().equals(ANTHROPIC)
                ? Anthropic.blocks(raw, place == Place.TEXT ? "text" : "thinking")
                : List.of();
    }

    /** Returns metadata built afresh from the fields that have none of the model's words, and from these tokens. */
    static ChatResponseMetadata metadata(ChatResponseMetadata raw, List<Token> released) {
        ChatResponseMetadata.Builder<?> fresh = switch (raw.getClass().getName()) {
            case OPEN_AI -> OpenAi.chat(raw, released);
            case MODELS + "openai.OpenAiResponsesChatResponseMetadata" -> OpenAi.responses(raw);
            case ANTHROPIC -> Anthropic.metadata(raw);
            case MODELS + "googleai.GoogleAiGeminiChatResponseMetadata" -> Gemini.metadata(raw);
            default -> ChatResponseMetadata.builder();
        };
        return fresh.id(raw.id())
                .modelName(raw.modelName())
                .tokenUsage(raw.tokenUsage())
                .finishReason(raw.finishReason())
                .build();
    }

    private static final class OpenAi {
        static void read(ChatRequestParameters parameters, RequestParameters args) {
            OpenAiChatRequestParameters asked = (OpenAiChatRequestParameters) parameters;
            args.put("max_tokens", asked.maxCompletionTokens());
            args.put("logit_bias", asked.logitBias());
            args.put("logprobs", asked.logprobs());
            args.put("top_logprobs", asked.topLogprobs());
            asked.customParameters().forEach(args::put);
        }

        static List<Token> tokens(ChatResponseMetadata raw) {
            return tokens(((OpenAiChatResponseMetadata) raw).logProbs());
        }

        private static List<Token> tokens(@Nullable List<LogProb> scored) {
            return scored == null
                    ? List.of()
                    : scored.stream().map(OpenAi::token).toList();
        }

        private static Token token(LogProb scored) {
            byte[] bytes = requireNonNullElse(scored.token(), "").getBytes(UTF_8);
            if (scored.bytes() != null) {
                bytes = new byte[scored.bytes().size()];
                for (int i = 0; i < bytes.length; i++) {
                    bytes[i] = scored.bytes().get(i).byteValue();
                }
            }
            OptionalDouble logprob =
                    scored.logprob() == null ? OptionalDouble.empty() : OptionalDouble.of(scored.logprob());
            return new Token(0, bytes, 0, logprob, tokens(scored.topLogprobs()));
        }

        private static LogProb scored(Token token) {
            byte[] bytes = token.bytes();
            return LogProb.builder()
                    .token(token.text())
                    .bytes(IntStream.range(0, bytes.length)
                            .mapToObj(i -> Byte.toUnsignedInt(bytes[i]))
                            .toList())
                    .logprob(token.logprob().isPresent() ? token.logprob().getAsDouble() : null)
                    .topLogprobs(
                            token.alternatives().stream().map(OpenAi::scored).toList())
                    .build();
        }

        static ChatResponseMetadata.Builder<?> chat(ChatResponseMetadata metadata, List<Token> released) {
            OpenAiChatResponseMetadata raw = (OpenAiChatResponseMetadata) metadata;
            return OpenAiChatResponseMetadata.builder()
                    .created(raw.created())
                    .serviceTier(raw.serviceTier())
                    .systemFingerprint(raw.systemFingerprint())
                    .logProbs(
                            released.isEmpty()
                                    ? null
                                    : released.stream().map(OpenAi::scored).toList());
        }

        static ChatResponseMetadata.Builder<?> responses(ChatResponseMetadata metadata) {
            OpenAiResponsesChatResponseMetadata raw = (OpenAiResponsesChatResponseMetadata) metadata;
            return OpenAiResponsesChatResponseMetadata.builder()
                    .createdAt(raw.createdAt())
                    .completedAt(raw.completedAt())
                    .serviceTier(raw.serviceTier());
        }
    }

    private static final class Anthropic {
        private static final ObjectMapper JSON = new ObjectMapper();

        static List<String> blocks(ChatResponseMetadata metadata, String type) {
            SuccessfulHttpResponse response = ((AnthropicChatResponseMetadata) metadata).rawHttpResponse();
            if (response == null || response.body() == null) {
                return List.of();
            }
            try {
                List<String> blocks = new ArrayList<>();
                for (JsonNode block : JSON.readTree(response.body()).path("content")) {
                    if (block.path("type").asText().equals(type)) {
                        blocks.add(block.path(type).asText());
                    }
                }
                return blocks;
            } catch (JsonProcessingException _) {
                return List.of(); // The joined text is screened in any case.
            }
        }

        static ChatResponseMetadata.Builder<?> metadata(ChatResponseMetadata raw) {
            return AnthropicChatResponseMetadata.builder()
                    .cacheDiagnostics(((AnthropicChatResponseMetadata) raw).cacheDiagnostics());
        }
    }

    private static final class Gemini {
        static ChatResponseMetadata.Builder<?> metadata(ChatResponseMetadata metadata) {
            GoogleAiGeminiChatResponseMetadata raw = (GoogleAiGeminiChatResponseMetadata) metadata;
            return GoogleAiGeminiChatResponseMetadata.builder()
                    .safetyRatings(raw.safetyRatings())
                    .promptSafetyRatings(raw.promptSafetyRatings())
                    .blockReason(raw.blockReason());
        }
    }
}
