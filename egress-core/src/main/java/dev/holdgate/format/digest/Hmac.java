package dev.holdgate.format.digest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The JDK's HMAC, without its checked exceptions. */
public final class Hmac {
    private static final String ALGORITHM = "HmacSHA256";

    private Hmac() {}

    /** Returns a key for one use. No text's UTF-8 has the byte 0xFF, so it is never the keyed hash of a text. */
    public static byte[] derivedKey(byte[] secret, String use) {
        Mac mac = sha256(secret);
        mac.update((byte) 0xFF);
        return mac.doFinal(use.getBytes(UTF_8));
    }

    public static Mac sha256(byte[] key) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(key, ALGORITHM));
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every Java platform has " + ALGORITHM, e);
        }
    }
}
