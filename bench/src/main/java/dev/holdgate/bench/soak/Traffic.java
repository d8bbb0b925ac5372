package dev.holdgate.bench.soak;

import static java.util.stream.Collectors.joining;

import dev.holdgate.bench.Markdown;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Deals acts in rounds from a shuffled deck, revokes, lifts and reloads among them, and checks how each one ends. */
final class Traffic {
    /** The acts in flight together. It divides the deck, so a round has two large acts at most. */
    static final int ROUND_ACTS = 20;

    private final List<Kind> deck = new ArrayList<>(Kind.deck());
    private final Random random = new Random(1);
    private final Map<Kind, Map<String, Long>> tally = new EnumMap<>(Kind.class);
    private final Site site;
    private final Acts acts;
    private int dealt;
    private long epochs;

    Traffic(Site site) {
        this.site = site;
        this.acts = new Acts(site.egress());
    }

    /**
     * Starts a round of acts, and waits for them. The middle round of each deck has a reload in its midst, and the
     * last has a revocation or a lift.
     *
     * @throws IllegalStateException if an act ends in a way that its kind does not allow
     */
    void round() throws IOException {
        if (dealt == 0) {
            Collections.shuffle(deck, random);
        }
        List<Kind> kinds = deck.subList(dealt, dealt + ROUND_ACTS);
        dealt = (dealt + ROUND_ACTS) % deck.size();
        boolean newEpoch = dealt == 0;
        boolean newPolicy = dealt == deck.size() / 2;

        List<Supplier<String>> started = kinds.stream().map(acts::start).toList();
        if (newEpoch) {
            revokeOrLift();
        } else if (newPolicy) {
            site.reload();
        }
        for (int i = 0; i < ROUND_ACTS; i++) {
            count(kinds.get(i), started.get(i).get(), newEpoch);
        }
        site.clearBuffer();
        if (newEpoch) {
            site.clearDisk();
        }
    }

    private void revokeOrLift() {
        if (isRevoked()) {
            site.ped().lift(Acts.REVOCATION);
        } else {
            site.ped().revoke(Acts.REVOCATION);
        }
        epochs++;
    }

    private boolean isRevoked() {
        return epochs % 2 == 1;
    }

    private void count(Kind kind, String ending, boolean newEpoch) {
        // A new epoch voids whatever authority is not yet consumed.
        boolean raced = newEpoch
                && (ending.equals("EF-031") || kind.endings(!isRevoked()).contains(ending));
        if (!raced && !kind.endings(isRevoked()).contains(ending)) {
            throw new IllegalStateException(
                    "an act of the kind " + kind + " ended as " + ending,
                    site.egress().fault().orElse(null));
        }
        tally.computeIfAbsent(kind, _ -> new TreeMap<>()).merge(ending, 1L, Long::sum);
    }

    Markdown table() {
        Markdown table = new Markdown("Acts", "Ended");
        tally.forEach((kind, endings) -> table.row(
                kind.title,
                endings.entrySet().stream()
                        .map(ending -> Markdown.format("%,d %s", ending.getValue(), ending.getKey()))
                        .collect(joining("; "))));
        table.row("Revocations and lifts", Markdown.format("%,d", epochs));
        table.row("Reloads", Markdown.format("%,d", site.reloads()));
        return table;
    }
}
