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

    @Benchmark
    public void governed() {
        Decoder.Step step = requests.step(output.tensor(), nextTokens);
        for (int row = 0; row < rows; row++) {
            requests.awaitToken(step, row);
        }
    }
}
