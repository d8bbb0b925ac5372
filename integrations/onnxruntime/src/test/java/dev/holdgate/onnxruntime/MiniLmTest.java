package dev.holdgate.onnxruntime;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.djl.huggingface.tokenizers.Encoding;
import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import com.sun.management.ThreadMXBean;
import dev.holdgate.Batch;
import dev.holdgate.Custody;
import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Rows;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.testkit.HuggingFace;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real all-MiniLM-L6-v2, held from the runtime's own memory and released to sockets. */
class MiniLmTest {
    private static final String MODEL = "Xenova/all-MiniLM-L6-v2";
    private static final int WIDTH = 384;
    private static final List<String> TEXTS = List.of(
            "The cat sits on the mat.",
            "A kitten is resting on a small rug by the door.",
            "Interest rates rose again in the third quarter.");

    private static HuggingFaceTokenizer tokenizer;
    private static OrtSession model;
    private static Egress egress;
    private static GovernedSession governed;

    @BeforeAll
    static void open(@TempDir Path directory) throws IOException, OrtException {
        tokenizer = HuggingFaceTokenizer.builder()
                .optTokenizerPath(HuggingFace.file(MODEL, "tokenizer.json"))
                .optPadding(true)
                .build();
        model = OrtEnvironment.getEnvironment()
                .createSession(Graph.withPooling(Files.readAllBytes(HuggingFace.file(MODEL, "onnx/model.onnx"))));
        Path policy = Files.writeString(directory.resolve("policy.yaml"), """
                version: 1
                destinations: {client: {type: caller}}
                rules:
                  - {name: exact, effect: allow, class: ACCELERATOR_EGRESS, to: client, custody: emulated, tenant: internal}
                  - name: coarse
                    effect: allow
                    class: ACCELERATOR_EGRESS
                    to: client
                    custody: emulated
                    tenant: partner
                    dtype: F32
                    precision: {mantissa_bits: 7, otherwise: reduce}
                """);
        egress = Egress.builder()
                .backend(Backends.emulated(PoolLimits.defaults().capacityBytes(16 << 20)))
                .ped(EmbeddedPed.open(policy, directory.resolve("state")))
                .build();
        governed = new GovernedSession(egress, model);
    }

    @AfterAll
    static void close() throws OrtException {
        if (governed != null) {
            egress.close();
            model.close();
            tokenizer.close();
        }
    }

    @Test
    void oneTenantGetsTheModelsOwnBitsAndAnotherGetsThemRounded() throws Exception {
        Map<String, OnnxTensor> inputs = tokenise(TEXTS);
        for (String output : List.of("last_hidden_state", "embedding")) {
            int[] exact = bits(ungoverned(inputs, output));
            try (Client internal = new Client(exact.length);
                    Client partner = new Client(exact.length)) {
                for (Intent intent : List.of(internal.as("internal"), partner.as("partner"))) {
                    Held held = governed.run(inputs, Map.of(output, intent)).get(output);
                    assertThat(held.custody()).isEqualTo(Custody.EMULATED);
                    held.release().join().orElseThrow();
                }

                assertThat(bits(internal.received())).isEqualTo(exact);
                assertThat(bits(partner.received())).isEqualTo(rounded(exact)).isNotEqualTo(exact);
            }
        }
    }

    @Test
    void twoTenantsShareOneBatch() throws Exception {
        Map<String, OnnxTensor> inputs = tokenise(TEXTS);
        ByteBuffer exact = ungoverned(inputs, "embedding");
        int rowBytes = WIDTH * Float.BYTES;
        try (Client internal = new Client(WIDTH);
                Client partner = new Client(WIDTH)) {
            Batch batch = governed.run(
                    inputs,
                    "embedding",
                    List.of(Rows.at(0, internal.as("internal")), Rows.at(2, partner.as("partner"))));
            batch.release().forEach(release -> release.join().orElseThrow());

            assertThat(bits(internal.received())).isEqualTo(bits(exact.slice(0, rowBytes)));
            assertThat(bits(partner.received())).isEqualTo(rounded(bits(exact.slice(2 * rowBytes, rowBytes))));
        }
    }

    @Test
    void theGraphPoolsEachTextsOwnTokensIntoAUnitVector() throws OrtException {
        ByteBuffer pooled = ungoverned(tokenise(TEXTS), "embedding");
        ByteBuffer unpadded = ungoverned(tokenise(TEXTS.subList(0, 1)), "last_hidden_state");
        double[] sums = new double[WIDTH];
        for (int i = 0; i < unpadded.remaining() / Float.BYTES; i++) {
            sums[i % WIDTH] += unpadded.getFloat(i * Float.BYTES);
        }
        double length = Math.sqrt(
                IntStream.range(0, WIDTH).mapToDouble(i -> sums[i] * sums[i]).sum());

        for (int i = 0; i < WIDTH; i++) {
            assertThat((double) pooled.getFloat(i * Float.BYTES)).isCloseTo(sums[i] / length, within(1e-5));
        }
        assertThat(similarity(pooled, 0, 1)).isGreaterThan(0.4);
        assertThat(similarity(pooled, 0, 2)).isLessThan(0.2);
    }

