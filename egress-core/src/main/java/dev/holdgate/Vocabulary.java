package dev.holdgate;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;

/** The bytes that each token stands for, and the tokens that end an answer. Instances are immutable. */
public final class Vocabulary {
    /** The most tokens that a vocabulary, or a row of logits, may have. */
    public static final int MAX_SIZE = 262_144;

    /** The most bytes that one token may have. */
    public static final int MAX_TOKEN_BYTES = 4096;

    private static final byte[] NOTHING = {};

    private final byte[][] tokens;
    private final BitSet special;
    private final BitSet stop;

    Vocabulary(byte[][] tokens, BitSet special, BitSet stop) {
        if (tokens.length == 0 || tokens.length > MAX_SIZE) {
            throw new IllegalArgumentException("a vocabulary has 1 to " + MAX_SIZE + " tokens, not " + tokens.length);
        }
        for (int id = 0; id < tokens.length; id++) {
            tokens[id] = requireNonNullElse(tokens[id], NOTHING);
            if (tokens[id].length > MAX_TOKEN_BYTES) {
                throw new IllegalArgumentException("token " + id + " has more than " + MAX_TOKEN_BYTES + " bytes");
            }
        }
        this.tokens = tokens;
        this.special = special;
        this.stop = stop;
    }

    /** Returns a vocabulary with these bytes for the IDs from 0, and no stop token. */
    public static Vocabulary of(List<byte[]> tokens) {
        return new Vocabulary(tokens.stream().map(byte[]::clone).toArray(byte[][]::new), new BitSet(), new BitSet());
    }

    /**
     * Reads a Hugging Face {@code tokenizer.json}, or the folder that has it. Its special tokens have no text. The stop tokens
     * are the {@code eos_token_id} of the {@code generation_config.json} beside it, or else of the {@code config.json}.
     *
     * @throws IOException naming the cause, if a file cannot be read or the tokenizer is neither byte-level nor SentencePiece's
     */
    public static Vocabulary load(Path tokenizer) throws IOException {
        return TokenizerFile.read(tokenizer);
    }

    /** Returns a copy in which these tokens, and no others, end an answer. They are not part of its text. */
    public Vocabulary stopAt(int... ids) {
        BitSet stops = new BitSet();
        for (int id : ids) {
            if (id < 0 || id >= tokens.length) {
                throw new IllegalArgumentException(
                        "stop token " + id + " is not among the vocabulary's " + tokens.length);
            }
            stops.set(id);
        }
        return new Vocabulary(tokens, special, stops);
    }

    /** Returns the number of tokens. A model may have more logits than this, and the extra tokens have no text. */
    public int size() {
        return tokens.length;
    }

    /** Returns a token's bytes, or for a special token its name. */
    public byte[] bytes(int id) {
        return id < tokens.length ? tokens[id].clone() : NOTHING;
    }

    /** Returns whether a token, such as {@code <|im_start|>}, is a signal and no part of any text. */
    public boolean isSpecial(int id) {
        return special.get(id);
    }

    /** Returns whether a token ends an answer. */
    public boolean isStop(int id) {
        return stop.get(id);
    }
}
