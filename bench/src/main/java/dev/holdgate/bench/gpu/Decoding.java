package dev.holdgate.bench.gpu;

import dev.holdgate.Backend;
import dev.holdgate.DType;
import dev.holdgate.Egress;
import dev.holdgate.Tensor;
import dev.holdgate.bench.Deployment;
import dev.holdgate.bench.Requests;
import java.io.IOException;
import org.openjdk.jmh.annotations.Param;

/** Some {@link Requests} whose logits are on the GPU. */
@SuppressWarnings("NullAway.Init") // The set-up calls open.
public abstract class Decoding extends OnGpu {
    @Param("256")
    public int rows;

    Requests requests;
    Tensor nextTokens;

    final void startDecoding(Backend backend) throws IOException {
        output = new Output(Requests.logits(rows, Requests.VOCABULARY));
        nextTokens = output.zeros(DType.I64, rows);
        deployment = Deployment.start(Requests.POLICY, Egress.builder().backend(backend));
        requests = new Requests(deployment.egress(), rows, Requests.VOCABULARY);
    }
}
