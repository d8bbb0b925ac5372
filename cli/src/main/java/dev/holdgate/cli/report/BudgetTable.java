package dev.holdgate.cli.report;

import static dev.holdgate.cli.report.Formats.count;
import static dev.holdgate.cli.report.Formats.number;

import dev.holdgate.cli.report.Formats.Size;
import dev.holdgate.cli.report.Table.Name;
import dev.holdgate.cli.terminal.Text;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.term.Limit;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The fullest budgets. The log has what they have spent; their limits come from a policy, if one is given.
 *
 * @param omitted how many have no row, if any
 */
record BudgetTable(String time, List<Row> rows, @Nullable String omitted, boolean hasPolicy, boolean isOtherPolicy) {
    private static final double NEARLY_FULL = 0.9;

    record Row(
            String rule,
            Name tenant,
            String window,
            Size bytes,
            @Nullable String maxBytes,
            String acts,
            @Nullable String maxActs,
            @Nullable String reserved,
            @Nullable Use use) {}

    record Use(String percent, String bar, boolean isNearlyFull) {}

    private record Account(Entry.Balance balance, Duration window, Sums spent, long maxBytes, long maxActs) {
        double share() {
            return Math.max(share(spent.bytes, maxBytes), share(spent.acts, maxActs));
        }

        /** No limit ranks below any. */
        private static double share(long used, long limit) {
            return limit == Budget.UNLIMITED ? -1 : limit == 0 ? 1 : (double) used / limit;
        }
    }

    static BudgetTable of(Balances balances, @Nullable Policy policy) {
        Map<String, Limit> limits = new HashMap<>();
        if (policy != null) {
            policy.rules()
                    .forEach(written -> limits.putAll(
                            written.rule().terms().limits(written.rule().name())));
        }
        List<Row> rows = balances.inUse().stream()
                .map(balance -> account(balances, balance, limits.get(balance.rule())))
                .sorted(Comparator.<Account>comparingDouble(account -> -account.share())
                        .thenComparingLong(account -> -account.spent().bytes))
                .limit(Table.MAX_ROWS)
                .map(BudgetTable::row)
                .toList();
        int omitted = balances.inUse().size() - rows.size();
        return new BudgetTable(
                Formats.time(balances.time()),
                rows,
                omitted == 0 ? null : count(omitted, "other budget"),
                policy != null,
                policy != null && !balances.isLatestPolicy(policy.digest()));
    }

    private static Account account(Balances balances, Entry.Balance balance, @Nullable Limit limit) {
        if (limit == null || (limit.per() == Limit.Per.RULE) != (balance.tenant() == null)) {
            Duration window = Duration.ofMillis(balance.windowMillis());
            return new Account(
                    balance, window, balances.spent(balance, window.toMillis()), Budget.UNLIMITED, Budget.UNLIMITED);
        }
        return new Account(
                balance,
                limit.window(),
                balances.spent(balance, limit.window().toMillis()),
                limit.maxAmount(),
                limit.maxActs());
    }

    private static Row row(Account account) {
        Entry.Balance balance = account.balance();
        double share = account.share();
        String unit = balance.rule().endsWith(Budget.TOKENS)
                ? "token"
                : balance.rule().contains(":spending-") ? "minor unit" : null;
        LongFunction<String> units = unit != null ? amount -> count(amount, unit) : Text::size;
        String spent = units.apply(account.spent().bytes);
        return new Row(
                balance.rule(),
                Name.of(Optional.ofNullable(balance.tenant()), "all tenants"),
                Formats.duration(account.window()),
                unit != null ? new Size(spent, spent, account.spent().bytes == 0) : Size.of(account.spent().bytes),
                account.maxBytes() == Budget.UNLIMITED ? null : units.apply(account.maxBytes()),
                number(account.spent().acts),
                account.maxActs() == Budget.UNLIMITED ? null : number(account.maxActs()),
                balance.reservedBytes() == 0 && balance.reservedActs() == 0
                        ? null
                        : units.apply(balance.reservedBytes()) + ", " + count(balance.reservedActs(), "act"),
                share < 0
                        ? null
                        : new Use((long) (100 * share + 1e-9) + "%", Formats.bar(share, 1), share >= NEARLY_FULL));
    }

    boolean hasRows() {
        return !rows.isEmpty();
    }
}
