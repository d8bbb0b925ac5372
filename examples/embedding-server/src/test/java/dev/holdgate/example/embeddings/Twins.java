package dev.holdgate.example.embeddings;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.openai.EmbeddingHandler;
import dev.holdgate.openai.EmbeddingRequest;
import dev.holdgate.openai.Embeddings;
import dev.holdgate.openai.OpenAiServer;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;

/** The server without Holdgate and with it, on one model, for {@code bench/run overhead}. They stop when the input ends. */
final class Twins {
    /** At the model's pace the compiler would still be at work after minutes, so this text is answered from memory. */
    private static final List<String> WARM = List.of("warm");

    private Twins() {}

    /** Takes the policy and the state directory. */
    static void main(String[] arguments) throws Exception {
        MiniLm real = new MiniLm();
        Embeddings canned = real.embed(new EmbeddingRequest(WARM, OptionalInt.empty(), Intent.to("internal")));
        EmbeddingHandler model = request -> request.texts().equals(WARM) ? canned : real.embed(request);
        try (Egress egress = open(arguments[0], arguments[1]);
                Egress idle = open(arguments[0], arguments[1] + "-idle");
                OpenAiServer without = Main.serve(0, model, idle);
                OpenAiServer with = Main.serve(0, new GatedEmbedder(model, egress), egress)) {
            IO.println(without.url() + "\n" + with.url());
            var _ = System.in.read();
        }
    }

    private static Egress open(String policy, String state) {
        return Egress.builder()
                .backend(Backends.cpu())
                .ped(EmbeddedPed.open(Path.of(policy), Path.of(state)))
                .build();
    }
}
