package dev.holdgate.cli.tensorfile;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.regex.Pattern;

/** Tells a file's format from its first bytes, and names the other kinds of file that people keep tensors in. */
final class Signatures {
    private static final int HEAD_BYTES = 128;
    private static final String PICKLE = "holds pickled Python objects, which can run code and are never read; "
            + "save the tensors as .safetensors or .npy";

    /** A length, then JSON. It is tried first, since a length can begin like any of the foreign kinds. */
    private static final Pattern SAFETENSORS = start(".{4}\\x00{4}\\s*\\{");

    private static final Pattern JSON = start("(\\xef\\xbb\\xbf)?\\s*\\{\\s*\"[^\\x00]");

    private static final List<Foreign> FOREIGN = List.of(
            new Foreign(
                    start("version https://git-lfs"),
                    "is a Git LFS pointer, not the file that it stands for; run 'git lfs pull'"),
            new Foreign(start("\\x80[\\x02-\\x05]"), PICKLE),
            new Foreign(
                    start("PK\\x03\\x04.*\\.pkl"),
                    "is a PyTorch archive (.pt), whose pickled objects can run code and are never read; "
                            + "save the tensors as .safetensors"),
            new Foreign(
                    start("PK(\\x03\\x04|\\x05\\x06)"),
                    "is a ZIP archive, such as NumPy's .npz; unzip it, and release each .npy file"),
            new Foreign(start("\\x1f\\x8b\\x08"), "is compressed with gzip; decompress it first"),
            new Foreign(start("GGUF"), "is a GGUF file; only .safetensors and .npy are read"),
            new Foreign(start("\\x89HDF"), "is an HDF5 file; only .safetensors and .npy are read"));

    /** The oldest pickle protocols have no signature. */
    private static final Pattern PICKLE_SUFFIX = Pattern.compile("(?i)\\.(pkl|pickle|pt|pth|ckpt|joblib)$");

    enum Format {
        SAFETENSORS,
        NPY,
        SHARD_INDEX
    }

    private Signatures() {}

    static Format formatOf(MemorySegment file, String fileName) throws BadFileException {
        String head = new String(
                file.asSlice(0, Math.min(HEAD_BYTES, file.byteSize())).toArray(JAVA_BYTE), ISO_8859_1);
        if (head.isEmpty()) {
            throw new BadFileException("the file is empty");
        }
        if (head.startsWith(Npy.MAGIC) || Npy.MAGIC.startsWith(head)) {
            return Format.NPY;
        }
        if (SAFETENSORS.matcher(head).lookingAt()) {
            return Format.SAFETENSORS;
        }
        for (Foreign foreign : FOREIGN) {
            if (foreign.signature().matcher(head).lookingAt()) {
                throw new BadFileException(foreign.refusal());
            }
        }
        if (JSON.matcher(head).lookingAt() || fileName.endsWith(".json")) {
            return Format.SHARD_INDEX;
        }
        if (PICKLE_SUFFIX.matcher(fileName).find()) {
            throw new BadFileException(PICKLE);
        }
        if (fileName.endsWith(".safetensors")) {
            // Its reader can say just what is wrong with it.
            return Format.SAFETENSORS;
        }
        throw new BadFileException("does not begin as a .safetensors or .npy file does, nor as a shard index");
    }

    private static Pattern start(String regex) {
        return Pattern.compile(regex, Pattern.DOTALL);
    }

    private record Foreign(Pattern signature, String refusal) {}
}
