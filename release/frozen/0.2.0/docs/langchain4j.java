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
interface Support {
    Result<String> ask(@UserMessage String question, InvocationParameters parameters);
}

Intent support = Intent.to("app").purpose("support");
Governed governed = Governed.by(egress, support);

Support service = governed.service(AiServices.builder(Support.class)
        .chatModel(chatModel)
        .tools(new Refunds())
        .build());

Result<String> answer = service.ask(
        "Where is my refund?", InvocationParameters.from(Governed.INTENT, support.tenant("acme")));

Outcome.Released released = Governed.outcome(answer.finalResponse());
byte[] receipt = released.receipt().join();
byte[] digestKey = released.digestKey();
}
