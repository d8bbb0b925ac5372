package dev.holdgate.ped.internal.policy.source;

import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.cbor.MalformedCborException;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * All that is needed to load a policy again without its files.
 *
 * @param text the policy file as it was written, with its comments
 * @param files the text of each file that it names, by its path as the policy gives it
 */
public record PolicyText(String text, SortedMap<String, String> files) {
    private static final int VERSION = 1;

    public PolicyText {
        files = Collections.unmodifiableSortedMap(new TreeMap<>(files));
    }

    /** Returns the CBOR {@code [1, text, [* [path, text]]]}. */
    public byte[] encode() {
        CborWriter out = new CborWriter().array(3).integer(VERSION).text(text).array(files.size());
        files.forEach((name, content) -> out.array(2).text(name).text(content));
        return out.toBytes();
    }

    public static PolicyText decode(byte[] encoded) throws MalformedCborException {
        CborReader in = new CborReader(encoded);
        in.array();
        long version = in.integer();
        if (version != VERSION) {
            throw new MalformedCborException(
                    "a policy's text has version " + version + ", which needs a later release");
        }
        String text = in.text();
        SortedMap<String, String> files = new TreeMap<>();
        for (int left = in.array(); left > 0; left--) {
            files.put(in.array(2).text(), in.text());
        }
        in.end();
        return new PolicyText(text, files);
    }
}
