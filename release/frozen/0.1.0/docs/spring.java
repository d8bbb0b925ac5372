import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import org.springframework.ai.chat.client.*;
import org.springframework.ai.chat.model.*;
import org.springframework.ai.embedding.*;
import dev.holdgate.springai.*;

Egress egress;
class Refunds {}
ChatModel chatModel;
EmbeddingModel embeddingModel;

void main() throws Exception {
Governed governed = Governed.by(egress, Intent.to("app").purpose("support"));

ChatClient client = ChatClient.builder(governed.chat(chatModel))
        .defaultTools(governed.tools(new Refunds()))      // or tool(callback), or toolProvider(provider)
        .build();
EmbeddingModel embeddings = governed.embeddings(embeddingModel);
}
