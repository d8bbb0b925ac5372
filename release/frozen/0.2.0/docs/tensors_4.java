import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

long address;
long stream;
long batch;
long positions;
long vocabulary;

void main() throws Exception {
long last = address + F32.sizeBytes(positions - 1, vocabulary);
Tensor view = Tensor.onDevice(last, F32, new long[] {batch, vocabulary}, new long[] {positions * vocabulary, 1})
        .after(stream);
}
