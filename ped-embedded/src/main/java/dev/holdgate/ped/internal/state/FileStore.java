package dev.holdgate.ped.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.format.Utf8Text;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Sha256;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.spi.state.Store;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file for each value. Each is replaced by a rename, so a writer need not own the state directory. */
public record FileStore(Disk disk, Path state) implements Store {
    /** Release 0.1.0 kept only MCP pins here. */
    static final String NAME = "pins";

    @Override
    public @Nullable String get(String namespace, String key) throws IOException {
        return get(hashedName(namespace, key));
    }

    List<Digest> hashedNames() throws IOException {
        Path values = state.resolve(NAME);
        return (disk.exists(values) ? disk.list(values) : List.<String>of())
                .stream()
                        .filter(name -> name.matches("[0-9a-f]{64}\\.json"))
                        .map(name -> Digest.of(HexFormat.of().parseHex(name, 0, 2 * Digest.BYTES)))
                        .toList();
    }

    @Nullable
    String get(Digest name) throws IOException {
        Path file = file(name);
        if (!disk.exists(file)) {
            return null;
        }
        try (Disk.Source source = disk.read(file)) {
            ByteArrayOutputStream all = new ByteArrayOutputStream();
            byte[] block = new byte[1 << 14];
            for (int length = block.length; length == block.length && all.size() <= 4L * MAX_VALUE_CHARS; ) {
                length = source.read(all.size(), block, 0, block.length);
                all.write(block, 0, length);
            }
            return Utf8Text.ofFile(all.toByteArray(), "the stored value");
        }
    }

    @Override
    public void put(String namespace, String key, String value) throws IOException {
        Path file = file(hashedName(namespace, key));
        byte[] bytes = Store.checkedValue(value).getBytes(UTF_8);
        disk.createDirectory(state);
        disk.createDirectory(state.resolve(NAME));
        disk.syncDirectory(state);
        disk.replace(file, bytes);
    }

    /** A key is any text, so it is never part of a path. */
    private static Digest hashedName(String namespace, String key) {
        byte[] name = Store.storedName(namespace, key).getBytes(UTF_8);
        return new Sha256().of(name, name.length);
    }

    private Path file(Digest name) {
        return state.resolve(NAME).resolve(name + ".json");
    }
}
