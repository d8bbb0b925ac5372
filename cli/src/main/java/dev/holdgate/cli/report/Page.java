package dev.holdgate.cli.report;

import dev.holdgate.Intent;
import dev.holdgate.cli.report.Formats.Size;
import dev.holdgate.cli.report.Table.Name;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.Standing;
import dev.holdgate.ped.internal.policy.Policy;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the template shows. Each method is a name that it uses. */
public final class Page {
    private static final List<Standing> ALWAYS_SHOWN = List.of(Standing.RELEASED, Standing.DENIED, Standing.IN_DOUBT);

    private final Figures figures;
    private final List<Verdict> verdicts;
    private final RevocationTable revocations;
    private final @Nullable Policy policy;
    private final Instant made;

    record Total(String id, String words, String acts) {}

    record Doubt(String time, String act, Name tenant, Name destination, Size bytes, boolean isStream, String reason) {}

    /** Makes a page whose budgets have limits only if there is a policy. */
    public Page(
            Figures figures,
            List<Verdict> verdicts,
            RevocationTable revocations,
            @Nullable Policy policy,
            Instant made) {
        this.figures = figures;
        this.verdicts = verdicts;
        this.revocations = revocations;
        this.policy = policy;
        this.made = made;
    }

    /** A log that does not verify comes first. */
    List<Verdict> verdicts() {
        return verdicts.stream().sorted(Comparator.comparing(Verdict::isIntact)).toList();
    }

    @Nullable
    String conditions() {
        return figures.query.conditions().isEmpty() ? null : String.join(", ", figures.query.conditions());
    }

    PolicyTable policies() {
        return figures.policies;
    }

    MatchTable matches() {
        return figures.matches;
    }

    RevocationTable revocations() {
        return revocations;
    }

    String made() {
        return Formats.time(made);
    }

    String period() {
        Instant since = figures.query.since();
        Instant until = figures.query.until();
        return (hasActs()
                        ? "Acts from " + Formats.time(figures.first) + " to " + Formats.time(figures.last)
                        : "No acts")
                + (since == null ? "" : "; leaves out those before " + Formats.time(since))
                + (until == null ? "" : "; leaves out those from " + Formats.time(until) + " on");
    }

    private boolean hasActs() {
        return !figures.first.isAfter(figures.last);
    }

    List<Total> totals() {
        return Stream.of(Standing.values())
                .filter(outcome -> ALWAYS_SHOWN.contains(outcome) || figures.timeline.count(outcome) > 0)
                .map(outcome ->
                        new Total(outcome.id(), outcome.words(), Formats.number(figures.timeline.count(outcome))))
                .toList();
    }

    Size bytesLeft() {
        return Size.of(figures.left.bytes);
    }

    @Nullable
    Chart chart() {
        return hasActs() ? Chart.of(figures.timeline) : null;
    }

    Table denials() {
        return Table.of(
                "denials",
                List.of("Rule", "Code"),
                figures.denials,
                cause -> List.of(
                        Name.of(Optional.ofNullable(cause.rule()), "counted in a flood"),
                        Name.of(cause.code().id())));
    }

    Table tenants() {
        return Table.of("tenants", List.of("Tenant"), figures.tenants, tenant -> List.of(tenant(tenant)));
    }

    Table destinations() {
        return Table.of("destinations", List.of("Destination"), figures.destinations, to -> List.of(Name.of(to)));
    }

    Table routes() {
        return Table.of(
                "routes",
                List.of("Tenant", "Destination"),
                figures.routes,
                route -> List.of(tenant(route.tenant()), Name.of(route.destination())));
    }

    @Nullable
    BudgetTable budgets() {
        return figures.query.withBudgets() ? BudgetTable.of(figures.balances, policy) : null;
    }

    boolean hasDoubts() {
        return !figures.doubtful.isEmpty();
    }

    List<Doubt> doubts() {
        return figures.doubtful.stream()
                .sorted(Comparator.comparing(ActReport::recorded).reversed())
                .map(Page::doubt)
                .toList();
    }

    @Nullable
    String earlierDoubts() {
        long earlier = figures.timeline.count(Standing.IN_DOUBT) - figures.doubtful.size();
        return earlier == 0 ? null : Formats.count(earlier, "earlier act");
    }

    private static Doubt doubt(ActReport act) {
        Intent intent = act.descriptor().intent();
        return new Doubt(
                Formats.time(act.recorded()),
                act.descriptor().id().toString(),
                tenant(intent.tenant()),
                Name.of(intent.destination()),
                Size.of(Figures.bytes(act)),
                act.descriptor().subject().isStream(),
                Objects.requireNonNull(Standing.reason(act)));
    }

    private static Name tenant(Optional<String> tenant) {
        return Name.of(tenant, "no tenant");
    }
}
