package dev.holdgate.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.DType;
import dev.holdgate.Decoder;
import dev.holdgate.Egress;
import dev.holdgate.Generation;
import dev.holdgate.Intent;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.Tensor;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Revocation;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.testing.DriverDouble;
import dev.holdgate.testing.Framework;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What crosses from the GPU for 256 requests of three tenants, byte for byte, and what it takes. */
@Tag("double")
class OnGpuTest {
    private static final String POLICY = """
            version: 1
            destinations:
              client: {type: caller}
            rules:
              - {name: free, effect: allow, class: DATA_EXPORT, to: client, custody: device, tenant: free}
              - name: paid
                effect: allow
                class: DATA_EXPORT
                to: client
                custody: device
                tenant: [paid, revoked]
                logprobs: {top: 2, otherwise: reduce}
            """;
    private static final List<String> TENANTS = List.of("free", "paid", "revoked");
    private static final int REQUESTS = 256;
    private static final int FREE = 86;
    private static final int PAID = 85;
    private static final int REVOKED = 85;

    // A measurement; then a verdict, with a token alone or with room for all of its log probabilities.
    private static final int RECORD_BYTES = 48;
    private static final int FREE_BYTES = RECORD_BYTES + 16 + 4;
    private static final int PAID_BYTES = RECORD_BYTES + 16 + 176;

    private final Script script = new Script(List.of());
    private final List<Answer> answers = new ArrayList<>();
    private final List<Generation> requests = new ArrayList<>();
    private EmbeddedPed ped;
    private Egress egress;
    private Decoder decoder;
    private Tensor logits;
    private Tensor next;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException, StreamCutException {
        DriverDouble.reset();
        ped = EmbeddedPed.open(Files.writeString(directory.resolve("policy.yaml"), POLICY), directory.resolve("state"));
        egress = Egress.builder()
                .backend(Backends.cuda(0, PoolLimits.defaults().capacityBytes(1 << 20)))
                .ped(ped)
                .build();
        decoder = egress.decoder(script.vocabulary());
        for (int i = 0; i < REQUESTS; i++) {
            Sampling sampling =
                    i % 3 == 0 ? Sampling.greedy() : Sampling.greedy().logprobs(5);
            answers.add(new Answer());
            requests.add(decoder.open(Intent.to("client").tenant(TENANTS.get(i % 3)), sampling, answers.getLast()));
        }
        float[] row = script.row('a', 'b', 'c', 'd');
        long address = Framework.upload(MemorySegment.ofArray(row).toArray(ValueLayout.JAVA_BYTE));
        logits = Tensor.onDevice(address, DType.F32, new long[] {REQUESTS, row.length}, new long[] {0, 1})
                .after(0);
        next = Tensor.onDevice(Framework.upload(new byte[4 * REQUESTS]), DType.I32, REQUESTS)
                .after(0);
    }

    @AfterEach
    void close() {
        assertThat(egress.fault()).isEmpty();
        egress.close();
    }

    private void step(int rows) {
        var _ = decoder.step(logits, requests.subList(0, rows), next).token(0);
    }

    /** Ends the requests that are left, and checks what each client has. */
    private void assertAnswers(int tokens, int revokedTokens) {
        requests.forEach(Generation::finish);
        for (int i = 0; i < REQUESTS; i++) {
            Answer answer = answers.get(i);
            if (i % 3 == 2) {
                assertThat(answer.cut().code()).isEqualTo(Code.REVOCATION_STATE_MISMATCH);
                assertThat(answer.text()).hasSizeLessThanOrEqualTo(revokedTokens);
                continue;
            }
            int alternatives = i % 3 == 0 ? 0 : 2;
            assertThat(answer.whole()).isEqualTo("a".repeat(tokens));
            assertThat(answer.tokens()).hasSize(tokens).allSatisfy(token -> {
                assertThat(token.logprob().isPresent()).isEqualTo(alternatives > 0);
                assertThat(token.alternatives()).hasSize(alternatives);
            });
        }
    }

    @Test
    void onlyWhatIsPermittedCrossesAndNothingForARevokedRequest() {
        DriverDouble.restartCounts();
        step(REQUESTS);
        assertThat(DriverDouble.bytesToHost()).isEqualTo(FREE * FREE_BYTES + (PAID + REVOKED) * PAID_BYTES);

        ped.revoke(Revocation.tenant("revoked"));
        DriverDouble.restartCounts();
        for (int i = 0; i < 3; i++) {
            step(REQUESTS);
        }

        assertAnswers(4, 1);
        assertThat(DriverDouble.bytesToHost()).isEqualTo(3 * (FREE * FREE_BYTES + PAID * PAID_BYTES));
    }

    @Test
    void theEngineRunsAheadOfAStalledStreamAndOnlyRecordsCrossForRequestsRevokedMeanwhile() {
        DriverDouble.stall("sample_rows");
        DriverDouble.restartCounts();
        for (int i = 0; i < 5; i++) {
            var _ = decoder.step(logits, requests, next);
        }
        assertThat(DriverDouble.launches()).isEqualTo(5);
        assertThat(DriverDouble.synchronisations()).isZero();
        assertThat(DriverDouble.bytesToHost()).isZero();

        ped.revoke(Revocation.tenant("revoked"));
        DriverDouble.resume();

        assertAnswers(5, 0);
        assertThat(DriverDouble.bytesToHost())
                .isEqualTo(5 * (FREE * FREE_BYTES + PAID * PAID_BYTES + REVOKED * RECORD_BYTES));
    }

    @Test
    void aStepTakesThreeLaunchesWhateverItsSize() {
        for (int rows : new int[] {1, 32, REQUESTS}) {
            DriverDouble.restartCounts();

            step(rows);

            Site.await(() -> DriverDouble.launches("wipe") > 0);
            assertThat(DriverDouble.launches("sample_rows")).isOne();
            assertThat(DriverDouble.launches("release_samples")).isOne();
            assertThat(DriverDouble.launches()).isEqualTo(3);
        }
    }
}
