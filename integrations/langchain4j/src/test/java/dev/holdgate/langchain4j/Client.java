package dev.holdgate.langchain4j;

import dev.holdgate.testkit.ScriptedProvider;
import dev.langchain4j.model.anthropic.AnthropicChatModel;
import dev.langchain4j.model.anthropic.AnthropicStreamingChatModel;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import dev.langchain4j.model.chat.listener.ChatModelResponseContext;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.googleai.GoogleAiGeminiChatModel;
import dev.langchain4j.model.googleai.GoogleAiGeminiStreamingChatModel;
import dev.langchain4j.model.ollama.OllamaChatModel;
import dev.langchain4j.model.ollama.OllamaStreamingChatModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiResponsesChatModel;
import dev.langchain4j.model.openai.OpenAiResponsesStreamingChatModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** LangChain4j's real clients. Each is given its address and a key, and so looks for neither. */
enum Client {
    OPEN_AI,
    RESPONSES,
    ANTHROPIC,
    GEMINI,
    OLLAMA;

    private static final String KEY = "none";
    private static final String MODEL = "scripted";

    /** A client's two models, and all that their listeners have heard. */
    record Models(ChatModel whole, StreamingChatModel streaming, List<ChatResponse> heard) {
        Models behind(Governed governed) {
            return new Models(governed.chat(whole), governed.streamingChat(streaming), heard);
        }
    }

    Models at(ScriptedProvider provider) {
        List<ChatResponse> heard = new CopyOnWriteArrayList<>();
        List<ChatModelListener> listeners = List.of(new ChatModelListener() {
            @Override
            public void onResponse(ChatModelResponseContext context) {
                heard.add(context.chatResponse());
            }
        });
        String url = provider.url();
        return switch (this) {
            case OPEN_AI ->
                new Models(
                        OpenAiChatModel.builder()
                                .baseUrl(url)
                                .modelName(MODEL)
                                .returnThinking(true)
                                .sendThinking(true)
                                .maxRetries(0)
                                .listeners(listeners)
                                .build(),
                        OpenAiStreamingChatModel.builder()
                                .baseUrl(url)
                                .modelName(MODEL)
                                .returnThinking(true)
                                .sendThinking(true)
                                .listeners(listeners)
                                .build(),
                        heard);
            case RESPONSES ->
                new Models(
                        OpenAiResponsesChatModel.builder()
                                .baseUrl(url)
                                .modelName(MODEL)
                                .apiKey(KEY)
                                .listeners(listeners)
                                .build(),
                        OpenAiResponsesStreamingChatModel.builder()
                                .baseUrl(url)
                                .modelName(MODEL)
                                .apiKey(KEY)
                                .listeners(listeners)
                                .build(),
                        heard);
            case ANTHROPIC ->
                new Models(
                        AnthropicChatModel.builder()
                                .baseUrl(url)
                                .modelName(MODEL)
                                .apiKey(KEY)
                                .returnThinking(true)
                                .sendThinking(true)
                                .maxRetries(0)
                                .listeners(listeners)
                                .build(),
                        AnthropicStreamingChatModel.builder()
                                .baseUrl(url)
                                .modelName(MODEL)
                                .apiKey(KEY)
                                .returnThinking(true)
                                .sendThinking(true)
                                .listeners(listeners)
                                .build(),
                        heard);
            case GEMINI ->
                new Models(
                        GoogleAiGeminiChatModel.builder()
                                .baseUrl(url)
                                .modelName(MODEL)
                                .apiKey(KEY)
                                .returnThinking(true)
                                .sendThinking(true)
                                .maxRetries(0)
                                .listeners(listeners)
                                .build(),
                        GoogleAiGeminiStreamingChatModel.builder()
                                .baseUrl(url)
                                .modelName(MODEL)
                                .apiKey(KEY)
                                .returnThinking(true)
                                .sendThinking(true)
                                .listeners(listeners)
                                .build(),
                        heard);
            case OLLAMA ->
                new Models(
                        OllamaChatModel.builder()
                                .baseUrl(url)
                                .modelName(MODEL)
                                .returnThinking(true)
                                .maxRetries(0)
                                .listeners(listeners)
                                .build(),
                        OllamaStreamingChatModel.builder()
                                .baseUrl(url)
                                .modelName(MODEL)
                                .returnThinking(true)
                                .listeners(listeners)
                                .build(),
                        heard);
        };
    }
}
