package dev.holdgate.assurance.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.stream.Stream;

/** One of several small parsers that share a fuzzer. One that needs a package's private classes is in that package. */
public interface Format {
    /** Returns false if the input is refused in the declared way, and throws if it is not read consistently. */
    boolean read(byte[] input) throws Exception;

    /** Returns inputs that it accepts. */
    List<byte[]> seeds() throws Exception;

    static void require(boolean holds) {
        if (!holds) {
            throw new AssertionError("the input was not read consistently");
        }
    }

    static List<byte[]> texts(String... texts) {
        return Stream.of(texts).map(text -> text.getBytes(UTF_8)).toList();
    }
}
