package dev.holdgate.embedded;

import static dev.holdgate.DType.F32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Reduction;
import dev.holdgate.Release;
import dev.holdgate.Rows;
import dev.holdgate.Tensor;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import dev.holdgate.testing.ExactReduction;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A batch on the host is left for its caller to deliver, and arrives whether or not the caller comes. */
class HostBatchTest {
    private static final String POLICY = """
            version: 1
            destinations: {client: {type: buffer}}
            rules:
              - name: rounded
                effect: allow
                class: ACCELERATOR_EGRESS
                to: client
                dtype: F32
                precision: {mantissa_bits: 7, otherwise: reduce}
            """;
    private static final int ROWS = 37;
    private static final int COLUMNS = 384;

    private final byte[] bytes = ExactReduction.awkward(F32, ROWS * COLUMNS, new Random(1));
    private final ByteBuffer expected =
            ByteBuffer.wrap(ExactReduction.of(Reduction.mantissaBits(7), F32, COLUMNS, bytes));
    private final ByteBuffer received = ByteBuffer.allocate(bytes.length);
    private Egress egress;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        Path policy = Files.writeString(directory.resolve("policy.yaml"), POLICY);
        egress = Egress.builder()
                .backend(Backends.cpu())
                .ped(EmbeddedPed.open(policy, directory.resolve("state")))
                .destination("client", Destination.buffer(received))
                .build();
    }

    @AfterEach
    void close() {
        egress.close();
    }

    private List<Release> release() {
        List<Rows> rows = IntStream.range(0, ROWS)
                .mapToObj(row -> Rows.at(row, Intent.to("client").tenant("t" + row % 3)))
                .toList();
        return egress.hold(Tensor.onHost(MemorySegment.ofArray(bytes), F32, ROWS, COLUMNS), rows)
                .release();
    }

    @Test
    void theRowsKeepTheirOrderWhicheverIsWaitedForFirst() {
        assertThat(release().reversed()).map(Release::join).hasOnlyElementsOfType(Outcome.Released.class);
        assertThat(received.flip()).isEqualTo(expected);
    }

    @Test
    void theRowsArriveAlthoughNobodyWaits() throws InterruptedException {
        CountDownLatch ended = new CountDownLatch(ROWS);
        egress.addListener(_ -> ended.countDown());

        assertThat(release()).hasSize(ROWS);

        assertThat(ended.await(30, TimeUnit.SECONDS)).isTrue();
        assertThat(received.flip()).isEqualTo(expected);
    }
}
