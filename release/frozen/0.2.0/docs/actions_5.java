import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import java.net.http.*;
import dev.holdgate.payments.*;

Egress egress;
HttpClient client;

void main() throws Exception {
HttpRequest transfer = HttpRequest.newBuilder(URI.create("https://bank.example/transfers"))
        .header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString("""
                {"amount": 1250, "currency": "EUR", "payer": "treasury", "payee": "DE89370400440532013000"}"""))
        .build();
try {
    IO.println(Payments.of(egress, client).send(transfer, "order-1042", Intent.to("bank")).statusCode());
} catch (NotReleasedException e) {
    if (e.outcome() instanceof Outcome.InDoubt doubt) {
        IO.println("ask the bank about order-1042, then resolve " + doubt.id());
    }
}
}
