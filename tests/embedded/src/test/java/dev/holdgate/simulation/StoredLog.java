package dev.holdgate.simulation;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.upokecenter.cbor.CBORObject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.zip.CRC32C;
import java.util.zip.GZIPInputStream;

/**
 * Reads the log from its documented format, with none of Holdgate's code, and remembers every consumption that it has seen.
 * It knows an act by its model, which is {@link #MODEL} and the act's serial number.
 */
final class StoredLog {
    static final String MODEL = "model-";

    private static final int SEGMENT = 0;
    private static final int VALIDATED = 1;
    private static final int CONSUMED = 2;
    private static final int POLICY_ADOPTED = 9;
    private static final int REVOKED = 10;
    private static final int LIFTED = 11;
    private static final int SUPERSEDED = 30;

    /** The index of each act's latest consumption, and of the latest change of epoch. */
    private final Map<Long, Long> consumedAt = new HashMap<>();

    private long epochAt;

    /** The frames that have been read of each segment. While they stay the same, reading goes on after them. */
    private final List<byte[]> seen = new ArrayList<>();

    private final Map<Long, Long> actOfValidation = new HashMap<>();
    private final Set<Long> spent = new HashSet<>();
    private final IdentityHashMap<byte[], byte[]> inflated = new IdentityHashMap<>();
    private long index;

    boolean isConsumed(long serial) {
        return consumedAt.containsKey(serial);
    }

    /** Tells whether no change of epoch has followed an act's latest consumption. */
    boolean isCurrent(long serial) {
        return consumedAt.getOrDefault(serial, Long.MAX_VALUE) > epochAt;
    }

    boolean hasReadCompressed() {
        return !inflated.isEmpty();
    }

    /** Reads as far as the first torn frame. */
    void read(Map<Path, Inode> names, Function<Inode, byte[]> contents) {
        Map<Long, byte[]> segments = new TreeMap<>();
        names.forEach((path, inode) -> {
            String name = path.getFileName().toString();
            if (name.endsWith(".seg")) {
                byte[] file = contents.apply(inode);
                boolean compressed = file.length > 1 && file[0] == 0x1f && file[1] == (byte) 0x8b;
                segments.put(
                        Long.parseLong(name, 0, name.indexOf('.'), 10),
                        compressed ? inflated.computeIfAbsent(file, StoredLog::inflate) : file);
            }
        });
        List<Long> numbers = List.copyOf(segments.keySet());
        List<byte[]> files = List.copyOf(segments.values());
        if (!continues(files)) {
            seen.clear();
            actOfValidation.clear();
            spent.clear();
            index = 0;
        }
        for (int i = Math.max(0, seen.size() - 1); i < files.size(); i++) {
            ByteBuffer frames = ByteBuffer.wrap(files.get(i)).position(i < seen.size() ? seen.get(i).length : 0);
            for (byte[] body; (body = nextBody(frames, numbers.get(i))) != null; index++) {
                if (body[1] == SEGMENT && item(body, 4) != index) {
                    return;
                }
                take(body);
            }
            if (frames.position() == 0) {
                return;
            }
            seen.subList(i, seen.size()).clear();
            seen.add(Arrays.copyOf(files.get(i), frames.position()));
        }
    }

    /** A compressed segment is whole from the moment that it has its name. */
    private static byte[] inflate(byte[] file) {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(file))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new AssertionError("a compressed segment is torn", e);
        }
    }

    private boolean continues(List<byte[]> files) {
        for (int i = 0; i < seen.size(); i++) {
            int differs = i < files.size() ? Arrays.mismatch(seen.get(i), files.get(i)) : 0;
            if (differs >= 0 && differs < seen.get(i).length) {
                return false;
            }
        }
        return true;
    }

    private void take(byte[] body) {
        // CBOR gives a number above 23 a byte of its own.
        switch (body[1] == 24 ? body[2] : body[1]) {
            case VALIDATED -> actOfValidation.put(index, serial(body));
            case SUPERSEDED -> spent.remove(actOfValidation.remove(item(body, 1)));
            case POLICY_ADOPTED, REVOKED, LIFTED -> epochAt = Math.max(epochAt, index);
            case CONSUMED -> {
                Long act = actOfValidation.get(item(body, 1));
                if (act == null || !spent.add(act)) {
                    throw new AssertionError(
                            "record " + index + " consumes what was not validated, or was consumed already");
                }
                consumedAt.merge(act, index, Math::max);
            }
            default -> {}
        }
    }

    private static long item(byte[] body, int position) {
        return CBORObject.DecodeFromBytes(body).get(position).AsInt64Value();
    }

    /** The text's length is in the byte before it. */
    private static long serial(byte[] validation) {
        String text = new String(validation, ISO_8859_1);
        int at = text.indexOf(MODEL);
        return Long.parseLong(text, at + MODEL.length(), at + (validation[at - 1] & 0x1f), 10);
    }

    private static byte[] nextBody(ByteBuffer frames, long segment) {
        int offset = frames.position();
        int length = frames.remaining() < 8 ? 0 : frames.getInt(offset);
        if (length < 2 || length > frames.remaining() - 8) {
            return null;
        }
        byte[] body = new byte[length];
        frames.get(offset + 8, body);
        CRC32C crc = new CRC32C();
        crc.update(body);
        if (frames.getInt(offset + 4) != (int) (crc.getValue() ^ offset ^ (segment * 0x9E3779B1L))) {
            return null;
        }
        frames.position(offset + 8 + length);
        return body;
    }
}
