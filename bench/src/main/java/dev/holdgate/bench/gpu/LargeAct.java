package dev.holdgate.bench.gpu;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** One large act into a registered buffer, from hold to outcome, beside a bare copy and beside measuring on the host. */
@SuppressWarnings("NullAway.Init") // The set-up calls open.
public class LargeAct extends ToBuffer {
    @Param("64")
    public int mebibytes;

    private MessageDigest sha256;

    @Override
    void open() throws IOException, NoSuchAlgorithmException {
        int bytes = mebibytes << 20;
        startWithBuffer(POLICY, bytes, bytes / Float.BYTES);
        var _ = deployment.egress().register(received); // Closing the controller ends it.
        sha256 = MessageDigest.getInstance("SHA-256");
    }

    @Benchmark
    public boolean copyAndHashTwice() {
        MemorySegment copy = output.fetch(1);
        return MessageDigest.isEqual(digest(copy), digest(copy));
    }

    private byte[] digest(MemorySegment bytes) {
        sha256.update(bytes.asByteBuffer());
        return sha256.digest();
    }
}
