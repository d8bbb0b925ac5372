package dev.holdgate.ped.internal.policy.source;

import dev.holdgate.format.Utf8Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the files that a policy names, each once, and keeps their text. One thread uses it. */
public final class NamedFiles {
    static final int MAX_TOTAL_BYTES = 16 << 20;

    private final Path policyFile;
    private final SortedMap<String, String> texts = new TreeMap<>();
    private final Consumer<Path> beforeReading;
    private final @Nullable PolicyText stored;
    private long totalBytes;

    private NamedFiles(Path policyFile, Consumer<Path> beforeReading, @Nullable PolicyText stored) {
        this.policyFile = policyFile;
        this.beforeReading = beforeReading;
        this.stored = stored;
    }

    /** Reads from the disk. The listener hears of each file first, whether or not that exists. */
    public static NamedFiles beside(Path policyFile, Consumer<Path> beforeReading) {
        return new NamedFiles(policyFile, beforeReading, null);
    }

    /** Reads from a stored policy, and never from the disk. */
    public static NamedFiles within(PolicyText stored, Path policyFile) {
        return new NamedFiles(policyFile, _ -> {}, stored);
    }

    /** Returns where a file is. A relative path starts at the policy file's directory. */
    public Path locate(Path name) {
        return policyFile.resolveSibling(name);
    }

    /** Returns a file's text, without any byte order mark. The limit is a whole number of MiB. */
    public String read(Path name, int maxBytes) throws UnreadableException {
        String text = texts.get(name.toString());
        if (text == null) {
            text = stored == null
                    ? fromDisk(locate(name), maxBytes)
                    : stored.files().get(name.toString());
            if (text == null) {
                throw new UnreadableException("was not stored with the policy");
            }
            texts.put(name.toString(), text);
        }
        return text;
    }

    /** Returns the policy's text together with the files that have been read. */
    public PolicyText with(String policy) {
        return new PolicyText(policy, texts);
    }

    @SuppressWarnings("UnusedException") // The message says all that the policy's author needs.
    private String fromDisk(Path file, int maxBytes) throws UnreadableException {
        beforeReading.accept(file);
        if (!Files.isRegularFile(file)) {
            throw new UnreadableException(
                    Files.exists(file) ? "is not a file" : "does not exist; a relative path starts at the policy file");
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(maxBytes + 1);
            if (bytes.length > maxBytes) {
                throw new UnreadableException("is larger than the limit of " + (maxBytes >> 20) + " MiB");
            }
            totalBytes += bytes.length;
            if (totalBytes > MAX_TOTAL_BYTES) {
                throw new UnreadableException("takes the files that the policy names past their limit of "
                        + (MAX_TOTAL_BYTES >> 20) + " MiB in all");
            }
            return Utf8Text.withoutByteOrderMark(Utf8Text.decode(ByteBuffer.wrap(bytes)));
        } catch (CharacterCodingException e) {
            throw new UnreadableException("is not UTF-8");
        } catch (AccessDeniedException e) {
            throw new UnreadableException("cannot be read: permission is denied");
        } catch (IOException e) {
            throw new UnreadableException("cannot be read: " + e.getMessage());
        }
    }
}
