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

class Refunds {}
ChatModel chatModel;
EmbeddingModel embeddingModel;
VectorStore vectorStore;
ChatClient client;
String currentTenant() { return null; }

void main() throws Exception {
ChatResponse response = client.prompt("Hello").call().chatResponse();
Outcome.Released act = Governed.outcome(response).join();
byte[] receipt = act.receipt().join();
byte[] digestKey = act.digestKey();
}
