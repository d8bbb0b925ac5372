package dev.holdgate.example.embeddings;

import static java.util.Objects.requireNonNull;

import dev.holdgate.openai.ApiException;
import dev.holdgate.openai.EmbeddingHandler;
import dev.holdgate.openai.EmbeddingRequest;
import dev.holdgate.openai.Embeddings;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2q.AllMiniLmL6V2QuantizedEmbeddingModel;
import dev.langchain4j.model.output.Response;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;

/** The model by itself. */
final class MiniLm implements EmbeddingHandler {
    static final String NAME = "minilm";
    static final int WIDTH = 384;

    private static final int MAX_TEXT_CHARS = 32_768;
    private static final Pattern VISIBLE = Pattern.compile("[^\\p{Z}\\p{C}\\p{Mn}\\uFFFD]");

    private final EmbeddingModel model = new AllMiniLmL6V2QuantizedEmbeddingModel(Runnable::run);

    /** More runs at once than cores would only slow each other down. */
    private final Semaphore cores = new Semaphore(Runtime.getRuntime().availableProcessors(), true);

    /** Returns once the model has run. */
    MiniLm() {
        model.embed("ready");
    }

    /** The tokenizer drops spaces, controls and accents, and the model fails on a text that has nothing else. */
    private static boolean canEmbed(String text) {
        return text.length() <= MAX_TEXT_CHARS && VISIBLE.matcher(text).find();
    }

    @Override
    public Embeddings embed(EmbeddingRequest request) throws ApiException {
        List<String> texts = request.texts();
        if (request.dimensions().orElse(WIDTH) != WIDTH) {
            throw ApiException.invalid("dimensions", "can only be " + WIDTH);
        }
        if (!texts.stream().allMatch(MiniLm::canEmbed)) {
            throw ApiException.invalid(
                    "input", "has a string with nothing to embed, or of more than " + MAX_TEXT_CHARS + " characters");
        }
        ByteBuffer rows =
                ByteBuffer.allocate(texts.size() * WIDTH * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        FloatBuffer floats = rows.asFloatBuffer();
        int tokens = 0;
        for (String text : texts) {
            cores.acquireUninterruptibly();
            try {
                Response<Embedding> response = model.embed(text);
                floats.put(response.content().vector());
                tokens += requireNonNull(response.tokenUsage()).inputTokenCount();
            } finally {
                cores.release();
            }
        }
        return new Embeddings(rows, tokens);
    }
}
