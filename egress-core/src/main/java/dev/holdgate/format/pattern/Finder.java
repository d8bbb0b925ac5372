package dev.holdgate.format.pattern;

import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Sha256;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a content rule looks for: a pattern, a detector, or the rules of a gitleaks file. A {@link PatternCompiler} makes
 * it. Equal finders find the same in every text. Any thread may use it.
 */
public final class Finder {
    enum Type {
        PATTERN,
        DETECTOR,
        GITLEAKS
    }

    /**
     * One of a finder's patterns.
     *
     * @param validator null if every way to match counts, with no further check
     * @param keywords what must occur before a match, within it or later in its line, if anything
     */
    record Part(
            String name,
            Automaton automaton,
            @Nullable Validator validator,
            @Nullable Automaton keywords) {}

    private final Type type;
    private final String source;
    private final byte[] definition;
    private final Digest digest;
    private final List<Part> parts;

    /** @param definition all that a compiler needs to make the same finder elsewhere */
    Finder(Type type, String source, CborWriter definition, List<Part> parts) {
        this.type = type;
        this.source = source;
        this.definition = definition.toBytes();
        this.digest = new Sha256().of(this.definition, this.definition.length);
        this.parts = List.copyOf(parts);
    }

    /** Returns the pattern as written, or a few words for a detector or a gitleaks file. */
    public String source() {
        return source;
    }

    /** Returns the digest of the pattern, of the detector's name and version, or of all the gitleaks rules. */
    public Digest digest() {
        return digest;
    }

    Type type() {
        return type;
    }

    List<Part> parts() {
        return parts;
    }

    void write(CborWriter out) {
        out.bytes(definition);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Finder finder && digest.equals(finder.digest);
    }

    @Override
    public int hashCode() {
        return digest.hashCode();
    }

    @Override
    public String toString() {
        return source;
    }
}
