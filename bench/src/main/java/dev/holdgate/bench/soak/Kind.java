package dev.holdgate.bench.soak;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What a soak does, and how often in a thousand acts. */
enum Kind {
    SMALL("Small, to a buffer", 727),
    DURABLE("Small, `durability: disk`", 10),
    LANDED("Small, from a landing slot", 20),
    RECEIPT("Small, with its receipt", 1),
    FILE("Small, to a directory", 5),
    CHANNEL("Small, to a channel", 20),
    LARGE("Large", 1),
    LARGE_CANCELLED("Large, cancelled on its way", 1),
    WRONG_PURPOSE("For the wrong purpose", 30),
    TOO_PRECISE("Too precise", 30),
    OVER_BUDGET("Against a budget that runs out", 30),
    REVOCABLE("Of a tenant that is revoked by turns", 40),
    CANCELLED("Cancelled while held", 30),
    RACED("Cancelled on its way", 30),
    FORGOTTEN("Left to expire", 5),
    STREAM("Stream, to a channel", 5),
    STREAM_FILE("Stream, to a directory", 1),
    STREAM_DENIED("Stream with a denied pattern", 2),
    STREAM_DROPPED("Stream closed unfinished", 2),
    GENERATION("Generation", 6),
    GENERATION_DENIED("Generation with a denied pattern", 2),
    GENERATION_DROPPED("Generation closed unfinished", 2);

    static final String RELEASED = "released";
    static final String IN_DOUBT = "in doubt";
    static final String LEFT_HELD = "left held";

    final String title;
    private final int perThousand;

    Kind(String title, int perThousand) {
        this.title = title;
        this.perThousand = perThousand;
    }

    /** Returns the ways in which an act may end, unless an epoch changes under it. */
    Set<String> endings(boolean revoked) {
        return switch (this) {
            case SMALL, DURABLE, LANDED, RECEIPT, FILE, CHANNEL, LARGE, STREAM, STREAM_FILE, GENERATION ->
                Set.of(RELEASED);
            case WRONG_PURPOSE -> Set.of("EF-013");
            case TOO_PRECISE -> Set.of("EF-023");
            case OVER_BUDGET -> Set.of(RELEASED, "EF-012");
            case REVOCABLE -> Set.of(revoked ? "EF-031" : RELEASED);
            case CANCELLED, STREAM_DROPPED, GENERATION_DROPPED -> Set.of("EF-002");
            case RACED, LARGE_CANCELLED -> Set.of(RELEASED, "EF-002", IN_DOUBT);
            case FORGOTTEN -> Set.of(LEFT_HELD);
            case STREAM_DENIED, GENERATION_DENIED -> Set.of("EF-012");
        };
    }

    /** Returns a thousand acts' worth, in order. */
    static List<Kind> deck() {
        return Stream.of(values())
                .flatMap(kind -> Collections.nCopies(kind.perThousand, kind).stream())
                .toList();
    }
}
