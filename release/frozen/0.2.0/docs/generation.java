import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
// import dev.holdgate.*; import dev.holdgate.ped.*; import dev.holdgate.region.*;
Vocabulary vocabulary = Vocabulary.of(Stream.of("Write to", " jo@exa", "mple.org", " today.", "<end>")
                .map(token -> token.getBytes(StandardCharsets.UTF_8))
                .toList())
        .stopAt(4);
Flow.Subscriber<Generation.Chunk> client = new Flow.Subscriber<>() {
    public void onSubscribe(Flow.Subscription subscription) { subscription.request(Long.MAX_VALUE); }
    public void onNext(Generation.Chunk chunk) { IO.print(chunk.text()); }
    public void onError(Throwable cut) { IO.println(cut.getMessage()); }
    public void onComplete() {}
};
try (Egress egress = Egress.builder()
                .backend(Backends.cpu())
                .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
                .build();
        Decoder decoder = egress.decoder(vocabulary)) {
    Intent intent = Intent.to("client").purpose("chat").tenant("acme").label("tier", "free").request("req-1");
    Generation answer = decoder.open(intent, Sampling.random().topP(0.9).seed(7).logprobs(5), client);

    int[] next = {-1};
    while (answer.state() != Generation.State.ENDED) {
        if (answer.state() == Generation.State.PAUSED) {
            Thread.sleep(1);
            continue;
        }
        float[] logits = new float[5];
        logits[next[0] + 1] = 20;    // A real model works these out from the last token.
        decoder.step(Tensor.of(logits, 1, 5), List.of(answer), next);
    }
    answer.outcome().join();    // Write to [REDACTED] today.
}
}
