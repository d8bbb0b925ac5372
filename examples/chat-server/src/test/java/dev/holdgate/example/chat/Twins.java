package dev.holdgate.example.chat;

import dev.holdgate.Decoder;
import dev.holdgate.Egress;
import dev.holdgate.Generation;
import dev.holdgate.Intent;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.Tensor;
import dev.holdgate.Vocabulary;
import dev.holdgate.example.chat.transformer.Model;
import dev.holdgate.openai.OpenAiServer;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.stream.IntStream;

/** The server without Holdgate and with it, on one model, for {@code bench/run overhead}. They stop when the input ends. */
final class Twins {
    private static final int ROWS = 16;
    private static final int CONTEXT = 128;
    private static final int WARM_REQUESTS = 4000;

    private Twins() {}

    /** Takes the policy and the state directory. */
    static void main(String[] arguments) throws Exception {
        Path folder = new Models(System.getenv(), System.err).find();
        Model model = Model.load(folder);
        Egress bare = BareDecoder.egress();
        try (Egress egress = Egress.builder()
                        .backend(Backends.cpu())
                        .ped(EmbeddedPed.open(Path.of(arguments[0]), Path.of(arguments[1])))
                        .build();
                ChatServer without =
                        new ChatServer(OpenAiServer.builder().port(0), bare, model, folder, ROWS, CONTEXT);
                ChatServer with =
                        new ChatServer(OpenAiServer.builder().port(0), egress, model, folder, ROWS, CONTEXT)) {
            Vocabulary whole = Vocabulary.load(folder);
            Vocabulary vocabulary = Vocabulary.of(
                    IntStream.range(0, 1024).mapToObj(whole::bytes).toList());
            warmUp(bare, vocabulary);
            warmUp(egress, vocabulary);
            IO.println(without.url() + "\n" + with.url());
            var _ = System.in.read();
        }
    }

    /** At the model's pace the compiler would still be at work on a decoder after minutes, so this leaves the model out. */
    private static void warmUp(Egress egress, Vocabulary vocabulary) throws StreamCutException {
        float[] logits = new float[vocabulary.size()];
        for (int token = 0; token < logits.length; token++) {
            logits[token] = -Math.abs(token - 500) / 8f;
        }
        try (Decoder decoder = egress.decoder(vocabulary)) {
            for (int request = 0; request < WARM_REQUESTS; request++) {
                String tier = request % 2 == 0 ? "free" : "paid";
                Receiver receiver = new Receiver(new CompletableFuture<>());
                Generation answer = decoder.open(
                        Intent.to("client").model("demo").tenant(tier).label("tier", tier),
                        Sampling.random().temperature(0.8).topP(0.9).maxTokens(8),
                        receiver);
                for (int step = 0; step < 8 && answer.state() != Generation.State.ENDED; step++) {
                    var _ = decoder.step(Tensor.of(logits, 1, logits.length), List.of(answer), new int[1]);
                }
                var _ = receiver.ended.join();
            }
        }
    }

    private record Receiver(CompletableFuture<Boolean> ended) implements Flow.Subscriber<Generation.Chunk> {
        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            subscription.request(Long.MAX_VALUE);
        }

        @Override
        public void onNext(Generation.Chunk chunk) {}

        @Override
        public void onError(Throwable cut) {
            ended.completeExceptionally(cut);
        }

        @Override
        public void onComplete() {
            ended.complete(true);
        }
    }
}
