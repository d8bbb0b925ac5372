package dev.holdgate.ped.internal.log;

import static dev.holdgate.assurance.fuzz.Format.require;
import static dev.holdgate.assurance.fuzz.Format.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdgate.assurance.fuzz.Format;
import dev.holdgate.assurance.fuzz.MemoryDisk;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.checkpoint.Signer;
import dev.holdgate.ped.internal.checkpoint.Statement;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Revocation;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Compressed segments, and the notes that the owner signs about them. */
public enum Archives implements Format {
    COMPRESSED_SEGMENT,
    /** The lines of a summary, which are signed here. */
    SUMMARY,
    /** The lines of a note of deletion, which are signed here. */
    DELETION;

    private static final Signer SIGNER = Signer.fromSeed("holdgate/fuzz", new byte[Signer.SEED_BYTES]);
    private static final List<Verifier> KEYS = List.of(SIGNER.verifier());
    private static final Path STATE = Path.of("state");
    private static final Path FILE = STATE.resolve("log").resolve(Deletion.FILE);
    private static final int MAX_INFLATED_BYTES = 1 << 17;

    @Override
    public boolean read(byte[] input) throws IOException {
        return switch (this) {
            case COMPRESSED_SEGMENT -> segment(input);
            case SUMMARY -> summary(signed("holdgate segment summary, version 1", input));
            case DELETION -> deletion(signed("holdgate deletion, version 1", input));
        };
    }

    /** Reads in any order must agree with one pass of the JDK's, and so must finding damage. */
    private static boolean segment(byte[] input) throws IOException {
        Disk.Source file = new MemoryDisk().with(FILE, input).read(FILE);
        require(SegmentSummary.read(file, KEYS) == null);
        byte[] whole;
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(input))) {
            whole = in.readNBytes(MAX_INFLATED_BYTES);
        } catch (IOException _) {
            try (GzipSource source = new GzipSource(file, FILE)) {
                var _ = source.stream().readAllBytes();
            } catch (DamageException _) {
                return false;
            }
            throw new AssertionError("damage was not found");
        }
        if (whole.length == MAX_INFLATED_BYTES) {
            return true;
        }
        try (GzipSource source = new GzipSource(file, FILE)) {
            // The header's time, flags and system can be anything, so they choose the reads.
            for (int at = 4; at < 10; at++) {
                int position = Byte.toUnsignedInt(input[at]) * (1 + whole.length / 200);
                byte[] part = new byte[Byte.toUnsignedInt(input[13 - at])];
                int count = source.read(position, part, 0, part.length);
                int from = Math.min(position, whole.length);
                require(Arrays.equals(part, 0, count, whole, from, Math.min(from + part.length, whole.length)));
            }
        }
        return true;
    }

    private static byte[] signed(String title, byte[] lines) throws IOException {
        return Statement.sign(SIGNER, title, List.of(new String(lines, UTF_8)));
    }

    private static boolean summary(byte[] note) throws IOException {
        SegmentSummary summary;
        try {
            summary = SegmentSummary.read(
                    new MemoryDisk().with(FILE, compressed(note)).read(FILE), KEYS);
        } catch (IOException | StateException _) {
            return false;
        }
        if (summary != null) {
            Disk.Source again = new MemoryDisk()
                    .with(FILE, compressed(summary.sign(SIGNER)))
                    .read(FILE);
            require(summary.equals(SegmentSummary.read(again, KEYS)));
        }
        return summary != null;
    }

    private static byte[] compressed(byte[] note) throws IOException {
        MemoryDisk disk = new MemoryDisk();
        try (GzipWriter out = new GzipWriter(disk.open(FILE))) {
            byte[] frame = Frames.of(EntryCodec.encode(new Entry.Synced(1)), 1, 0);
            out.write(frame, frame.length);
            out.finish(note);
        }
        return disk.bytes(FILE);
    }

    private static boolean deletion(byte[] note) throws IOException {
        MemoryDisk disk = new MemoryDisk().with(FILE, note);
        Deletion deletion;
        try {
            deletion = requireNonNull(Deletion.read(new LogFiles(disk, STATE), KEYS));
        } catch (DamageException _) {
            return false;
        }
        require(deletion.equals(Deletion.read(new LogFiles(disk.with(FILE, deletion.sign(SIGNER)), STATE), KEYS)));
        return true;
    }

    @Override
    public List<byte[]> seeds() throws IOException {
        Base64.Encoder base64 = Base64.getEncoder();
        String hash = base64.encodeToString(new byte[Digest.BYTES]);
        Entry change =
                new Entry.Revoked(1, 2, new Revocation(Revocation.Scope.TENANT, "acme"), new Attribution("bo", ""));
        return switch (this) {
            case COMPRESSED_SEGMENT -> {
                ByteArrayOutputStream bare = new ByteArrayOutputStream();
                try (OutputStream out = new GZIPOutputStream(bare)) {
                    out.write(hash.repeat(1000).getBytes(UTF_8));
                }
                yield List.of(bare.toByteArray(), compressed(signed("another title", new byte[] {'1'})));
            }
            case SUMMARY ->
                texts(String.join(
                        "\n",
                        "1",
                        "0",
                        hash,
                        "9",
                        hash,
                        "5",
                        "6",
                        "0",
                        "1",
                        base64.encodeToString(EntryCodec.encode(change))));
            case DELETION -> texts(String.join("\n", "1", "2", "9", hash, "30", "5"));
        };
    }
}
