package dev.holdgate.cli.receipt;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.digest.Blake3;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.format.tensor.FileFormat;
import dev.holdgate.format.tensor.Parts;
import dev.holdgate.ped.internal.audit.Content;
import dev.holdgate.ped.internal.merkle.VerificationException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** Compares a file with what an act released. */
public final class Payload {
    private static final MemorySegment AGE = MemorySegment.ofArray("age-encryption.org/".getBytes(US_ASCII));

    private Payload() {}

    /**
     * Accepts the released bytes, bare or behind the very header that they were delivered with. The digest does not
     * cover that header, and another type or shape would give the same bytes another meaning.
     */
    public static void verify(Path file, DigestKey key, ProvenRelease release)
            throws IOException, VerificationException {
        Content released = release.content();
        if (released.digest() == null) {
            throw new VerificationException("the act has no digest");
        }
        try (FileChannel channel = FileChannel.open(file);
                Arena arena = Arena.ofConfined()) {
            MemorySegment whole = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
            long headerBytes = whole.byteSize() - released.bytes();
            if (headerBytes < 0) {
                throw new VerificationException(
                        "it has " + whole.byteSize() + " bytes, and the act released " + released.bytes());
            }
            if (headerBytes > 0 && whole.mismatch(AGE) == AGE.byteSize()) {
                throw new VerificationException("it is still sealed; open it with 'age -d' first");
            }
            if (headerBytes > 0
                    && whole.asSlice(0, headerBytes)
                                    .mismatch(MemorySegment.ofArray(
                                            header(release.act().subject())))
                            >= 0) {
                throw new VerificationException("its header or its length is not the one that was delivered");
            }
            if (!Blake3.keyed(key, whole.asSlice(headerBytes)).equals(released.digest())) {
                throw new VerificationException("its bytes are not those released, or the digest key is another act's");
            }
        }
    }

    private static byte[] header(Subject released) throws VerificationException {
        Map<String, Value> attributes = released.attributes();
        if (attributes.get("format") instanceof Value.Text(String format)
                && attributes.get("tensor") instanceof Value.Text(String name)
                && attributes.get("dtype") instanceof Value.Text(String dtype)) {
            try {
                return FileFormat.valueOf(format.toUpperCase(Locale.ROOT)).header(name, Parts.of(released));
            } catch (IllegalArgumentException _) {
                throw new VerificationException("this release does not know " + dtype + " tensors in " + format);
            }
        }
        return new byte[0];
    }
}
