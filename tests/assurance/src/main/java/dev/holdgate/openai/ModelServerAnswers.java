package dev.holdgate.openai;

import dev.holdgate.Sampling;
import dev.holdgate.Token;
import dev.holdgate.spi.AnswerStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;

/** Lets the fuzzer reach what parses a model server's answers, from their HTTP down. */
public final class ModelServerAnswers implements ModelAnswer.Texts {
    private ModelServerAnswers() {}

    /** The first byte picks the route, and how many bytes each read gives. */
    public static void read(byte[] input) throws IOException {
        int choice = input.length == 0 ? 0 : Byte.toUnsignedInt(input[0]);
        InputStream pieces = new ByteArrayInputStream(input, Math.min(1, input.length), input.length) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(length, 1 + choice / 3 * choice));
            }
        };
        try (ModelCall call = new ModelCall(
                new ModelCall.Connection(pieces, OutputStream.nullOutputStream(), pieces), Duration.ofMinutes(1))) {
            var _ = call.send(new byte[1], new byte[0]);
            if (choice % 3 == 2) {
                var _ = ModelVectors.read(call, 2);
            } else {
                ModelAnswer answer = new ModelAnswer(
                        choice % 3 == 0 ? Choices.CHAT : Choices.COMPLETION, true, 2, new ModelServerAnswers());
                var _ = answer.read(call, call.isEventStream());
                var _ = answer.finishReason();
            }
        } catch (ApiException e) {
            throw new AssertionError("nothing here runs out of room", e);
        }
    }

    @Override
    public boolean write(AnswerStream.Channel channel, String text, List<Token> tokens) {
        if (text.isEmpty()
                || tokens.stream()
                        .anyMatch(token -> token.logprob().orElse(0) > 0
                                || token.alternatives().size() > Sampling.MAX_LOGPROBS)) {
            throw new AssertionError("what makes no sense was passed on");
        }
        return true;
    }

    @Override
    public void toolCallGrew(int chars) {}

    @Override
    public void counted(long tokens) {}
}
