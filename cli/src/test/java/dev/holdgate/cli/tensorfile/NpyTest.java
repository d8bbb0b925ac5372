package dev.holdgate.cli.tensorfile;

import static dev.holdgate.cli.tensorfile.TestFiles.noise;
import static dev.holdgate.cli.tensorfile.TestFiles.npy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.DType;
import dev.holdgate.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NpyTest extends ReaderTest {
    private static final String PLAIN = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }";

    @ParameterizedTest
    @CsvSource({
        "|b1,BOOL",
        "|u1,U8",
        "<u1,U8",
        "|i1,I8",
        "<u2,U16",
        "<i2,I16",
        "<u4,U32",
        "<i4,I32",
        "<u8,U64",
        "<i8,I64",
        "<f2,F16",
        "<f4,F32",
        "<f8,F64",
        "<c8,C64"
    })
    void readsEveryType(String descr, DType dtype) throws IOException {
        byte[] data = noise(dtype.bits());

        Tensor tensor = read(npy(descr, false, "2, 4", data)).getFirst();

        assertThat(tensor).hasToString(dtype + "[2, 4]");
        assertThat(tensor.format()).isEqualTo(Tensor.Format.NPY);
        assertThat(bytes(tensor)).isEqualTo(data);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void readsEveryVersion(int version) throws IOException {
        assertThat(bytes(read(npy(version, PLAIN, noise(8))).getFirst())).isEqualTo(noise(8));
    }

    @Test
    void readsHeadersAsOtherWritersSpellThem() throws IOException {
        String header = "{\"shape\":(1L,2L),\"fortran_order\":False,\"descr\":\"<f4\"}";

        assertThat(read(npy(1, header, noise(8)))).singleElement().hasToString("F32[1, 2]");
    }

    @Test
    void readsScalarsAndEmptyArrays() throws IOException {
        assertThat(read(npy(">f8", true, "", noise(8)))).singleElement().hasToString("F64[]");
        assertThat(read(npy(">f8", true, "3, 0, 2", noise(0)))).singleElement().hasToString("F64[3, 0, 2]");
    }

    @ParameterizedTest
    @CsvSource({"logits.npy,logits", "a.b.NPY,a.b", "bare,bare", ".npy,.npy", "__metadata__.npy,__metadata__.npy"})
    void theTensorHasTheFilesName(String file, String name) throws IOException {
        assertThat(read(Files.write(directory.resolve(file), npy(1, PLAIN, noise(8)))))
                .map(Tensor::name)
                .containsExactly(name);
    }

    @ParameterizedTest
    @CsvSource({">i2,4,21436587", ">f4,2,43218765", ">f8,1,87654321", ">c8,1,43218765"})
    void bigEndianValuesBecomeLittleEndian(String descr, int count, String order) throws IOException {
        byte[] data = {'1', '2', '3', '4', '5', '6', '7', '8'};

        assertThat(bytes(read(npy(descr, false, count + ",", data)).getFirst()))
                .asString()
                .isEqualTo(order);
    }

    @ParameterizedTest
    @ValueSource(strings = {"7,", "2,3", "1,5", "33,65", "2,3,4", "3,1,2,5,1", "34,2,3,4,35"})
    void fortranOrderKeepsEveryValueAtItsIndex(String tuple) throws IOException {
        int[] shape = Stream.of(tuple.split(",")).mapToInt(Integer::parseInt).toArray();
        int count = Arrays.stream(shape).reduce(1, Math::multiplyExact);
        for (String descr : new String[] {"|u1", "<f2", "<f4", ">f4", "<i8", ">i8"}) {
            int width = descr.charAt(2) - '0';
            byte[] stored = noise(count * width);
            byte[] expected = new byte[stored.length];
            for (int i = 0; i < stored.length; i++) {
                int place = descr.startsWith(">") ? width - 1 - i % width : i % width;
                expected[rowMajorIndex(i / width, shape) * width + place] = stored[i];
            }

            assertThat(bytes(read(npy(descr, true, tuple, stored)).getFirst()))
                    .as(descr)
                    .isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "|O,pickled Python objects",
        "<U2,strings",
        "|S8,strings",
        "<M8[ns],datetime64",
        "<m8[s],timedelta64",
        "<V2,bfloat16",
        "<c16,complex",
        "<f16,'<f16'",
        "<x8,unknown type"
    })
    void refusesOtherTypesByName(String descr, String words) {
        assertRefused(npy(descr, false, "1,", noise(8)), words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
                    '<f4';   [('x', '<f4')];               structured array
                    '<f4';   [('x', '|O')];                pickled Python objects
                    '<f4';   __import__('os');             expected a short string
                    (2,);    (3,);                         truncated
                    (2,);    (1,);                         trailing bytes
                    (2,);    (-2,);                        expected a dimension
                    (2,);    (1 2);                        expected ','
                    (2,);    (4294967296, 4294967296);     overflows
                    (2,);    (2,), 'shape': (2,);          duplicate key: 'shape'
                    False;   0;                            expected True or False
                    };       } x;                          expected the end
                    'shape': (2,),;   "";                  needs descr, fortran_order and shape
                    """)
    void refusesABadHeader(String part, String replacement, String words) {
        assertRefused(npy(1, PLAIN.replace(part, replacement), noise(8)), words);
    }

    @Test
    void refusesWhatIsPastItsLimits() {
        assertRefused(npy(4, PLAIN, noise(8)), "version 4.0");
        assertRefused(npy(2, PLAIN + " ".repeat(1 << 20), noise(8)), "the limit is 1048576");
        assertRefused(npy("<f8", false, "1,".repeat(65), noise(8)), "more than 64 dimensions");
    }

    @Test
    void refusesEveryTruncation() {
        assertEveryTruncationIsRefused(npy(1, PLAIN, noise(8)));
    }

    @Test
    void damageGivesARefusalAndNeverACrash() throws IOException {
        assertThat(refusalsAfterDamage(npy(">i2", true, "2, 3", noise(12)), 500))
                .isPositive();
    }

    private static int rowMajorIndex(int columnMajor, int[] shape) {
        int index = 0;
        int rest = columnMajor;
        for (int length : shape) {
            index = index * length + rest % length;
            rest /= length;
        }
        return index;
    }
}
