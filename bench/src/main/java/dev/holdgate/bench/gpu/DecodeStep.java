package dev.holdgate.bench.gpu;

import dev.holdgate.Decoder;
import dev.holdgate.region.Backends;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;

/** One governed step, until the host has each row's token. Its baseline is {@link PyTorchStep}. */
public class DecodeStep extends Decoding {
    @Override
    void open() throws IOException {
        startDecoding(Backends.cuda(0));
    }

    /** Returns how many rows had a token. */
    @Benchmark
    public int governed() {
        Decoder.Step step = requests.step(output.tensor(), nextTokens);
        int tokens = 0;
        for (int row = 0; row < rows; row++) {
            tokens += step.token(row).isPresent() ? 1 : 0;
        }
        if (tokens < rows) {
            throw new IllegalStateException("only " + tokens + " of " + rows + " rows had a token");
        }
        return tokens;
    }
}
