package dev.holdgate.bench.cpu;

import dev.holdgate.DType;
import dev.holdgate.Decoder;
import dev.holdgate.Egress;
import dev.holdgate.Tensor;
import dev.holdgate.bench.Deployment;
import dev.holdgate.bench.Requests;
import dev.holdgate.format.sampling.Draw;
import dev.holdgate.format.sampling.Logits;
import dev.holdgate.format.sampling.RowSampler;
import dev.holdgate.format.sampling.Share;
import dev.holdgate.region.Backends;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** One step of some {@link Requests}, governed or not. Both use the same sampler on the same logits. */
@State(Scope.Thread)
public abstract class DecodeStep {
    public static class Of32 extends DecodeStep {
        public Of32() {
            super(32);
        }
    }

    public static class Of256 extends DecodeStep {
        public Of256() {
            super(256);
        }
    }

    private final Tensor logits;
    private final int[] next;
    private final Tensor nextTokens;
    private final RowSampler sampler = new RowSampler();
    private final MemorySegment shares;
    private Deployment deployment;
    private Requests requests;
    private int position;

    DecodeStep(int rows) {
        this.logits = Requests.logits(rows, Requests.VOCABULARY);
        this.next = new int[rows];
        this.nextTokens = Tensor.onHost(MemorySegment.ofArray(next), DType.I32, rows);
        this.shares = Arena.ofAuto().allocate((long) rows * Share.BYTES, 64);
    }

    @Setup
    public void open() throws IOException {
        deployment = Deployment.start(Requests.POLICY, Egress.builder().backend(Backends.cpu()));
        requests = new Requests(deployment.egress(), next.length, Requests.VOCABULARY);
    }

    @Benchmark
    public Decoder.Step governed() {
        return requests.step(logits, nextTokens);
    }

    @Benchmark
    public void ungoverned(Blackhole results) {
        Logits layout = Logits.of(logits);
        position++;
        for (int row = 0; row < next.length; row++) {
            Draw draw = Requests.draw(row, position);
            next[row] = sampler.sample(layout, logits.memory(), row, draw, shares, (long) row * Share.BYTES);
        }
        results.consume(next);
    }

    @TearDown
    public void close() throws IOException {
        deployment.close();
    }
}
