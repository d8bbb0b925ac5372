package dev.holdgate.cli.tensorfile;

import static dev.holdgate.cli.tensorfile.TestFiles.noise;
import static dev.holdgate.cli.tensorfile.TestFiles.npy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.DType;
import dev.holdgate.Tensor;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Headers that NumPy no longer writes, or that other writers make, and that it reads. */
class NpySpellingTest extends ReaderTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "{u'descr': '<f4', u'fortran_order': False, u'shape': (2,), }",
                "{'descr': u'<f4', 'fortran_order': False, 'shape': (2L,)}",
                "{U\"shape\": (2,), r'descr': R'<f4', 'fortran_order': False}"
            })
    void aStringMayHaveAPrefix(String header) throws IOException {
        assertThat(bytes(read(npy(1, header, noise(8))).getFirst())).isEqualTo(noise(8));
    }

    @ParameterizedTest
    @CsvSource({
        "float32,F32",
        "single,F32",
        "f4,F32",
        "=f4,F32",
        "|f4,F32",
        "f,F32",
        "<f,F32",
        "float,F64",
        "<d,F64",
        "half,F16",
        "int64,I64",
        "int,I64",
        "<i,I32",
        "uint8,U8",
        "b,I8",
        "b1,BOOL",
        "?,BOOL",
        "bool,BOOL",
        "complex64,C64"
    })
    void aTypeMayHaveAnyOfItsNames(String descr, DType dtype) throws IOException {
        byte[] data = new byte[dtype.bits() / Byte.SIZE];
        data[0] = 1;

        Tensor tensor = read(npy(descr, false, "1,", data)).getFirst();

        assertThat(tensor.dtype()).isEqualTo(dtype);
        assertThat(bytes(tensor)).isEqualTo(data);
    }

    @Test
    void aLetterMayBeBigEndian() throws IOException {
        assertThat(bytes(read(npy(">h", false, "1,", new byte[] {1, 2})).getFirst()))
                .containsExactly(2, 1);
    }

    @ParameterizedTest
    @CsvSource({
        "object,pickled",
        "complex128,wider than complex64",
        "<D,wider than complex64",
        "longdouble,floats other than",
        "str,strings",
        "datetime64[ns],datetime64 values",
        "bfloat16,unknown type",
        "foo,unknown type",
        ">float32,unknown type"
    })
    void anotherTypeIsRefusedForWhatItIs(String descr, String words) {
        assertRefused(npy(descr, false, "1,", noise(8)), words);
    }
}
