package dev.holdgate.ped;

import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An act that waits for a reviewer, who sees what the policy saw and none of a tensor's bytes.
 *
 * @param id what {@link dev.holdgate.Held#id} returns
 * @param rules the rules that ask for the review
 * @param deadline when it is denied if nobody has decided
 * @param act its fields of {@code act.*} as text, then any {@code reduction}, {@code args}, {@code endpoint} and {@code digest}.
 *     {@code args} is JSON with all of a call's arguments, in which only credentials are masked.
 */
public record Review(String id, List<String> rules, Instant since, Instant deadline, Map<String, String> act) {
    /** Copies the collections, keeping their order. */
    public Review {
        rules = List.copyOf(rules);
        act = Collections.unmodifiableMap(new LinkedHashMap<>(act));
    }
}
