package dev.holdgate.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Refusal;
import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.format.Utf8Text;
import dev.holdgate.format.digest.Sha256;
import dev.holdgate.format.json.Json;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.LogFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileOwnerAttributeView;
import java.nio.file.attribute.UserPrincipal;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The API keys of a state directory. Each is a file in {@code clients} with the key's hash, and is read at each request, so
 * that no lock is needed and a change takes effect at once. Any thread or process may call.
 */
public final class ApiKeys {
    private static final long VERSION = 1;
    private static final int ID_BYTES = 8;
    private static final int SECRET_BYTES = 32;
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final Pattern ID = Pattern.compile("[0-9a-f]{" + 2 * ID_BYTES + "}");
    private static final Pattern KEY = Pattern.compile("hg_(" + ID + ")_[0-9a-f]{" + 2 * SECRET_BYTES + "}");

    /** What is stored of a key. The key is random and long, so a plain hash cannot be reversed. */
    public record Entry(String id, String tenant, Map<String, String> labels, String created, String sha256) {}

    private final Disk disk = Disk.system();
    private final Path state;
    private final Path directory;

    public ApiKeys(Path state) {
        this.state = state;
        this.directory = state.resolve("clients");
    }

    /** Returns a key's ID, given that or the key itself. */
    public static Optional<String> idOf(String text) {
        Matcher key = KEY.matcher(text);
        return key.matches() ? Optional.of(key.group(1)) : Optional.of(text).filter(ID.asMatchPredicate());
    }

    /** Makes a key, and returns it once it would survive a loss of power. */
    public String add(String tenant, Map<String, String> labels) throws IOException {
        byte[] random = new byte[ID_BYTES + SECRET_BYTES];
        new SecureRandom().nextBytes(random);
        String id = HexFormat.of().formatHex(random, 0, ID_BYTES);
        String key = "hg_" + id + "_" + HexFormat.of().formatHex(random, ID_BYTES, random.length);
        JsonLine entry = new JsonLine()
                .put("version", VERSION)
                .put("sha256", hash(key))
                .put("tenant", tenant)
                .putLabels("labels", labels)
                .put("created", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
        disk.createDirectory(directory);
        disk.replace(directory.resolve(id), (entry + "\n").getBytes(UTF_8));
        // Under sudo these would be root's, and the server could not read them.
        // The state directory itself is root's if it is a volume's root.
        Path log = state.resolve(LogFiles.LOG);
        UserPrincipal owner = Files.getOwner(Files.exists(log) ? log : state);
        if (!owner.equals(Files.getOwner(directory.resolve(id))) && "root".equals(System.getProperty("user.name"))) {
            for (Path made : List.of(directory, directory.resolve(id))) {
                Files.getFileAttributeView(made, FileOwnerAttributeView.class, LinkOption.NOFOLLOW_LINKS)
                        .setOwner(owner);
            }
        }
        return key;
    }

    /** Returns them oldest first. */
    public List<Entry> list() throws IOException {
        List<Entry> entries = new ArrayList<>();
        for (String name : disk.exists(directory) ? disk.list(directory) : List.<String>of()) {
            if (ID.matcher(name).matches()) {
                read(name).ifPresent(entries::add);
            }
        }
        entries.sort(Comparator.comparing(Entry::created).thenComparing(Entry::id));
        return entries;
    }

    /** Reads no key's file, so a damaged one is no error. */
    public boolean isEmpty() throws IOException {
        return !disk.exists(directory) || disk.list(directory).stream().noneMatch(ID.asMatchPredicate());
    }

    /** Returns whether there was a key with this {@linkplain #idOf ID}. */
    public boolean remove(String id) throws IOException {
        boolean found = Files.deleteIfExists(directory.resolve(id));
        if (found) {
            disk.syncDirectory(directory);
        }
        return found;
    }

    /** Returns the entry of a key that a client has given. */
    public Optional<Entry> find(String key) throws IOException {
        Matcher parts = KEY.matcher(key);
        return parts.matches()
                ? read(parts.group(1))
                        .filter(entry -> MessageDigest.isEqual(
                                entry.sha256.getBytes(UTF_8), hash(key).getBytes(UTF_8)))
                : Optional.empty();
    }

    private static String hash(String key) {
        return HexFormat.of().formatHex(Sha256.newEngine().digest(key.getBytes(UTF_8)));
    }

    private Optional<Entry> read(String id) throws IOException {
        Path file = directory.resolve(id);
        try (InputStream in = Files.newInputStream(file)) {
            Map<String, Object> stored = Json.parse(Utf8Text.ofFile(in.readNBytes(MAX_FILE_BYTES), file.toString()))
                    .requireObject()
                    .members();
            if (!(stored.get("version") instanceof Long version && version == VERSION)) {
                throw new IOException(
                        file + " is not of version " + VERSION + ": it is damaged, or from a later release");
            }
            if (stored.get("tenant") instanceof String tenant
                    && stored.get("labels") instanceof Map<?, ?> labels
                    && stored.get("created") instanceof String created
                    && stored.get("sha256") instanceof String sha256) {
                Map<String, String> texts = new TreeMap<>();
                labels.forEach((key, value) -> texts.put(key.toString(), value.toString()));
                return Optional.of(new Entry(id, tenant, texts, created, sha256));
            }
            throw new IOException(file + " is damaged");
        } catch (NoSuchFileException _) {
            return Optional.empty();
        } catch (Refusal e) {
            throw new IOException(file + " is damaged", e);
        }
    }
}
