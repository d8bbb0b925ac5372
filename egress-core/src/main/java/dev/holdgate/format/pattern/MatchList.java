package dev.holdgate.format.pattern;

import static java.util.Comparator.comparingInt;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The matches in a whole text. Those of one content rule that overlap are joined. */
final class MatchList {
    private final Map<ContentRule, NavigableMap<Integer, Match>> byRule = new LinkedHashMap<>();

    void add(Match match) {
        NavigableMap<Integer, Match> known = byRule.computeIfAbsent(match.rule(), _ -> new TreeMap<>());
        int from = match.range().from();
        int to = match.range().to();
        String detail = match.detail();
        for (Map.Entry<Integer, Match> entry;
                (entry = known.lowerEntry(to)) != null
                        && entry.getValue().range().to() > from; ) {
            Match earlier = entry.getValue();
            known.remove(entry.getKey());
            detail = earlier.range().from() <= from ? earlier.detail() : detail;
            from = Math.min(from, earlier.range().from());
            to = Math.max(to, earlier.range().to());
        }
        known.put(from, new Match(match.rule(), detail, new Range(from, to)));
    }

    boolean isEmpty() {
        return byRule.isEmpty();
    }

    /** Returns them by their start, and then by their mark. */
    List<Match> toList() {
        return byRule.values().stream()
                .flatMap(matches -> matches.values().stream())
                .sorted(comparingInt((Match match) -> match.range().from())
                        .thenComparing(match -> match.rule().mark()))
                .toList();
    }
}
