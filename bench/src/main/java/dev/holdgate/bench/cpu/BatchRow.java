package dev.holdgate.bench.cpu;

import dev.holdgate.DType;
import dev.holdgate.Release;
import dev.holdgate.Rows;
import dev.holdgate.Tensor;
import dev.holdgate.bench.Gate;
import dev.holdgate.bench.Workload;
import dev.holdgate.region.Backends;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One row of a batch of embeddings for several tenants, which is held and released as one. */
@State(Scope.Thread)
public class BatchRow {
    private static final int ROWS = 256;
    private static final int TENANTS = 16;

    private final Tensor batch = Tensor.onHost(
            Workload.tensor((long) ROWS * Workload.SMALL_BYTES).memory(),
            DType.F32,
            ROWS,
            Workload.SMALL_BYTES / Float.BYTES);
    private final List<Rows> rows = IntStream.range(0, ROWS)
            .mapToObj(row -> Rows.at(row, Gate.INTENT.tenant("tenant-" + row % TENANTS)))
            .toList();
    private final ByteBuffer received = ByteBuffer.allocateDirect(ROWS * Workload.SMALL_BYTES);
    private Gate gate;

    @Setup
    public void open() throws IOException {
        gate = new Gate(Backends.cpu(), Gate.tensorPolicy("process"), received);
    }

    @Benchmark
    @OperationsPerInvocation(ROWS)
    public void governed() {
        received.clear();
        for (Release release : gate.egress().hold(batch, rows).release()) {
            var _ = release.join().orElseThrow();
        }
    }

    @TearDown
    public void close() throws IOException {
        gate.close();
    }
}
