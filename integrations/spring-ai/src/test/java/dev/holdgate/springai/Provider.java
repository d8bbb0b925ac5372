package dev.holdgate.springai;

import com.google.genai.Client;
import com.google.genai.types.HttpOptions;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.ai.anthropic.AnthropicChatModel;
import org.springframework.ai.anthropic.AnthropicChatOptions;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.google.genai.GoogleGenAiChatModel;
import org.springframework.ai.google.genai.GoogleGenAiChatOptions;
import org.springframework.ai.ollama.OllamaChatModel;
import org.springframework.ai.ollama.api.OllamaApi;
import org.springframework.ai.ollama.api.OllamaChatOptions;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;

/** Spring AI's real clients. Each is given an address and a key, so that it looks for neither. */
enum Provider {
    OPENAI,
    ANTHROPIC,
    GEMINI,
    OLLAMA;

    ChatModel model(String url, ObservationRegistry observations) {
        return switch (this) {
            case OPENAI ->
                OpenAiChatModel.builder()
                        .options(OpenAiChatOptions.builder()
                                .baseUrl(url)
                                .apiKey("none")
                                .model("scripted")
                                .maxRetries(0)
                                .build())
                        .observationRegistry(observations)
                        .build();
            case ANTHROPIC ->
                AnthropicChatModel.builder()
                        .options(AnthropicChatOptions.builder()
                                .baseUrl(url)
                                .apiKey("none")
                                .model("scripted")
                                .maxRetries(0)
                                .build())
                        .observationRegistry(observations)
                        .build();
            case GEMINI ->
                GoogleGenAiChatModel.builder()
                        .genAiClient(Client.builder()
                                .vertexAI(false)
                                .apiKey("none")
                                .httpOptions(HttpOptions.builder().baseUrl(url).build())
                                .build())
                        .options(GoogleGenAiChatOptions.builder()
                                .model("scripted")
                                .build())
                        .observationRegistry(observations)
                        .build();
            case OLLAMA ->
                OllamaChatModel.builder()
                        .ollamaApi(OllamaApi.builder().baseUrl(url).build())
                        .options(OllamaChatOptions.builder().model("scripted").build())
                        .observationRegistry(observations)
                        .build();
        };
    }
}
