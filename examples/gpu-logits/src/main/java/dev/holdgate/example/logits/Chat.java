package dev.holdgate.example.logits;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Decoder;
import dev.holdgate.Egress;
import dev.holdgate.Generation;
import dev.holdgate.Intent;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.Token;
import dev.holdgate.Vocabulary;
import java.util.List;
import java.util.concurrent.Flow;
import java.util.stream.IntStream;

/** Generates an answer where the logits are. Only its tokens, and the log probabilities that the policy allows, leave. */
final class Chat implements Flow.Subscriber<Generation.Chunk> {
    private Chat() {}

    static void generate(Egress egress, Model model) throws StreamCutException {
        // A real model's comes from Vocabulary.load(tokenizerJson).
        Vocabulary vocabulary = Vocabulary.of(IntStream.range(0, Model.VOCABULARY)
                .mapToObj(id -> ("<" + id + ">").getBytes(UTF_8))
                .toList());
        Sampling sampling = Sampling.random().topP(0.9).seed(7).logprobs(5).maxTokens(3);
        try (Decoder decoder = egress.decoder(vocabulary)) {
            Generation answer = decoder.open(Intent.to("client").tenant("acme"), sampling, new Chat());
            while (answer.state() != Generation.State.ENDED) {
                // Both calls only queue work on the model's stream. A real engine leaves paused requests out.
                var _ = decoder.step(model.forward(), List.of(answer), model.nextTokens());
            }
            var _ = answer.outcome().join();
        }
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        IO.println("acme's answer");
        subscription.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(Generation.Chunk chunk) {
        for (Token token : chunk.tokens()) {
            IO.println("  " + token.text() + ": " + token.logprob().orElseThrow() + ", beside "
                    + token.alternatives().stream().map(Token::text).toList());
        }
    }

    @Override
    public void onError(Throwable failure) {
        IO.println("  cut short: " + failure.getMessage());
    }

    @Override
    public void onComplete() {}
}