    @Test
    void noCopyOfAnOutputIsMadeOnTheHeap() throws Exception {
        Map<String, OnnxTensor> inputs =
                tokenise(Collections.nCopies(12, String.join(" ", TEXTS).repeat(4)));
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long start = threads.getTotalThreadAllocatedBytes();
        ByteBuffer exact = ungoverned(inputs, "last_hidden_state");
        assertThat(threads.getTotalThreadAllocatedBytes() - start)
                .as("the count sees the copy that the Java API makes")
                .isGreaterThanOrEqualTo(exact.remaining());

        long allocatedBytes = 0;
        // The first round loads classes.
        for (int round = 0; round < 2; round++) {
            try (Client client = new Client(exact.remaining() / Float.BYTES)) {
                start = allocatedOutsideTheLog(threads);
                governed.run(inputs, Map.of("last_hidden_state", client.as("internal")))
                        .get("last_hidden_state")
                        .release()
                        .join()
                        .orElseThrow();
                allocatedBytes = allocatedOutsideTheLog(threads) - start;
                assertThat(client.received().mismatch(exact)).isEqualTo(-1);
            }
        }
        assertThat(allocatedBytes)
                .as("by all other threads, from run to socket")
                .isLessThan(exact.remaining() / 8);
    }

    /** The thread that signs the log is given no output, and what it allocates grows with how long the model takes. */
    private static long allocatedOutsideTheLog(ThreadMXBean threads) {
        long[] signers = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("holdgate-log-seal"))
                .mapToLong(Thread::threadId)
                .toArray();
        long theirs = Arrays.stream(threads.getThreadAllocatedBytes(signers)).sum();
        return threads.getTotalThreadAllocatedBytes() - theirs;
    }

    private static Map<String, OnnxTensor> tokenise(List<String> texts) throws OrtException {
        Encoding[] encodings = tokenizer.batchEncode(texts);
        return Map.of(
                "input_ids", tensor(encodings, Encoding::getIds),
                "attention_mask", tensor(encodings, Encoding::getAttentionMask),
                "token_type_ids", tensor(encodings, Encoding::getTypeIds));
    }

    private static OnnxTensor tensor(Encoding[] encodings, Function<Encoding, long[]> field) throws OrtException {
        return OnnxTensor.createTensor(
                OrtEnvironment.getEnvironment(), Stream.of(encodings).map(field).toArray(long[][]::new));
    }

    private static ByteBuffer ungoverned(Map<String, OnnxTensor> inputs, String output) throws OrtException {
        try (OrtSession.Result result = model.run(inputs, Collections.singleton(output))) {
            return ((OnnxTensor) result.get(0)).getByteBuffer().order(LITTLE_ENDIAN);
        }
    }

    private static int[] bits(ByteBuffer values) {
        int[] bits = new int[values.remaining() / Float.BYTES];
        values.duplicate().order(LITTLE_ENDIAN).asIntBuffer().get(bits);
        return bits;
    }

    /** Rounds to 7 bits of fraction, ties to even, in floating point where Holdgate uses integers. */
    private static int[] rounded(int[] bits) {
        return IntStream.of(bits)
                .map(word -> {
                    float value = Float.intBitsToFloat(word);
                    double step = Math.scalb(1.0, Math.getExponent(value) - 7);
                    return Float.floatToRawIntBits((float) (Math.rint(value / step) * step));
                })
                .toArray();
    }

    private static double similarity(ByteBuffer rows, int one, int other) {
        return IntStream.range(0, WIDTH)
                .mapToDouble(i -> rows.getFloat((one * WIDTH + i) * Float.BYTES)
                        * rows.getFloat((other * WIDTH + i) * Float.BYTES))
                .sum();
    }

    /** Both ends of a TCP connection on loopback. What arrives is kept off the heap. */
    private static final class Client implements AutoCloseable {
        private final SocketChannel near;
        private final SocketChannel far;
        private final FutureTask<ByteBuffer> reading;

        Client(int floats) throws IOException {
            try (ServerSocketChannel server =
                    ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
                far = SocketChannel.open(server.getLocalAddress());
                near = server.accept();
            }
            // One more than is due, so that an excess shows.
            ByteBuffer inbox = ByteBuffer.allocateDirect((floats + 1) * Float.BYTES);
            reading = new FutureTask<>(() -> {
                int read = 0;
                while (read >= 0 && inbox.hasRemaining()) {
                    read = far.read(inbox);
                }
                return inbox.flip();
            });
            Thread.ofPlatform().start(reading);
        }

        Intent as(String tenant) {
            return Intent.to("client").tenant(tenant).into(Destination.channel(near));
        }

        ByteBuffer received() throws Exception {
            near.shutdownOutput();
            return reading.get();
        }

        @Override
        public void close() throws IOException {
            try (far) {
                near.close();
            }
        }
    }
}
