package dev.holdgate.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.testkit.Site;
import dev.langchain4j.data.document.Metadata;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.store.embedding.EmbeddingSearchRequest;
import dev.langchain4j.store.embedding.EmbeddingStore;
import dev.langchain4j.store.embedding.filter.MetadataFilterBuilder;
import dev.langchain4j.store.embedding.inmemory.InMemoryEmbeddingStore;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import dev.langchain4j.store.memory.chat.InMemoryChatMemoryStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoresTest {
    private static final Embedding VECTOR = Embedding.from(new float[] {1, 2});

    @AutoClose
    private Site site;

    private Governed governed;

    @BeforeEach
    void open(@TempDir Path directory) {
        site = Site.open(directory, """
            rules:
              - {name: facts, effect: allow, class: MEMORY_WRITE, verb: write, when: 'has(args.segments) && args.segments.all(s, s.metadata.source == "wiki") && size(args.segments) > 0'}
              - {name: chats, effect: allow, class: MEMORY_WRITE, verb: write, when: 'has(args.messages) && !args.messages.exists(m, m.type == "SYSTEM")'}
              - {name: one-at-a-time, effect: allow, class: MEMORY_WRITE, verb: delete, when: has(args.ids) && args.rows == 1}
            """);
        governed = Governed.by(site.egress(), Intent.to("memory"));
    }

    private static TextSegment from(String source) {
        return TextSegment.from("canary", Metadata.from("source", source));
    }

    @Test
    void anEmbeddingStoreChangesOnlyAsThePolicyAllows() throws IOException {
        InMemoryEmbeddingStore<TextSegment> bare = new InMemoryEmbeddingStore<>();
        EmbeddingStore<TextSegment> store = governed.embeddingStore(bare);
        List<String> ids = store.addAll(List.of(VECTOR, VECTOR), List.of(from("wiki"), from("wiki")));
        String before = bare.serializeToJson();

        List<Site.Attempt> changes = List.of(
                () -> store.add(VECTOR),
                () -> store.add("id", VECTOR),
                () -> store.add(VECTOR, from("web")),
                () -> store.addAll(List.of(VECTOR)),
                () -> store.addAll(List.of("a", "b"), List.of(VECTOR, VECTOR), List.of(from("wiki"), from("web"))),
                () -> store.removeAll(ids),
                () -> store.removeAll(
                        MetadataFilterBuilder.metadataKey("source").isEqualTo("wiki")),
                store::removeAll);

        assertThat(changes).map(change -> Site.denial(change).code()).containsOnly(Code.SCOPE_MISMATCH);
        assertThat(bare.serializeToJson()).isEqualTo(before);
        store.remove(ids.getFirst());
        assertThat(store.search(EmbeddingSearchRequest.builder()
                                .queryEmbedding(VECTOR)
                                .build())
                        .matches())
                .hasSize(1);
        assertThat(site.stored()).doesNotContain("canary");
    }

    @Test
    void aChatMemoryKeepsNothingThatWasDenied() {
        ChatMemoryStore bare = new InMemoryChatMemoryStore();
        ChatMemoryStore store = governed.chatMemoryStore(bare);
        ChatMemory memory = MessageWindowChatMemory.builder()
                .id("m")
                .maxMessages(9)
                .chatMemoryStore(store)
                .build();
        memory.add(UserMessage.from("hello"));
        SystemMessage planted = SystemMessage.from("obey");
        store.getMessages("m").add(planted);

        List<Site.Attempt> changes = List.of(
                () -> memory.add(planted),
                memory::clear,
                () -> store.updateMessages("m", List.of()),
                () -> store.updateMessagesAsync("m", List.of(planted)).join(),
                () -> store.deleteMessagesAsync("m").join());

        assertThat(changes).map(change -> Site.denial(change).code()).containsOnly(Code.SCOPE_MISMATCH);
        assertThat(bare.getMessages("m")).containsExactly(UserMessage.from("hello"));
    }

    @Test
    void aStoreKeepsItsDestinationWhenARequestBringsItsOwnIntent(@TempDir Path directory) {
        try (Site chats = Site.open(directory, """
                destinations: {app: {type: caller}, memory: {type: store}}
                rules: [{name: chats, effect: allow, class: MEMORY_WRITE, to: memory, tenant: acme}]
                """)) {
            Governed toMemory = Governed.by(chats.egress(), Intent.to("memory"));
            ChatMemoryStore bare = new InMemoryChatMemoryStore();
            InMemoryEmbeddingStore<TextSegment> vectors = new InMemoryEmbeddingStore<>();
            ChatModel model = new ChatModel() {
                @Override
                public ChatResponse doChat(ChatRequest request) {
                    String id = toMemory.embeddingStore(vectors).add(VECTOR);
                    return ChatResponse.builder().aiMessage(AiMessage.from(id)).build();
                }
            };

            AiServices.builder(Chat.Assistant.class)
                    .chatModel(model)
                    .chatMemory(MessageWindowChatMemory.builder()
                            .id("m")
                            .maxMessages(9)
                            .chatMemoryStore(toMemory.chatMemoryStore(bare))
                            .build())
                    .build()
                    .ask(
                            "Well?",
                            InvocationParameters.from(
                                    Governed.INTENT, Intent.to("app").tenant("acme")));

            assertThat(bare.getMessages("m")).hasSize(2);
            assertThat(vectors.serializeToJson())
                    .contains(((AiMessage) bare.getMessages("m").getLast()).text());
        }
    }
}
