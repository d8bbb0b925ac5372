import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import dev.langchain4j.model.chat.*;
import dev.langchain4j.model.embedding.*;
import dev.langchain4j.service.*;
import dev.langchain4j.invocation.*;
import dev.langchain4j.store.memory.chat.*;
import dev.holdgate.langchain4j.*;

Egress egress;
interface Assistant {}
class Refunds {}
ChatModel chatModel;
StreamingChatModel streamingModel;
EmbeddingModel embeddingModel;

void main() throws Exception {
Governed governed = Governed.by(egress, Intent.to("app").purpose("support").tenant("acme"));

Assistant assistant = AiServices.builder(Assistant.class)
        .chatModel(governed.chat(chatModel))
        .streamingChatModel(governed.streamingChat(streamingModel))
        .tools(governed.tools(new Refunds()))             // or tool(name, executor), or toolProvider(provider)
        .build();
EmbeddingModel embeddings = governed.embeddings(embeddingModel);
ChatMemoryStore memory = governed.chatMemoryStore(new InMemoryChatMemoryStore(), "memory");
}
