package dev.holdgate.ped.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Code;
import dev.holdgate.Refusal;
import dev.holdgate.format.Utf8Text;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Hmac;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.log.Health;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.platform.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Keyed hashes, which stand in the log for values that it may not hold. The key is made when it is first needed.
 * Any thread may call, but none that holds the journal's monitor.
 */
final class Pseudonyms {
    static final String NAME = "secret";
    private static final String HEADER = "# holdgate secret, version 1\n";
    private static final int KEY_BYTES = 32;

    private final Disk disk;
    private final Path file;
    private final Platform platform;
    private final boolean inUse;
    private final Health health;
    private volatile byte @Nullable [] key;

    /** With pseudonyms in use, a new key would forget every duplicate and what each subject has had disclosed. */
    Pseudonyms(LogFiles files, Platform platform, Health health, boolean inUse) {
        this.health = health;
        this.disk = files.disk();
        this.file = files.state().resolve(NAME);
        this.platform = platform;
        this.inUse = inUse;
    }

    Digest of(String text) throws Refusal {
        byte[] known = key;
        return Digest.of(Hmac.sha256(known == null ? load() : known).doFinal(text.getBytes(UTF_8)));
    }

    byte[] derivedKey(String use) throws Refusal {
        byte[] known = key;
        return Hmac.derivedKey(known == null ? load() : known, use);
    }

    byte @Nullable [] keyIfMade() throws IOException {
        try {
            return inUse || disk.exists(file) ? readOrMake() : null;
        } catch (Refusal unusable) {
            throw new IOException(unusable.denied().reason(), unusable);
        }
    }

    private synchronized byte[] load() throws Refusal {
        try {
            byte[] known = key;
            known = known == null ? readOrMake() : known;
            key = known;
            return known;
        } catch (IOException e) {
            throw health.fail(e);
        }
    }

    private byte[] readOrMake() throws IOException, Refusal {
        byte[] stored = disk.readAll(file, 1024);
        if (stored == null && !inUse) {
            byte[] made = platform.randomBytes(KEY_BYTES);
            disk.replace(file, (HEADER + HexFormat.of().formatHex(made) + "\n").getBytes(UTF_8));
            return made;
        }
        String text = stored == null ? "" : decode(stored);
        if (!text.matches(HEADER + "\\p{XDigit}{64}\n")) {
            throw new Refusal(
                    Code.PROTECTED_STATE_MISMATCH,
                    "state:secret",
                    "the state's secret cannot be used: " + file + " is missing, damaged or of a later version",
                    "Restore that file.");
        }
        // Whoever made it may have died before its name was synced.
        disk.syncDirectory(file.resolveSibling(""));
        return HexFormat.of().parseHex(text.substring(HEADER.length()).strip());
    }

    private String decode(byte[] stored) {
        try {
            return Utf8Text.ofFile(stored, file.toString());
        } catch (IOException _) {
            return "";
        }
    }
}
