import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import java.net.http.*;
import dev.holdgate.records.*;

Egress egress;
HttpClient client;
String records;

void main() throws Exception {
HttpRequest request = HttpRequest.newBuilder(URI.create("https://dispatch.example/visits"))
        .POST(HttpRequest.BodyPublishers.noBody())
        .build();
RecordExport.of(egress, client).send(request, records, Intent.to("dispatch"));
}
