package dev.holdgate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.OptionalDouble;

/** A released token, or one that the model might have chosen in its place. Its {@code toString} shows nothing of it. */
public final class Token {
    private final int id;
    private final byte[] bytes;
    private final long offset;
    private final OptionalDouble logprob;
    private final List<Token> alternatives;

    /** Holdgate makes these; applications need to only in their tests. */
    public Token(int id, byte[] bytes, long offset, OptionalDouble logprob, List<Token> alternatives) {
        this.id = id;
        this.bytes = bytes.clone();
        this.offset = offset;
        this.logprob = logprob;
        this.alternatives = List.copyOf(alternatives);
    }

    /** Returns its number in the vocabulary. */
    public int id() {
        return id;
    }

    /** Returns its bytes, which may be part of a character. An alternative that is a special token has those of its name. */
    public byte[] bytes() {
        return bytes.clone();
    }

    /** Returns its bytes as text, with U+FFFD for any part of a character. */
    public String text() {
        return new String(bytes, UTF_8);
    }

    /** Returns where it starts in the answer as released, in Unicode code points. */
    public long offset() {
        return offset;
    }

    /** Returns the natural logarithm of its probability before temperature, if that was asked for and the policy allows it. */
    public OptionalDouble logprob() {
        return logprob;
    }

    /** Returns the likeliest tokens for its place, likeliest first, without any that content rules would match. It may be one of them. */
    public List<Token> alternatives() {
        return alternatives;
    }

    @Override
    public String toString() {
        return "Token[hidden]";
    }
}
