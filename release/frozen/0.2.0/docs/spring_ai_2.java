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
Intent intent = Intent.to("app").tenant("acme");

client.prompt("Hello").toolContext(Map.of(Governed.INTENT, intent)).call().content();
Flux<String> text = client.prompt("Hello").stream().content()
        .contextWrite(context -> context.put(Governed.INTENT, intent));
}
