package dev.holdgate.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Refusal;
import dev.holdgate.format.digest.Hmac;
import dev.holdgate.spi.Gate;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Seals what a provider wants back on the next turn, such as signatures and reasoning blocks, so that it can travel in a
 * message without the application or its chat memory reading unscreened text. Only its length shows. It opens for the same
 * tenant wherever {@link Gate#derivedKey} gives the same keys. {@code docs/formats.md} has the format. Any thread may call.
 */
public final class ProviderState {
    private static final String PREFIX = "holdgate1.";
    private static final String KEY_USE = "chat provider state";
    private static final int SALT_BYTES = 24;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;
    private static final byte AS_UTF_8 = 0;
    private static final byte AS_CODE_UNITS = 1;
    private static final SecureRandom RANDOM = new SecureRandom();

    private ProviderState() {}

    /**
     * Returns the text sealed for the intent's tenant, in ASCII letters, digits, {@code .}, {@code -} and {@code _}.
     *
     * @throws NotReleasedException if the state's secret cannot be used
     */
    public static String seal(Egress egress, Intent intent, String plain) {
        byte[] salt = new byte[SALT_BYTES];
        RANDOM.nextBytes(salt);
        try {
            byte[] encrypted = cipher(Cipher.ENCRYPT_MODE, egress, intent, salt).doFinal(encode(plain));
            ByteBuffer all = ByteBuffer.allocate(SALT_BYTES + encrypted.length);
            return PREFIX
                    + Base64.getUrlEncoder()
                            .withoutPadding()
                            .encodeToString(all.put(salt).put(encrypted).array());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java platform cannot use AES-GCM", e);
        }
    }

    /**
     * Returns what was sealed. Returns nothing if the text was never sealed, has been changed, or was sealed for another
     * tenant or under another secret.
     *
     * @throws NotReleasedException if the state's secret cannot be used
     */
    public static Optional<String> open(Egress egress, Intent intent, String sealed) {
        byte[] all = bytesOf(sealed);
        if (all.length <= SALT_BYTES + TAG_BYTES) {
            return Optional.empty();
        }
        try {
            return Optional.of(decode(cipher(Cipher.DECRYPT_MODE, egress, intent, Arrays.copyOf(all, SALT_BYTES))
                    .doFinal(all, SALT_BYTES, all.length - SALT_BYTES)));
        } catch (AEADBadTagException _) {
            return Optional.empty();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java platform cannot use AES-GCM", e);
        }
    }

    /** Returns whether a text is marked as sealed, whether or not it opens. Such a text is of no use to a provider. */
    public static boolean isSealed(String text) {
        return text.startsWith(PREFIX);
    }

    private static byte[] bytesOf(String sealed) {
        try {
            return Base64.getUrlDecoder().decode(isSealed(sealed) ? sealed.substring(PREFIX.length()) : "");
        } catch (IllegalArgumentException _) {
            return new byte[0];
        }
    }

    /** Each message has a key of its own, so the nonce can be fixed and no number of messages wears the root key out. */
    private static Cipher cipher(int mode, Egress egress, Intent intent, byte[] salt) throws GeneralSecurityException {
        byte[] key;
        try {
            key = Hmac.sha256(Gate.of(egress).derivedKey(KEY_USE)).doFinal(salt);
        } catch (Refusal refusal) {
            throw new NotReleasedException(refusal.denied(), null);
        }
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
                mode,
                new SecretKeySpec(key, "AES"),
                new GCMParameterSpec(TAG_BYTES * Byte.SIZE, new byte[NONCE_BYTES]));
        cipher.updateAAD((PREFIX + intent.tenant().orElse("")).getBytes(UTF_8));
        return cipher;
    }

    /** UTF-8 would lose a lone surrogate, which a provider's JSON can spell. */
    private static byte[] encode(String text) {
        if (UTF_8.newEncoder().canEncode(text)) {
            byte[] bytes = text.getBytes(UTF_8);
            return ByteBuffer.allocate(1 + bytes.length)
                    .put(AS_UTF_8)
                    .put(bytes)
                    .array();
        }
        ByteBuffer units = ByteBuffer.allocate(1 + Character.BYTES * text.length());
        units.put(AS_CODE_UNITS).asCharBuffer().put(text);
        return units.array();
    }

    private static String decode(byte[] bytes) {
        return bytes[0] == AS_UTF_8
                ? new String(bytes, 1, bytes.length - 1, UTF_8)
                : ByteBuffer.wrap(bytes, 1, bytes.length - 1).asCharBuffer().toString();
    }
}
