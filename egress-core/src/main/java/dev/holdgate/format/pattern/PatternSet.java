package dev.holdgate.format.pattern;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All the patterns of some content rules, with one automaton for their first few characters. Nearly every start of a match
 * fails within those, so a character of ordinary text costs a few moves however many patterns there are. Any thread may
 * use it.
 */
final class PatternSet {
    /** After so many characters the patterns go on one by one, so that their combinations cannot multiply. */
    static final int MAX_OPENING_CHARS = 16;

    /**
     * One pattern.
     *
     * @param isKeywords whether it finds the keywords of the entry after it, and hides nothing itself
     */
    record Entry(int index, ContentRule rule, int partIndex, Automaton automaton, boolean isKeywords) {
        Finder.Part part() {
            return rule.finder().parts().get(partIndex);
        }

        boolean isValidated() {
            return part().validator() != null;
        }

        /** Entries are compared only within one set. */
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Entry entry && index == entry.index;
        }

        @Override
        public int hashCode() {
            return index;
        }
    }

    private final List<Entry> entries = new ArrayList<>();
    private final Alphabet alphabet;
    private final StateCache cache;

    /** Its moves lead to the start after each character. The last is for the start of the text. */
    private final Opening root;

    private final Opening dead;

    PatternSet(List<ContentRule> rules) {
        for (ContentRule rule : rules) {
            for (int i = 0; i < rule.finder().parts().size(); i++) {
                Finder.Part part = rule.finder().parts().get(i);
                if (part.keywords() != null) {
                    entries.add(new Entry(entries.size(), rule, i, part.keywords(), true));
                }
                entries.add(new Entry(entries.size(), rule, i, part.automaton(), false));
            }
        }
        Set<CharSet> sets = new LinkedHashSet<>();
        entries.forEach(entry -> sets.addAll(entry.automaton.nfa().sets()));
        alphabet = new Alphabet(sets);
        cache = entries.isEmpty()
                ? new StateCache(Long.MAX_VALUE)
                : entries.getFirst().automaton.cache();
        root = new Opening(List.of(), -1, false);
        dead = new Opening(List.of(), 1, true);
    }

    List<Entry> entries() {
        return entries;
    }

    /** Returns the entries that look for the same thing as one of another set, whatever their rules do with a match. */
    List<Entry> counterpartsOf(Entry other) {
        return entries.stream()
                .filter(entry -> entry.isKeywords == other.isKeywords
                        && entry.partIndex == other.partIndex
                        && entry.rule
                                .finder()
                                .digest()
                                .equals(other.rule.finder().digest()))
                .toList();
    }

    int symbolOf(int codePoint) {
        return codePoint == Nfa.EDGE ? alphabet.size() : alphabet.symbolOf(codePoint);
    }

    /** Returns where all patterns start, after a character or {@link Nfa#EDGE}. */
    Opening start(int symbol, int before) {
        Opening start = root.moves[symbol];
        return start != null ? start : learnStart(symbol, before);
    }

    private Opening learnStart(int symbol, int before) {
        List<Member> members = entries.stream()
                .map(entry -> new Member(entry, entry.automaton.start(before), 0))
                .toList();
        return cache.link(root, symbol, new Opening(members, 0, false));
    }

    /**
     * A pattern that can still match from some start.
     *
     * @param heldChars how many of the latest characters it holds back
     */
    record Member(Entry entry, Automaton.State state, int heldChars) {
        Member after(Automaton.State next) {
            boolean holds = (next.holding || next.matchedBefore) && !entry.isKeywords;
            return new Member(entry, next, holds ? heldChars + 1 : 0);
        }
    }

    /** The patterns that can still match from one start, each with its state. */
    final class Opening extends StateCache.Cached<Opening> {
        private static final int WORDS_PER_MEMBER = 7;

        final List<Member> members;

        /** How many characters it has read. */
        final int depth;

        /** The most that a member holds back. */
        final int heldChars;

        /** Its members, if it has any, must go on one by one from here. */
        final boolean splits;

        final boolean isDead;

        private @Nullable Boolean mattersAtEnd;

        private Opening(List<Member> members, int depth, boolean splits) {
            super(new Opening[splits ? 0 : alphabet.size() + 1], WORDS_PER_MEMBER * members.size());
            this.members = members;
            this.depth = depth;
            this.heldChars = members.stream().mapToInt(Member::heldChars).max().orElse(0);
            this.splits = splits;
            this.isDead = members.isEmpty();
        }

        /** Tells whether any member could hide something if the text ended here, even early. */
        boolean mattersAtEnd() {
            Boolean known = mattersAtEnd;
            if (known == null) {
                known = members.stream()
                        .anyMatch(member -> member.state.matchesAtEnd()
                                || (member.heldChars > 0
                                        && (member.state.isOpenEnded()
                                                || member.state.isPastHalfway(member.heldChars))));
                mattersAtEnd = known;
            }
            return known;
        }

        Opening move(int symbol, int codePoint) {
            Opening next = moves[symbol];
            return next != null ? next : learn(symbol, codePoint);
        }

        private Opening learn(int symbol, int codePoint) {
            List<Member> alive = new ArrayList<>();
            boolean matches = false;
            for (Member member : members) {
                Automaton.State next = member.state.move(codePoint);
                if (!next.isDead()) {
                    alive.add(member.after(next));
                    matches |= next.matches || next.matchedBefore;
                }
            }
            return cache.link(
                    this,
                    symbol,
                    alive.isEmpty() ? dead : new Opening(alive, depth + 1, matches || depth + 1 == MAX_OPENING_CHARS));
        }

        private PatternSet set() {
            return PatternSet.this;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Opening opening
                    && set().equals(opening.set())
                    && depth == opening.depth
                    && members.equals(opening.members);
        }

        @Override
        public int hashCode() {
            return 31 * (31 * set().hashCode() + members.hashCode()) + depth;
        }
    }
}
