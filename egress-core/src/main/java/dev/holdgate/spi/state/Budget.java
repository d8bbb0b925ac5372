package dev.holdgate.spi.state;

import dev.holdgate.Code;
import dev.holdgate.Refusal;
import dev.holdgate.Retry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A limit on what one rule releases over a sliding window. What has been spent is kept by rule and tenant, so it
 * outlasts a change to the limits.
 *
 * @param rule what it is kept under: a rule's first name, and then a colon and the kind unless it is a {@code budget}
 * @param tenants the {@link Spellings} of whose budget it is; none for one that all of the rule's acts share
 * @param maxBytes {@link #UNLIMITED} if only acts are limited
 * @param maxActs {@link #UNLIMITED} if only bytes are limited
 * @param countsTokens whether {@code maxBytes} limits tokens. Where nobody has counted those, each byte is one.
 * @param amount what the act counts for in place of its size, in which case {@code maxBytes} limits that
 * @param concealed whether the tenant is a value of the act's own, of which only a pseudonym may be stored
 */
public record Budget(
        String rule,
        List<String> tenants,
        long maxBytes,
        long maxActs,
        Duration window,
        boolean countsTokens,
        @Nullable Long amount,
        boolean concealed,
        RuleLabel label) {
    public static final long UNLIMITED = Long.MAX_VALUE;

    /** What follows a rule's name in the name of its budget of tokens. */
    public static final String TOKENS = ":budget-tokens";

    public Budget(String rule, @Nullable String tenant, long maxBytes, long maxActs, Duration window) {
        this(rule, tenant, maxBytes, maxActs, window, null, false);
    }

    public Budget(
            String rule,
            @Nullable String tenant,
            long maxBytes,
            long maxActs,
            Duration window,
            @Nullable Long amount,
            boolean concealed) {
        this(
                rule,
                tenant == null ? List.of() : Spellings.ofName(tenant),
                maxBytes,
                maxActs,
                window,
                false,
                amount,
                concealed,
                new RuleLabel(rule, null));
    }

    /** Returns a rule's budget of tokens, which is kept apart from that of its bytes and acts. */
    public static Budget ofTokens(String rule, @Nullable String tenant, long maxTokens, Duration window) {
        List<String> tenants = tenant == null ? List.of() : Spellings.ofName(tenant);
        return new Budget(
                rule + TOKENS, tenants, maxTokens, UNLIMITED, window, true, null, false, new RuleLabel(rule, null));
    }

    /** Returns the name of the rule that a budget's name starts with. */
    public static String ruleOf(String budget) {
        int colon = budget.indexOf(':');
        return colon < 0 ? budget : budget.substring(0, colon);
    }

    /** Returns whose budget it is, in the canonical spelling, or null if it is shared. */
    public @Nullable String tenant() {
        return tenants.isEmpty() ? null : tenants.getFirst();
    }

    /** Returns the other spellings, under which earlier spending may be stored. */
    public List<String> otherSpellings() {
        return tenants.size() < 2 ? List.of() : tenants.subList(1, tenants.size());
    }

    /** Returns this budget as that of a rule whose spending is kept under this name, and which has this message. */
    public Budget keptAs(String name, @Nullable String message) {
        String kept = name + rule.substring(ruleOf(rule).length());
        return new Budget(
                kept,
                tenants,
                maxBytes,
                maxActs,
                window,
                countsTokens,
                amount,
                concealed,
                new RuleLabel(label.rule(), message));
    }

    /** Returns this budget with further spellings, under which earlier spending may be stored. */
    public Budget alsoSpelt(List<String> others) {
        List<String> all = new ArrayList<>(tenants);
        all.addAll(others);
        return new Budget(rule, all, maxBytes, maxActs, window, countsTokens, amount, concealed, label);
    }

    /** Returns what an act of this size takes from it. */
    public long cost(long bytes) {
        return amount == null ? bytes : amount;
    }

    /** Returns the refusal of an act that it has no room for. */
    public Refusal refuse(String reason, String remedy, Retry retry) {
        return new Refusal(label.deny(Code.SCOPE_MISMATCH, reason, remedy, retry));
    }

    /** Gives the pseudonym of some text. */
    public interface Concealing {
        String of(String text) throws Refusal;
    }

    /** Returns budgets as they are stored. */
    @SuppressWarnings("ReferenceEquality") // The list is copied only if it must change.
    public static List<Budget> stored(List<Budget> given, Concealing pseudonyms) throws Refusal {
        List<Budget> stored = given;
        for (int i = 0; i < given.size(); i++) {
            if (given.get(i).concealed) {
                stored = stored == given ? new ArrayList<>(given) : stored;
                stored.set(i, given.get(i).conceal(pseudonyms));
            }
        }
        return stored;
    }

    private Budget conceal(Concealing pseudonyms) throws Refusal {
        List<String> hidden = new ArrayList<>(tenants.size());
        for (String tenant : tenants) {
            hidden.add(pseudonyms.of(rule + ' ' + tenant));
        }
        return new Budget(rule, hidden, maxBytes, maxActs, window, countsTokens, amount, true, label);
    }
}
