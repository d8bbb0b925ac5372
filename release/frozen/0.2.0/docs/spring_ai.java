import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import org.springframework.ai.chat.client.*;
import org.springframework.ai.chat.model.*;
import org.springframework.ai.embedding.*;
import org.springframework.ai.vectorstore.*;
import reactor.core.publisher.*;
import dev.holdgate.springai.*;

Egress egress;
class Refunds {}
ChatModel chatModel;
EmbeddingModel embeddingModel;
VectorStore vectorStore;
ChatClient client;
String currentTenant() { return null; }

void main() throws Exception {
Governed governed = Governed.by(egress, () -> Intent.to("app").purpose("support").tenant(currentTenant()));

ChatClient client = GovernedChatClient.builder(governed, chatModel).build();
String answer = client.prompt("Refund my order").tools(new Refunds()).call().content();

EmbeddingModel embeddings = governed.embeddings(embeddingModel);
VectorStore documents = GovernedVectorStore.of(governed, vectorStore, "vectors");
}
