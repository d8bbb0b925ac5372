package dev.holdgate.djl;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Held;
import dev.holdgate.Producer;
import dev.holdgate.region.ManagedTensor;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@link ManagedTensor} reads the structs of real exporters: libtorch's unversioned ones, and NumPy's of DLPack 1. */
class DLPackExportersTest {
    private static final String TO_DLPACK = "_ZN2at8toDLPackERKNS_6TensorE";
    private static final long UNVERSIONED_DELETER_OFFSET = 56;
    private static final long VERSIONED_DELETER_OFFSET = 16;

    private final NDManager manager = Torch.newManager();
    private final AtomicInteger deletions = new AtomicInteger();
    private final Inbox inbox = new Inbox();
    private Site site;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        site = Inbox.emulatedSite(directory, Inbox.POLICY);
    }

    @AfterEach
    void close() {
        manager.close();
        site.awaitIdle();
        site.close();
    }

    private ManagedTensor fromTorch(NDArray array) {
        long struct = Native.call(Torch.SYMBOLS, TO_DLPACK, Torch.handle(array));
        return ManagedTensor.fromUnversionedDLPack(counted(struct, UNVERSIONED_DELETER_OFFSET), Producer.FINISHED);
    }

    private ManagedTensor fromNumPy(String expression) {
        return ManagedTensor.fromDLPack(counted(NumPy.export(expression), VERSIONED_DELETER_OFFSET), Producer.FINISHED);
    }

    /** Counts the calls of a struct's deleter, which still runs. */
    private long counted(long struct, long deleterOffset) {
        MemorySegment field = Native.at(struct + deleterOffset, Long.BYTES);
        MemorySegment deleter = MemorySegment.ofAddress(field.get(JAVA_LONG, 0));
        MemorySegment counting =
                Native.function(1, arguments -> deletions.incrementAndGet() == 1 ? Native.call(deleter, arguments) : 0);
        field.set(JAVA_LONG, 0, counting.address());
        return struct;
    }

    /** Holds a tensor, gives it back, and only then releases it. */
    private String release(ManagedTensor exported) {
        Held held;
        try (exported) {
            held = site.egress().hold(exported.tensor(), inbox.intent());
            assertThat(deletions).hasValue(0);
        }
        exported.close();
        String type = Inbox.release(held);
        assertThat(held.custody()).isEqualTo(Custody.EMULATED);
        assertThat(deletions).hasValue(1);
        return type;
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "...        | F32[2, 3, 4]",
                ":, -1      | F32[2, 4]",
                "1:, -1:    | F32[1, 1, 4]",
                "..., 1::2  | F32[2, 3, 2]",
                "1, 2, 3    | F32[]",
                ":, 1:1     | F32[2, 0, 4]"
            })
    void aViewFromLibtorchOutlivesItsArray(String index, String type) {
        NDArray view = manager.arange(24f).reshape(2, 3, 4).get(index);
        float[] expected = view.isEmpty() ? new float[0] : view.toFloatArray();
        ManagedTensor exported = fromTorch(view);
        manager.close();

        assertThat(release(exported)).isEqualTo(type);
        assertThat(inbox.floats()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "bool, BOOL",
        "uint8, U8",
        "uint16, U16",
        "uint32, U32",
        "uint64, U64",
        "int8, I8",
        "int16, I16",
        "int32, I32",
        "int64, I64",
        "float16, F16",
        "bfloat16, BF16",
        "float32, F32",
        "float64, F64",
        "complex64, C64"
    })
    void libtorchsTypesKeepTheirBits(String torch, DType dtype) {
        byte[] bytes = {1, 0, 0, 1, 1, 1, 0, 1};
        NDArray source = manager.create(bytes).duplicate();

        assertThat(release(fromTorch(Torch.viewAs(torch, source))))
                .isEqualTo(dtype + "[" + bytes.length / dtype.sizeBytes() + "]");
        assertThat(inbox.bytes()).isEqualTo(bytes);
    }

    @Test
    void libtorchGetsItsReferenceBackFromARefusal() {
        NDArray array = Torch.viewAs("complex128", manager.arange(4f));
        int references = Torch.references(Torch.storage(array));

        assertThatIllegalArgumentException().isThrownBy(() -> fromTorch(array)).withMessageContaining("has no DType");
        assertThat(deletions).hasValue(1);
        assertThat(Torch.references(Torch.storage(array))).isEqualTo(references);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cube                          | F32[2, 3, 4]",
                "cube[:, -1]                   | F32[2, 4]",
                "cube.T                        | F32[4, 3, 2]",
                "cube[1, 2, 3, ...]            | F32[]",
                "cube[:, 1:1]                  | F32[2, 0, 4]",
                "cube[:1][::-1]                | F32[1, 3, 4]",
                "broadcast_to(cube[1, 1], (2, 4)) | F32[2, 4]",
                "cube.astype(float16)[..., ::3] | F16[2, 3, 2]",
                "cube.astype(uint16)[1].T      | U16[4, 3]",
                "cube.astype(int64)[:, 1]      | I64[2, 4]",
                "(cube > 5)[0]                 | BOOL[3, 4]",
                "(cube * 1j)[0, :, 1]          | C64[3]"
            })
    void anArrayFromNumPyArrivesAsNumPyWouldWriteIt(String expression, String type) {
        assertThat(release(fromNumPy(expression))).isEqualTo(type);
        assertThat(inbox.bytes()).isEqualTo(NumPy.bytesOf(expression));
    }

    @Test
    void aReversedArrayIsRefusedAndGivenBack() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> fromNumPy("cube[::-1]"))
                .withMessageContaining("negative");
        assertThat(deletions).hasValue(1);
    }
}
