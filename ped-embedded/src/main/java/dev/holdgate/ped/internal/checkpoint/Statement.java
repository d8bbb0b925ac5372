package dev.holdgate.ped.internal.checkpoint;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.merkle.VerificationException;
import java.io.IOException;
import java.util.Base64;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;

/**
 * A signed note about a log that is not a checkpoint: a title, the log's name, and a number or Base64 on each further
 * line. A title has a space and a log's name has none, so neither kind of note can pass for the other.
 */
public final class Statement {
    private final Iterator<String> values;

    private Statement(List<String> values) {
        this.values = values.iterator();
    }

    /** Signs values that are each a {@link Long}, a {@link Digest} or a text of Base64. */
    public static byte[] sign(Signer signer, String title, List<?> values) throws IOException {
        StringBuilder text = new StringBuilder(title + '\n' + signer.verifier().name() + '\n');
        for (Object value : values) {
            text.append(value instanceof Digest hash ? Base64.getEncoder().encodeToString(hash.toBytes()) : value)
                    .append('\n');
        }
        try {
            return Note.sign(text.toString(), signer);
        } catch (RuntimeException e) {
            // The key may be in a token, which can be out of reach for a time.
            throw new IOException("the log's key cannot sign: " + e, e);
        }
    }

    /** Reads a note with this title that one of the keys has signed. Its values are then taken in order. */
    public static Statement verify(byte[] note, String title, Collection<Verifier> trusted)
            throws VerificationException {
        Note verified = Note.verify(note, trusted);
        List<String> lines = verified.text().lines().toList();
        if (lines.size() < 2
                || !lines.getFirst().equals(title)
                || verified.signers().stream().noneMatch(key -> key.name().equals(lines.get(1)))) {
            throw new VerificationException("it is of a later version, or is not a " + title);
        }
        return new Statement(lines.subList(2, lines.size()));
    }

    public long number() throws VerificationException {
        try {
            return Long.parseLong(next());
        } catch (NumberFormatException _) {
            throw new VerificationException("it has something else where a number belongs");
        }
    }

    public byte[] bytes() throws VerificationException {
        return Note.base64(next());
    }

    public Digest hash() throws VerificationException {
        byte[] hash = bytes();
        if (hash.length != Digest.BYTES) {
            throw new VerificationException("it has something else where a hash belongs");
        }
        return Digest.of(hash);
    }

    private String next() throws VerificationException {
        if (!values.hasNext()) {
            throw new VerificationException("it has too few lines");
        }
        return values.next();
    }
}
