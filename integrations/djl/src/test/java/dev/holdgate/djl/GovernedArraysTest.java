package dev.holdgate.djl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.ndarray.types.SparseFormat;
import ai.djl.util.passthrough.PassthroughNDManager;
import dev.holdgate.Batch;
import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Reduction;
import dev.holdgate.Rows;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GovernedArraysTest {
    private static final int QINT8 = 12;

    private final NDManager manager = Torch.newManager();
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

    private Held hold(NDArray array) {
        return GovernedArrays.hold(site.egress(), array, inbox.intent());
    }

    private void assertRefused(NDArray array, String cause) {
        assertThatIllegalArgumentException().isThrownBy(() -> hold(array)).withMessageContaining(cause);
    }

    private NDArray cube() {
        return manager.arange(24f).reshape(2, 3, 4);
    }

    @Test
    void anArrayMayBeOverwrittenAndClosedStraightAfterItsHold() {
        NDArray array = manager.create(new float[] {1, 2, 3});
        Held held = hold(array);
        array.muli(0);
        manager.close();

        assertThat(held.sourceReusable()).isDone();
        assertThat(inbox.bytes()).isEmpty();
        assertThat(Inbox.release(held)).isEqualTo("F32[3]");
        assertThat(inbox.floats()).containsExactly(1, 2, 3);
    }

    @Test
    void custodyIsEmulatedOnTheEmulatedBackendAndHostOnTheCpu(@TempDir Path directory) {
        try (Site cpu = Site.open(directory, Inbox.POLICY)) {
            List<Held> acts = List.of(hold(cube()), GovernedArrays.hold(cpu.egress(), cube(), inbox.intent()));
            acts.forEach(Held::cancel);

            assertThat(acts).map(Held::custody).containsExactly(Custody.EMULATED, Custody.HOST);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                ":, -1      | F32[2, 4]",
                "1          | F32[3, 4]",
                "..., 1::2  | F32[2, 3, 2]",
                "1, 2, 3    | F32[]",
                ":, 1:1     | F32[2, 0, 4]"
            })
    void aViewArrivesDense(String index, String type) {
        NDArray view = cube().get(index);

        assertThat(Inbox.release(hold(view))).isEqualTo(type);
        assertThat(inbox.floats()).isEqualTo(view.isEmpty() ? new float[0] : view.toFloatArray());
    }

    @Test
    void aTransposeAndABroadcastArriveInRowMajorOrder() {
        Inbox.release(hold(manager.arange(6f).reshape(2, 3).transpose()));
        Inbox.release(hold(manager.arange(2f).broadcast(2, 2)));

        assertThat(inbox.floats()).containsExactly(0, 3, 1, 4, 2, 5, 0, 1, 0, 1);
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
        "float8_e4m3fn, F8_E4M3",
        "float8_e4m3fnuz, F8_E4M3FNUZ",
        "float8_e5m2, F8_E5M2",
        "float8_e5m2fnuz, F8_E5M2FNUZ",
        "complex64, C64"
    })
    void everyTypeThatHasADTypeIsHeldBitForBit(String torch, DType dtype) {
        byte[] bytes = {1, 0, 0, 1, 1, 1, 0, 1, 0, 0, 1, 0, 1, 1, 0, 0};
        NDArray source = manager.create(bytes);

        assertThat(Inbox.release(hold(Torch.viewAs(torch, source))))
                .isEqualTo(dtype + "[" + bytes.length / dtype.sizeBytes() + "]");
        assertThat(inbox.bytes()).isEqualTo(bytes);
    }

    @Test
    void theShapeIsLibtorchsWhenDjlHasCachedAnother() {
        NDArray array = manager.arange(6f).reshape(2, 3);
        Shape cached = array.getShape();
        Torch.apply("aten::t_", array);

        assertThat(array.getShape()).isEqualTo(cached);
        assertThat(Inbox.release(hold(array))).isEqualTo("F32[3, 2]");
        assertThat(inbox.floats()).containsExactly(0, 3, 1, 4, 2, 5);
    }

    @Test
    void anArrayThatNeedsAGradientIsHeld() {
        NDArray array = manager.arange(2f);
        array.setRequiresGradient(true);
        Inbox.release(hold(array));

        assertThat(inbox.floats()).containsExactly(0, 1);
    }

    @Test
    void thePolicySeesTheArraysName() {
        NDArray array = cube();
        array.setName("hidden");

        assertThat(hold(array).release().join()).isInstanceOf(Denied.class);
        assertThat(inbox.bytes()).isEmpty();
    }

    @Test
    void theCallerMayAskForAReduction() {
        Held held = GovernedArrays.hold(
                site.egress(), cube().get(":, -1"), inbox.intent(), tensor -> tensor.reduced(Reduction.firstN(1)));

        assertThat(Inbox.release(held)).isEqualTo("F32[2, 1]");
        assertThat(inbox.floats()).containsExactly(8, 20);
    }

    @Test
    void eachRowOfAViewIsAnActOfItsOwn() {
        Inbox second = new Inbox();
        Batch batch = GovernedArrays.hold(
                site.egress(), cube().get(":, -1"), List.of(Rows.at(0, inbox.intent()), Rows.at(1, second.intent())));
        manager.close();

        assertThat(batch.sourceReusable()).isDone();
        assertThat(batch.acts()).map(Inbox::release).containsExactly("F32[4]", "F32[4]");
        assertThat(inbox.floats()).containsExactly(8, 9, 10, 11);
        assertThat(second.floats()).containsExactly(20, 21, 22, 23);
    }

    @Test
    void noReferenceIsLeftWhetherAHoldSucceedsIsDeniedOrThrows() {
        NDArray array = manager.arange(4f);
        int onStorage = Torch.references(Torch.storage(array));
        int onTensor = Torch.references(Torch.implementation(array));

        Inbox.release(hold(array));
        assertThat(GovernedArrays.hold(site.egress(), array, Intent.to("nowhere"))
                        .release()
                        .join())
                .isInstanceOf(Denied.class);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> GovernedArrays.hold(site.egress(), array, List.of(Rows.at(9, inbox.intent()))));
        GovernedArrays.hold(site.egress(), array, List.of(Rows.at(0, inbox.intent())))
                .cancel();

        assertThat(Torch.references(Torch.storage(array))).isEqualTo(onStorage);
        assertThat(Torch.references(Torch.implementation(array))).isEqualTo(onTensor);
    }

    @Test
    void whatIsNoLiveTensorOfPyTorchIsRefused() {
        NDArray closed = cube();
        closed.close();

        assertRefused(closed, "it is closed");
        assertRefused(manager.create(new String[] {"text"}), "strings");
        assertRefused(PassthroughNDManager.INSTANCE.create(new float[] {1}), "only the PyTorch engine");
        assertRefused(Torch.onMetaDevice(manager), "neither the CPU nor CUDA");
    }

    @Test
    void aTensorThatIsNotDenseIsRefused() {
        assertRefused(cube().toSparse(SparseFormat.COO), "sparse");
        assertRefused(Torch.apply("aten::to_mkldnn", cube(), 0), "MKL-DNN");
    }

    @Test
    void aTypeWithNoDTypeIsRefused() {
        assertRefused(Torch.apply("aten::quantize_per_tensor_dynamic", cube(), QINT8, 0), "quantised");
        assertRefused(Torch.viewAs("complex128", manager.zeros(new Shape(2), DataType.FLOAT64)), "has no DType");
    }

    @Test
    void aConjugatedOrNegatedViewIsRefusedUntilItIsDuplicated() {
        NDArray source = manager.arange(1f, 3f);
        NDArray conjugated = Torch.apply("aten::_conj", Torch.viewAs("complex64", source));
        NDArray negated = Torch.apply("aten::_neg_view", source);

        assertRefused(conjugated, "conjugated");
        assertRefused(negated, "negated");
        Inbox.release(hold(conjugated.duplicate()));
        Inbox.release(hold(negated.duplicate()));
        assertThat(inbox.floats()).containsExactly(1, -2, -1, -2);
    }
}
