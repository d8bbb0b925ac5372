package dev.holdgate.example.embeddings;

import dev.holdgate.DType;
import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Outcome;
import dev.holdgate.Part;
import dev.holdgate.Tensor;
import dev.holdgate.openai.ApiException;
import dev.holdgate.openai.EmbeddingHandler;
import dev.holdgate.openai.EmbeddingRequest;
import dev.holdgate.openai.Embeddings;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;

/** All that Holdgate adds to the server: the response is built from what was released, and from nothing else. */
record GatedEmbedder(EmbeddingHandler model, Egress egress) implements EmbeddingHandler {
    @Override
    public Embeddings embed(EmbeddingRequest request) throws ApiException {
        Embeddings exact = model.embed(request);
        long texts = request.texts().size();
        List<Long> shape = List.of(texts, (long) MiniLm.WIDTH);
        ByteBuffer response = ByteBuffer.allocate(exact.rows().capacity());
        Held held = egress.hold(
                Tensor.onHost(MemorySegment.ofBuffer(exact.rows()), DType.F32, texts, MiniLm.WIDTH),
                request.intent().into(Destination.buffer(response)));
        Outcome outcome = held.release().join();
        if (outcome instanceof Outcome.Pending pending) {
            held.cancel();
            outcome = pending.afterReview().join();
        }
        if (!outcome.orElseThrow().parts().equals(List.of(new Part(Part.Role.VALUES, DType.F32, shape, 0)))) {
            throw new IllegalStateException("this route returns whole F32 vectors, so its policy may only round them");
        }
        return new Embeddings(response.flip(), exact.promptTokens());
    }
}
