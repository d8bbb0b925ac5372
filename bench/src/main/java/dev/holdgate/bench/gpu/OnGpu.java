package dev.holdgate.bench.gpu;

import dev.holdgate.DType;
import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Release;
import dev.holdgate.Tensor;
import dev.holdgate.bench.Deployment;
import dev.holdgate.bench.Gate;
import dev.holdgate.bench.Workload;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import java.io.IOException;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What the GPU benchmarks share: an output, and a controller with every check on that may release it to a client. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // The set-up calls open.
public abstract class OnGpu {
    static final String POLICY = Gate.tensorPolicy("process") + "    custody: device\n";

    /** The next output fits while the last is still being wiped. */
    private static final int OUTPUTS_IN_POOL = 4;

    Output output;
    Deployment deployment;

    /** It refuses here too, since JMH can be asked for any benchmark by name. */
    @Setup
    public void setUp() throws Exception {
        var _ = RealGpu.require();
        open();
    }

    /** Sets the output and the deployment, and prepares whatever else the benchmarks need. */
    abstract void open() throws Exception;

    /** Starts with an output of random floats. */
    final void start(String policy, Destination client, long... shape) throws IOException {
        output = new Output(
                Tensor.onHost(Workload.tensor(DType.F32.sizeBytes(shape)).memory(), DType.F32, shape));
        PoolLimits pool = PoolLimits.defaults();
        long capacityBytes = OUTPUTS_IN_POOL * Math.max(output.tensor().sizeBytes(), 1 << 20);
        deployment = Deployment.start(
                policy,
                Egress.builder()
                        .backend(Backends.cuda(0, pool.capacityBytes(capacityBytes)))
                        .destination("client", client));
    }

    final Release release() {
        return deployment.egress().hold(output.tensor(), Gate.INTENT).release();
    }

    @TearDown
    public void close() throws IOException {
        try (Output _ = output) {
            deployment.close();
        }
    }
}
