package dev.holdgate.ped.internal.policy.proof;

import dev.holdgate.ped.internal.policy.rule.Formula;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Proves that no act satisfies a formula, by trying each of its alternatives. Its effort is bounded, for one question
 * and for all of them, and what it has not proved it takes to be possible.
 */
public final class Solver {
    private static final int STEPS_PER_QUESTION = 2000;
    private static final long STEPS_IN_ALL = 20_000_000;

    private long stepsInAll;
    private int steps;

    /** A list that each alternative can extend without disturbing the others. */
    private record Chain(Formula first, @Nullable Chain rest) {}

    public boolean isImpossible(Formula... conjuncts) {
        steps = 0;
        return !isPossible(new Chain(Formula.all(conjuncts), null), null);
    }

    public boolean isExhausted() {
        return stepsInAll >= STEPS_IN_ALL;
    }

    private boolean isPossible(@Nullable Chain goals, @Nullable Chain assumptions) {
        Chain todo = goals;
        Chain assumed = assumptions;
        while (todo != null && steps++ < STEPS_PER_QUESTION && !isExhausted()) {
            stepsInAll++;
            Formula goal = todo.first;
            todo = todo.rest;
            if (goal instanceof Formula.All(List<Formula> parts)) {
                for (Formula part : parts.reversed()) {
                    todo = new Chain(part, todo);
                }
            } else if (goal instanceof Formula.Any(List<Formula> parts)) {
                for (Formula part : parts) {
                    if (isPossible(new Chain(part, todo), assumed)) {
                        return true;
                    }
                }
                return false;
            } else if (contradicts(goal, assumed)) {
                return false;
            } else {
                assumed = new Chain(goal, assumed);
            }
        }
        return true;
    }

    private boolean contradicts(Formula atom, @Nullable Chain assumed) {
        if (atom instanceof Formula.Among among) {
            return leavesNoValue(among, new Chain(atom, assumed));
        }
        for (Chain link = assumed; link != null; link = link.rest, stepsInAll++) {
            if (atom instanceof Formula.Above one && link.first instanceof Formula.Above other) {
                if (excludes(one, other) || excludes(other, one)) {
                    return true;
                }
            } else if (atom instanceof Formula.Opaque && link.first.equals(atom.negated())) {
                return true;
            }
        }
        return false;
    }

    private static boolean excludes(Formula.Above floor, Formula.Above ceiling) {
        return floor.field() == ceiling.field()
                && floor.holds()
                && !ceiling.holds()
                && floor.bound() >= ceiling.bound();
    }

    /** Text that is only kept from some values has endlessly many others. */
    private boolean leavesNoValue(Formula.Among atom, Chain assumed) {
        Collection<String> fewest = null;
        for (Chain link = assumed; link != null; link = link.rest, stepsInAll++) {
            if (link.first instanceof Formula.Among among && among.readsTheSameAs(atom) && among.holds()) {
                fewest = fewest == null || among.values().size() < fewest.size() ? among.values() : fewest;
            }
        }
        if (fewest == null) {
            return false;
        }
        Set<String> left = new HashSet<>(fewest);
        for (Chain link = assumed; link != null; link = link.rest) {
            if (link.first instanceof Formula.Among among && among.readsTheSameAs(atom)) {
                stepsInAll += left.size();
                left.removeIf(value -> among.values().contains(value) != among.holds());
            }
        }
        return left.isEmpty();
    }
}
