import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import java.net.http.*;
import dev.holdgate.http.*;

Egress egress;
HttpClient client;

void main() throws Exception {
HttpRequest request = HttpRequest.newBuilder(URI.create("https://crm.example/notes/7"))
        .header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString("{\"text\": \"Called back.\"}"))
        .build();
HttpResponse<byte[]> response = HttpDestination.of(egress, client).send(request, Intent.to("crm"));
}
