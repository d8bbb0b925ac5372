import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

Decoder decoder;
List<Generation> requests;
long logits;
long nextTokens;
long stream;
int batch;
int vocabularySize;

void main() throws Exception {
Decoder.Step step = decoder.step(
        Tensor.onDevice(logits, DType.BF16, batch, vocabularySize).after(stream),
        requests,
        Tensor.onDevice(nextTokens, DType.I64, batch).after(stream));
}
