import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
try (Egress egress = Egress.builder()
        .backend(Backends.cpu())
        .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
        .build()) {
    Flow.Publisher<String> model = subscriber -> {
        try (var tokens = new SubmissionPublisher<String>()) {
            tokens.subscribe(subscriber);
            List.of("It is ", "123-4", "5-6789", ".").forEach(tokens::submit);
        }
    };
    var ended = new CompletableFuture<String>();
    egress.relay(model, Intent.to("client").purpose("chat")).subscribe(new Flow.Subscriber<>() {
        public void onSubscribe(Flow.Subscription subscription) { subscription.request(Long.MAX_VALUE); }
        public void onNext(String text) { IO.print(text); }
        public void onError(Throwable cut) { ended.complete(cut.getMessage()); }
        public void onComplete() { ended.complete("done"); }
    });
    IO.println(ended.join());    // It is cut short after 6 bytes: EF-012: The policy does not allow this. ...
}
}
