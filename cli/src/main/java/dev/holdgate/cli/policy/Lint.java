package dev.holdgate.cli.policy;

import static java.util.stream.Collectors.joining;

import dev.holdgate.ped.PolicyException.Problem;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.policy.WrittenRule;
import dev.holdgate.ped.internal.policy.condition.ConditionParts;
import dev.holdgate.ped.internal.policy.proof.Facts;
import dev.holdgate.ped.internal.policy.proof.Solver;
import dev.holdgate.ped.internal.policy.rule.Field;
import dev.holdgate.ped.internal.policy.rule.Formula;
import dev.holdgate.ped.internal.policy.rule.Rule;
import dev.holdgate.ped.internal.policy.rule.Selector;
import dev.holdgate.ped.internal.policy.term.AttestationTerm;
import dev.holdgate.ped.internal.policy.wording.Spelling;
import dev.holdgate.ped.internal.policy.wording.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds rules that can never apply, or never release anything. It warns only of what it has proved. */
public final class Lint {
    private static final int MAX_DENIES_TOGETHER = 32;

    private static final Set<String> WITHOUT_AN_ACT = Set.of(
            "tools/list",
            "prompts/list",
            "resources/list",
            "resources/templates/list",
            "server/discover",
            "logging/setLevel");

    private final Solver solver = new Solver();
    private final Facts facts;
    private final List<Deny> denies = new ArrayList<>();
    private final List<WrittenRule> withoutLogprobs = new ArrayList<>();

    private record Deny(WrittenRule written, Formula applies, Formula spares) {}

    private Lint(Policy policy) {
        this.facts = new Facts(policy.destinations(), policy.vocabulary());
        for (WrittenRule written : policy.rules()) {
            if (written.rule().effect() == Rule.Effect.DENY) {
                Formula applies = facts.applies(written.rule());
                denies.add(new Deny(written, applies, applies.negated()));
            } else if (written.rule().terms().logprobs() == null) {
                withoutLogprobs.add(written);
            }
        }
    }

    /** Returns the warnings in the order of the file. */
    public static List<Problem> warnings(Policy policy) {
        Lint lint = new Lint(policy);
        return policy.rules().stream()
                .flatMap(written -> lint.faultsOf(written.rule(), policy.verifier() != null).stream()
                        .map(fault -> written.problem("rule " + quoted(written) + " " + fault)))
                .toList();
    }

    private List<String> faultsOf(Rule rule, boolean hasVerifier) {
        if (!hasVerifier
                && rule.terms().others().stream().anyMatch(term -> term.key().equals(AttestationTerm.KEY))) {
            return List.of("can never release anything: it demands 'attestation', but the policy names no 'verifier'");
        }
        List<String> slips = Stream.concat(slips(facts.formula(rule.when())), unstoppable(rule))
                .distinct()
                .toList();
        return slips.isEmpty()
                ? neverApplies(rule)
                        .map(why -> "can never apply: " + why)
                        .or(() -> overruled(rule))
                        .or(() -> logprobsWithheld(rule))
                        .stream()
                        .toList()
                : slips;
    }

    /** A value that no act has is a slip wherever it stands, even if the rule can apply in spite of it. */
    private Stream<String> slips(Formula formula) {
        return switch (formula) {
            case Formula.All(List<Formula> parts) -> parts.stream().flatMap(this::slips);
            case Formula.Any(List<Formula> parts) -> parts.stream().flatMap(this::slips);
            case Formula.Among among -> {
                Collection<String> known = facts.valuesOf(among.field());
                yield among.values().stream()
                        .filter(value -> !known.isEmpty() && !known.contains(value))
                        .map(value -> "compares act.%s with %s, which it never is; %s"
                                .formatted(among.field().key(), Words.quote(value), Spelling.hint(value, known)));
            }
            case Formula.Above _, Formula.Opaque _ -> Stream.empty();
        };
    }

    private static Stream<String> unstoppable(Rule rule) {
        Stream<String> compared = Optional.ofNullable(rule.when()).flatMap(ConditionParts::of).stream()
                .flatMap(when -> when.literals().getOrDefault(Field.VERB, Set.of()).stream());
        return Stream.concat(Selector.named(rule.selectors(), Field.VERB).stream(), compared)
                .filter(verb -> rule.effect() != Rule.Effect.ALLOW && WITHOUT_AN_ACT.contains(verb))
                .map(verb -> "cannot hold back " + Words.quote(verb) + ", which passes without an act unless it"
                        + " carries the client's own text; remove that verb");
    }

    private Optional<String> neverApplies(Rule rule) {
        Formula applies = facts.applies(rule);
        if (!solver.isImpossible(facts.ofValues(), applies, facts.ofDestinations())) {
            return Optional.empty();
        }
        return facts.contradiction(rule, solver)
                .or(() -> Optional.of("no destination that it can match is declared with the jurisdiction and type"
                        + " that it asks for; check them against 'destinations'"));
    }

    private Optional<String> overruled(Rule rule) {
        if (rule.effect() == Rule.Effect.DENY) {
            return Optional.empty();
        }
        Formula applies = facts.applies(rule);
        List<Deny> overlapping = new ArrayList<>();
        for (int i = 0; i < denies.size() && !solver.isExhausted(); i++) {
            Deny deny = denies.get(i);
            if (solver.isImpossible(applies, deny.applies)) {
                continue;
            }
            if (covers(List.of(deny), applies)) {
                return Optional.of(overruledBy(List.of(deny)));
            }
            overlapping.add(deny);
        }
        if (overlapping.size() < 2 || overlapping.size() > MAX_DENIES_TOGETHER || !covers(overlapping, applies)) {
            return Optional.empty();
        }
        for (int i = overlapping.size() - 1; i >= 0; i--) {
            Deny spare = overlapping.remove(i);
            if (!covers(overlapping, applies)) {
                overlapping.add(i, spare);
            }
        }
        return Optional.of(overruledBy(overlapping));
    }

    private Optional<String> logprobsWithheld(Rule rule) {
        if (rule.terms().logprobs() == null) {
            return Optional.empty();
        }
        Formula applies = facts.applies(rule);
        return withoutLogprobs.stream()
                .takeWhile(_ -> !solver.isExhausted())
                .filter(other ->
                        solver.isImpossible(applies, facts.applies(other.rule()).negated()))
                .findFirst()
                .map(other -> "can never release log probabilities: " + quoted(other) + " (line " + other.line()
                        + ") applies to all of its acts, and has no 'logprobs'; give that rule the key too");
    }

    private boolean covers(List<Deny> some, Formula allowed) {
        Formula spared = new Formula.All(some.stream().map(Deny::spares).toList());
        return solver.isImpossible(facts.ofValues(), allowed, spared, facts.ofDestinations());
    }

    private static String overruledBy(List<Deny> some) {
        return "can never release anything: every act that it matches is denied by "
                + some.stream()
                        .map(deny -> quoted(deny.written) + " (line " + deny.written.line() + ")")
                        .collect(joining(" or "))
                + "; narrow the deny, or remove this rule";
    }

    private static String quoted(WrittenRule written) {
        return Words.quote(written.rule().name());
    }
}
