package dev.holdgate.format.digest;

import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The hash that names a descriptor. One thread uses an instance. */
public final class Sha256 {
    private static final MessageDigest UNUSED = lookUp();

    private final MessageDigest engine = newEngine();
    private final byte[] hash = new byte[Digest.BYTES];

    public Sha256() {}

    /** Copying one is several times faster than looking the algorithm up. */
    public static MessageDigest newEngine() {
        try {
            return (MessageDigest) UNUSED.clone();
        } catch (CloneNotSupportedException _) {
            return lookUp();
        }
    }

    private static MessageDigest lookUp() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java platform has SHA-256", e);
        }
    }

    /** Hashes the first {@code length} bytes. */
    public Digest of(byte[] bytes, int length) {
        engine.update(bytes, 0, length);
        finish(engine, hash, 0);
        return Digest.of(hash);
    }

    /** Tells whether the first {@code length} bytes have this hash, without allocating. */
    public boolean matches(byte[] bytes, int length, Digest expected) {
        engine.update(bytes, 0, length);
        finish(engine, hash, 0);
        return expected.is(hash);
    }

    /** Ends a hash without allocating. */
    public static void finish(MessageDigest engine, byte[] into, int offset) {
        try {
            engine.digest(into, offset, Digest.BYTES);
        } catch (DigestException e) {
            throw new IllegalStateException("a SHA-256 hash has 32 bytes", e);
        }
    }
}
