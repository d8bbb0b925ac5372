package dev.holdgate.bench.cpu;

import dev.holdgate.bench.Workload;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** The {@link Floor} of each benchmark of {@link SmallAct}. That of throughput is also the floor of a {@link BatchRow}. */
@State(Scope.Thread)
public class SmallFloors {
    private Floor one;
    private Floor many;

    @Setup
    public void open() throws IOException {
        one = new Floor(1, Floor.DESCRIPTOR_BYTES);
        many = new Floor(Workload.IN_FLIGHT, Floor.DESCRIPTOR_BYTES);
    }

    @Benchmark
    public void latency(Blackhole results) throws IOException {
        one.release(results);
    }

    @Benchmark
    @OperationsPerInvocation(Workload.IN_FLIGHT)
    public void throughput(Blackhole results) throws IOException {
        many.release(results);
    }

    @Benchmark
    public void durableLatency(Blackhole results) throws IOException {
        latency(results);
        one.sync();
    }

    @Benchmark
    @OperationsPerInvocation(Workload.IN_FLIGHT)
    public void durableThroughput(Blackhole results) throws IOException {
        throughput(results);
        many.sync();
    }

    @TearDown
    public void close() throws IOException {
        try (Floor _ = one) {
            many.close();
        }
    }
}
