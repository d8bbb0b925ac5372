package dev.holdgate.format.pattern;

import static java.util.Comparator.comparingInt;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Questions about the paths through an {@link Nfa}, which need no text. */
final class Reachability {
    private static final List<Kind> KINDS = List.of(Kind.values());

    private static final int ASCII = 0x7F;

    private Reachability() {}

    /** Returns the steps that some others lead to, without going on from any of the {@code barriers}. */
    static BitSet from(List<Nfa.Step> steps, IntStream first, BitSet barriers) {
        BitSet seen = new BitSet();
        Ints left = new Ints();
        first.forEach(left::push);
        while (!left.isEmpty()) {
            int index = left.pop();
            if (index >= 0 && !seen.get(index)) {
                seen.set(index);
                Nfa.Step step = steps.get(index);
                if (!barriers.get(index)) {
                    left.push(step.next()).push(step.op() == Nfa.Op.FORK ? step.other() : -1);
                }
            }
        }
        return seen;
    }

    static void requireNotEmpty(Nfa nfa) throws BadPatternException {
        if (canMatch(nfa, false)) {
            throw new BadPatternException("it matches the empty text");
        }
    }

    static void requireSomeText(Nfa nfa) throws BadPatternException {
        requireNotEmpty(nfa);
        if (!canMatch(nfa, true)) {
            throw new BadPatternException("it can never match");
        }
    }

    /**
     * Returns how many characters a match still needs at each step that is about halfway or further, and a vast number for the
     * others. Only characters that brought the match nearer count, so a long word is no more of an email address than a short one.
     */
    static int[] neededPastHalfway(Nfa nfa) {
        List<List<int[]>> forwards =
                Stream.<List<int[]>>generate(ArrayList::new).limit(nfa.size()).toList();
        List<List<int[]>> backwards =
                Stream.<List<int[]>>generate(ArrayList::new).limit(nfa.size()).toList();
        Deque<int[]> starts = new ArrayDeque<>();
        Deque<int[]> ends = new ArrayDeque<>();
        for (int index = 0; index < nfa.size(); index++) {
            Nfa.Step step = nfa.step(index);
            int reads = step.op() == Nfa.Op.READ ? 1 : 0;
            for (int to : new int[] {step.next(), step.op() == Nfa.Op.FORK ? step.other() : -1}) {
                if (to >= 0) {
                    forwards.get(index).add(new int[] {to, reads});
                    backwards.get(to).add(new int[] {index, reads});
                }
            }
            if (nfa.holdsFromStart() ? index == nfa.start() : step.op() == Nfa.Op.SAVE && step.other() % 2 == 0) {
                starts.add(new int[] {index, 0});
            } else if (step.op() == Nfa.Op.MATCH) {
                ends.add(new int[] {index, 0});
            }
        }
        int[] read = distances(forwards, starts);
        int[] toRead = distances(backwards, ends);
        int[] mostNeeded =
                greatestOnTheWay(forwards, IntStream.range(0, nfa.size()).filter(index -> read[index] >= 0), toRead);
        return IntStream.range(0, nfa.size())
                .map(index -> read[index] > 0 && toRead[index] >= 0 && 2 * toRead[index] <= mostNeeded[index] + 1
                        ? toRead[index]
                        : Integer.MAX_VALUE)
                .toArray();
    }

    /** Returns for each step the greatest value of those among {@code from} that lead to it. */
    private static int[] greatestOnTheWay(List<List<int[]>> edges, IntStream from, int[] values) {
        int[] greatest = new int[edges.size()];
        Arrays.fill(greatest, -1);
        Deque<Integer> left = new ArrayDeque<>();
        for (int source :
                from.boxed().sorted(comparingInt(index -> -values[index])).toList()) {
            for (left.push(source); !left.isEmpty(); ) {
                int at = left.pop();
                if (greatest[at] < 0 && values[source] >= 0) {
                    greatest[at] = values[source];
                    edges.get(at).forEach(edge -> left.push(edge[0]));
                }
            }
        }
        return greatest;
    }

    /** Edges and the entries of {@code left} are pairs of a step and a distance. What is not reached gets -1. */
    private static int[] distances(List<List<int[]>> edges, Deque<int[]> left) {
        int[] distances = new int[edges.size()];
        Arrays.fill(distances, -1);
        while (!left.isEmpty()) {
            int[] at = left.removeFirst();
            if (distances[at[0]] < 0) {
                distances[at[0]] = at[1];
                for (int[] edge : edges.get(at[0])) {
                    if (edge[1] == 0) {
                        left.addFirst(new int[] {edge[0], at[1]});
                    } else {
                        left.addLast(new int[] {edge[0], at[1] + 1});
                    }
                }
            }
        }
        return distances;
    }

    private record Visit(int step, Kind before, Kind after) {}

    /** Tries every kind of character either side of each step. Look-around is taken to hold. */
    private static boolean canMatch(Nfa nfa, boolean reading) {
        Deque<Visit> left = new ArrayDeque<>();
        KINDS.forEach(before -> KINDS.forEach(after -> left.push(new Visit(nfa.start(), before, after))));
        BitSet seen = new BitSet();
        while (!left.isEmpty()) {
            Visit at = left.pop();
            int key = (at.step * KINDS.size() + KINDS.indexOf(at.before)) * KINDS.size() + KINDS.indexOf(at.after);
            if (seen.get(key)) {
                continue;
            }
            seen.set(key);
            Nfa.Step step = nfa.step(at.step);
            if (step.op() == Nfa.Op.MATCH) {
                return true;
            } else if (step.op() == Nfa.Op.READ) {
                if (reading && mayHave(step.set(), at.after)) {
                    KINDS.forEach(after -> left.push(new Visit(step.next(), at.after, after)));
                }
            } else if (!(step.test() instanceof Node.Anchor anchor) || anchor.holds(at.before, at.after)) {
                left.push(new Visit(step.next(), at.before, at.after));
                if (step.op() == Nfa.Op.FORK) {
                    left.push(new Visit(step.other(), at.before, at.after));
                }
            }
        }
        return false;
    }

    /** Beyond ASCII, a set that has any character is taken to have both letters and others. */
    private static boolean mayHave(CharSet set, Kind kind) {
        if ((kind == Kind.OTHER_WORD || kind == Kind.OTHER) && set.goesBeyond(ASCII)) {
            return true;
        }
        for (int codePoint = 0; codePoint <= ASCII; codePoint++) {
            if (Kind.of(codePoint) == kind && set.contains(codePoint)) {
                return true;
            }
        }
        return false;
    }
}
