package dev.holdgate.format.pattern;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A compiled pattern: a deterministic automaton that follows a match from its first character. Its states are made only
 * as text reaches them, and kept in a {@link StateCache}. Any thread may use it.
 */
final class Automaton {
    private static final int[] NO_STEPS = {};

    private final Nfa nfa;
    private final Alphabet alphabet;
    private final StateCache cache;
    private final State dead;
    private volatile int @Nullable [] neededPastHalfway;

    Automaton(Nfa nfa, StateCache cache) {
        this.nfa = nfa;
        this.alphabet = new Alphabet(nfa.sets());
        this.cache = cache;
        this.dead = new State(NO_STEPS, 0, false, false, false);
    }

    Nfa nfa() {
        return nfa;
    }

    StateCache cache() {
        return cache;
    }

    /** Returns the state in which a match starts, after a character or {@link Nfa#EDGE}. */
    State start(int before) {
        return cache.intern(state(new int[] {nfa.start()}, before, false));
    }

    State dead() {
        return dead;
    }

    /** Returns its own copy of a state of another automaton for the same pattern. */
    State twinOf(State other) {
        return cache.intern(new State(other.steps, other.context, other.matchedBefore, other.matches, other.goesOn));
    }

    boolean matchesStartOf(String text) {
        State state = start(Nfa.EDGE);
        for (int at = 0; at < text.length() && !state.matchedBefore; ) {
            int codePoint = text.codePointAt(at);
            state = state.move(codePoint);
            at += Character.charCount(codePoint);
        }
        return state.matchedBefore || state.matchesAtEnd();
    }

    private State state(int[] steps, int before, boolean matchedBefore) {
        long context = nfa.context(before);
        Nfa.Closure ahead = nfa.close(steps, context, Nfa.UNKNOWN);
        boolean goesOn = ahead.reads().length > 0 || ahead.waits();
        return goesOn || ahead.matches()
                ? new State(steps, context, matchedBefore, ahead.matches(), goesOn)
                : new State(NO_STEPS, 0, matchedBefore, false, false);
    }

    private int[] neededPastHalfway() {
        int[] known = neededPastHalfway;
        if (known == null) {
            known = Reachability.neededPastHalfway(nfa);
            neededPastHalfway = known;
        }
        return known;
    }

    private record AtEnd(boolean matches, boolean isOpenEnded) {}

    final class State extends StateCache.Cached<State> {
        /** A match ended just before the latest character. */
        final boolean matchedBefore;

        /** A match ends with the latest character, whatever follows. */
        final boolean matches;

        /** More text could make a match, or a longer one. */
        final boolean goesOn;

        /** Some of what was read could turn out to be hidden. */
        final boolean holding;

        /** It is within an unbounded repeat. */
        final boolean looping;

        final int size;

        private final int[] steps;
        private final long context;
        private final int hash;

        // Worked out when first asked for. Threads that race get the same answer.
        private @Nullable AtEnd atEnd;
        private @Nullable Integer needed;

        private State(int[] steps, long context, boolean matchedBefore, boolean matches, boolean goesOn) {
            super(new State[alphabet.size()], steps.length);
            this.steps = steps;
            this.context = context;
            this.matchedBefore = matchedBefore;
            this.matches = matches;
            this.goesOn = goesOn;
            this.holding = IntStream.of(steps).anyMatch(nfa::isHolding);
            this.looping = IntStream.of(steps).anyMatch(nfa::isLooping);
            this.size = steps.length;
            this.hash = 31 * (31 * (31 * nfa.hashCode() + Arrays.hashCode(steps)) + Long.hashCode(context))
                    + (matchedBefore ? 1 : 0);
        }

        boolean isDead() {
            return size == 0 && !matchedBefore;
        }

        State move(int codePoint) {
            int symbol = alphabet.symbolOf(codePoint);
            State next = moves[symbol];
            return next != null ? next : learn(symbol, codePoint);
        }

        boolean matchesAtEnd() {
            return atEnd().matches;
        }

        /** Tells whether it is past a pattern's opening, in an unbounded repeat of any character. */
        boolean isOpenEnded() {
            return atEnd().isOpenEnded;
        }

        /** Tells whether this many held characters are at least half of a match. */
        boolean isPastHalfway(long heldChars) {
            Integer known = needed;
            if (known == null) {
                int[] byStep = neededPastHalfway();
                known = IntStream.of(steps).map(step -> byStep[step]).min().orElse(Integer.MAX_VALUE);
                needed = known;
            }
            return heldChars >= known;
        }

        private AtEnd atEnd() {
            AtEnd known = atEnd;
            if (known == null) {
                Nfa.Closure end = nfa.close(steps, context, Nfa.EDGE);
                known = new AtEnd(end.matches(), IntStream.of(end.reads()).anyMatch(nfa::isOpenEnded));
                atEnd = known;
            }
            return known;
        }

        private State learn(int symbol, int codePoint) {
            Nfa.Closure here = nfa.close(steps, context, codePoint);
            return cache.link(this, symbol, state(nfa.read(here, codePoint), codePoint, here.matches()));
        }

        private Automaton automaton() {
            return Automaton.this;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return this == other
                    || (other instanceof State state
                            && hash == state.hash
                            && automaton().equals(state.automaton())
                            && context == state.context
                            && matchedBefore == state.matchedBefore
                            && Arrays.equals(steps, state.steps));
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }
}
