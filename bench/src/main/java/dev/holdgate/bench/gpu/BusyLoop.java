package dev.holdgate.bench.gpu;

import dev.holdgate.Refusal;
import dev.holdgate.bench.Requests;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.region.Backends;
import dev.holdgate.spi.backend.BackendProvider;
import dev.holdgate.spi.backend.Regions;
import dev.holdgate.spi.backend.Sampler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/**
 * A loop of matrix products with a step of sampling after each, queued ahead as an engine does. Times are for one turn. The
 * ungoverned loop launches the same sampling kernel and copies the tokens to the host.
 */
@OperationsPerInvocation(BusyLoop.TURNS)
@SuppressWarnings("NullAway.Init") // The set-up calls open.
public class BusyLoop extends Decoding {
    static final int TURNS = 8;

    private Regions regions;
    private Sampler sampler;
    private Runnable product;
    private int position;

    /** A second backend for the bare sampler would compete with the first for the GPU's queues. */
    @Override
    void open() throws IOException {
        BackendProvider cuda = (BackendProvider) Backends.cuda(0);
        startDecoding((BackendProvider) (platform, onFault) -> {
            regions = cuda.open(platform, onFault);
            return regions;
        });
        sampler = regions.sampler(false);
        product = product();
    }

    Runnable product() {
        return new MatrixProduct(output);
    }

    @Benchmark
    public void governed() {
        for (int turn = 0; turn < TURNS; turn++) {
            product.run();
            var _ = requests.step(output.tensor(), nextTokens);
        }
        output.synchronise();
    }

    @Benchmark
    public void ungoverned() throws Refusal {
        for (int turn = 0; turn < TURNS; turn++, position++) {
            product.run();
            List<@Nullable Draw> draws = new ArrayList<>(rows);
            for (int row = 0; row < rows; row++) {
                draws.add(Requests.draw(row, position));
            }
            sampler.sample(output.tensor(), draws, nextTokens).close();
            output.queueCopy(nextTokens);
        }
        output.synchronise();
    }

    @Override
    public void close() throws IOException {
        sampler.close();
        super.close();
    }
}
