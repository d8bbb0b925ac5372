package dev.holdgate.ped.internal.rename;

import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.EntryCodec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What the state remembers of its policies. The CDDL is in {@code docs/formats.md}.
 *
 * @param rules those with limits: the latest policy's, and then those that are gone but may still have spending
 * @param names what the latest policy names, by the key of the selector, such as {@code tenant}
 */
public record RuleRecord(List<KnownRule> rules, Map<String, Set<String>> names) {
    /** Its file in a state directory. */
    public static final String FILE = "rules";

    private static final String MAGIC = "holdgate rules";

    /** Returns null if no policy has been adopted, or only by release 0.1.0. */
    public static @Nullable RuleRecord read(Disk disk, Path state) throws IOException {
        Path file = state.resolve(FILE);
        if (!disk.exists(file)) {
            return null;
        }
        try (Disk.Source source = disk.read(file)) {
            for (byte[] bytes = new byte[1 << 12]; ; bytes = new byte[bytes.length * 4]) {
                int length = source.read(0, bytes, 0, bytes.length);
                if (length < bytes.length) {
                    return decode(Arrays.copyOf(bytes, length), file.toString());
                }
            }
        }
    }

    /** Returns the name that each rule of the latest policy keeps its budgets and marks under. */
    public Map<String, String> keptAs() {
        Map<String, String> kept = new HashMap<>();
        rules.stream().filter(rule -> !rule.gone()).forEach(rule -> kept.put(rule.name(), rule.keptAs()));
        return kept;
    }

    public byte[] encode() {
        CborWriter body = new CborWriter().array(2).array(rules.size());
        for (KnownRule rule : rules) {
            body.array(6).text(rule.name()).text(rule.keptAs()).text(rule.renamedFrom());
            write(body.text(rule.fingerprint()), rule.selectors()).integer(rule.gone() ? 1 : 0);
        }
        byte[] bytes = write(body, names).toBytes();
        return new CborWriter()
                .array(4)
                .text(MAGIC)
                .integer(EntryCodec.VERSION)
                .bytes(bytes)
                .integer(checksum(bytes))
                .toBytes();
    }

    private static CborWriter write(CborWriter out, Map<String, Set<String>> values) {
        out.array(values.size());
        new TreeMap<>(values).forEach((key, all) -> out.array(2).text(key).texts(List.copyOf(new TreeSet<>(all))));
        return out;
    }

    /** Throws {@link StateException} if it is damaged or of a later version. */
    public static RuleRecord decode(byte[] stored, String place) {
        try {
            CborReader whole = new CborReader(stored);
            whole.array();
            if (!whole.text().equals(MAGIC)) {
                throw new MalformedCborException("it is of another format");
            }
            EntryCodec.requireVersion("record of rules", whole.integer());
            byte[] body = whole.bytes();
            if (whole.integer() != checksum(body)) {
                throw new MalformedCborException("it fails its checksum");
            }
            CborReader in = new CborReader(body).array(2);
            List<KnownRule> rules = new ArrayList<>();
            for (int left = in.array(); left > 0; left--) {
                rules.add(new KnownRule(
                        in.array(6).text(), in.text(), in.text(), in.text(), values(in), in.integer() != 0));
            }
            return new RuleRecord(rules, values(in));
        } catch (MalformedCborException e) {
            throw new StateException(
                    StateException.Kind.DAMAGED,
                    "the record of rules in " + place + " is damaged: " + e.getMessage(),
                    e);
        }
    }

    private static Map<String, Set<String>> values(CborReader in) throws MalformedCborException {
        Map<String, Set<String>> values = new TreeMap<>();
        for (int left = in.array(); left > 0; left--) {
            values.put(in.array(2).text(), new TreeSet<>(in.texts()));
        }
        return values;
    }

    private static long checksum(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return crc.getValue();
    }
}
