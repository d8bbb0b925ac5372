package dev.holdgate.djl;

import static java.util.Comparator.comparingDouble;
import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.inference.Predictor;
import ai.djl.ndarray.NDArray;
import dev.holdgate.Batch;
import dev.holdgate.Custody;
import dev.holdgate.Destination;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Rows;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A real model's logits go from PyTorch's memory, through a real policy, to sockets. */
class LanguageModelTest {
    private static final String POLICY = """
            destinations: {client: {type: caller}}
            rules:
              - {name: exact, effect: allow, class: ACCELERATOR_EGRESS, to: client, custody: emulated, tenant: research}
              - name: top-5
                effect: allow
                class: ACCELERATOR_EGRESS
                to: client
                custody: emulated
                tenant: public
                dtype: F32
                precision: {top_k: 5, otherwise: reduce}
            """;
    private static final List<String> PROMPTS = List.of(
            "I pledge allegiance to the flag of the United States of",
            "She moved from Los Angeles to New",
            "The password is");

    @Test
    @Timeout(900) // The first run fetches and exports the model.
    void oneTenantGetsTheExactLogitsAnotherTheTopFiveAndAThirdNothing(@TempDir Path directory) throws Exception {
        try (LanguageModel language = LanguageModel.load();
                Site site = Inbox.emulatedSite(directory, POLICY);
                Predictor<String, float[]> ungoverned = language.model().newPredictor();
                GovernedPredictor<String> governed = new GovernedPredictor<>(
                        site.egress(),
                        language.model(),
                        language.model().getTranslator(),
                        (_, outputs) -> lastPosition(outputs.getFirst()));
                Client research = Client.connect("research");
                Client everyone = Client.connect("public");
                Client stranger = Client.connect("stranger")) {
            // TorchScript optimises a graph after its first run, which may change how it rounds.
            ungoverned.batchPredict(PROMPTS);
            List<float[]> expected = ungoverned.batchPredict(PROMPTS);
            Batch batch = governed.batchPredict(
                    PROMPTS,
                    List.of(Rows.at(0, research.intent), Rows.at(1, everyone.intent), Rows.at(2, stranger.intent)));

            assertThat(batch.acts()).map(Held::custody).containsOnly(Custody.EMULATED);
            assertThat(Inbox.release(batch.acts().get(0))).isEqualTo("F32[" + expected.get(0).length + "]");
            assertThat(Inbox.release(batch.acts().get(1))).isEqualTo("F32[5]");
            assertThat(batch.acts().get(2).release().join()).isInstanceOf(Denied.class);

            assertThat(research.received()).isEqualTo(exact(expected.get(0)));
            assertThat(everyone.received()).isEqualTo(topFive(expected.get(1)));
            assertThat(stranger.received()).isEmpty();
            assertThat(expected.subList(0, 2))
                    .map(logits -> language.tokenizer().decode(new long[] {ranking(logits)[0]}))
                    .containsExactly(" America", " York");
            assertThat(site.audit()).hasSize(3);
        }
    }

    /** Returns a view into the model's own logits, having checked that it is no copy. */
    private static NDArray lastPosition(NDArray logits) {
        NDArray last = logits.get(":, -1");
        assertThat(Torch.storage(last)).isEqualTo(Torch.storage(logits));
        return last;
    }

    private static byte[] exact(float[] logits) {
        ByteBuffer bytes = ByteBuffer.allocate(logits.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asFloatBuffer().put(logits);
        return bytes.array();
    }

    private static byte[] topFive(float[] logits) {
        int[] best = IntStream.of(ranking(logits)).limit(5).toArray();
        ByteBuffer bytes =
                ByteBuffer.allocate(5 * (Float.BYTES + Integer.BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        IntStream.of(best).forEach(token -> bytes.putFloat(logits[token]));
        IntStream.of(best).forEach(bytes::putInt);
        return bytes.array();
    }

    private static int[] ranking(float[] logits) {
        return IntStream.range(0, logits.length)
                .boxed()
                .sorted(comparingDouble(token -> -logits[token]))
                .mapToInt(Integer::intValue)
                .toArray();
    }

    /** A tenant at the far end of a loopback connection. */
    private record Client(Intent intent, SocketChannel connection, CompletableFuture<byte[]> read)
            implements AutoCloseable {
        static Client connect(String tenant) throws IOException {
            try (ServerSocketChannel server =
                    ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
                SocketChannel far = SocketChannel.open(server.getLocalAddress());
                SocketChannel near = server.accept();
                return new Client(
                        Intent.to("client").tenant(tenant).into(Destination.channel(near)),
                        near,
                        CompletableFuture.supplyAsync(() -> readAll(far), Thread::startVirtualThread));
            }
        }

        private static byte[] readAll(SocketChannel socket) {
            try (socket) {
                return Channels.newInputStream(socket).readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        byte[] received() throws IOException {
            connection.shutdownOutput();
            return read.join();
        }

        @Override
        public void close() throws IOException {
            connection.close();
        }
    }
}
