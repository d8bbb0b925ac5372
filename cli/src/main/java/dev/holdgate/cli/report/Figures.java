package dev.holdgate.cli.report;

import static java.util.Objects.requireNonNullElse;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.Standing;
import dev.holdgate.ped.internal.log.Entry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that the report counts in one pass over the logs. Its memory does not grow with the acts, or with their names. */
public final class Figures {
    static final int MAX_DOUBTFUL = 50;

    final Query query;
    final Timeline timeline = new Timeline();
    final Balances balances = new Balances();
    final PolicyTable policies = new PolicyTable();
    final MatchTable matches = new MatchTable();
    final Sums left = new Sums();
    final List<ActReport> doubtful = new ArrayList<>();
    final Ranking<Cause> denials;
    final Ranking<Optional<String>> tenants;
    final Ranking<String> destinations;
    final Ranking<Route> routes;
    Instant first = Instant.MAX;
    Instant last = Instant.MIN;

    /**
     * What the acts were chosen by. A null is no bound.
     *
     * @param withBudgets whether budgets can be told apart by it, and are of one log
     */
    public record Query(
            @Nullable Instant since, @Nullable Instant until, List<String> conditions, boolean withBudgets) {}

    /** Denials that were only counted have no rule. */
    record Cause(@Nullable String rule, Code code) {}

    record Route(Optional<String> tenant, String destination) {}

    public Figures(Query query) {
        this.query = query;
        this.denials = new Ranking<>(sums -> sums.acts);
        this.tenants = new Ranking<>(Figures::volume);
        this.destinations = new Ranking<>(Figures::volume);
        this.routes = new Ranking<>(Figures::volume);
    }

    private Figures(Figures draft) {
        this.query = draft.query;
        this.denials = draft.denials.recount();
        this.tenants = draft.tenants.recount();
        this.destinations = draft.destinations.recount();
        this.routes = draft.routes.recount();
    }

    private static long volume(Sums sums) {
        return sums.bytes + sums.doubtfulBytes;
    }

    /** Returns empty figures for a second pass, if this one met too many names to be exact. */
    public Optional<Figures> recount() {
        return Stream.of(denials, tenants, destinations, routes).allMatch(Ranking::isExact)
                ? Optional.empty()
                : Optional.of(new Figures(this));
    }

    public void add(ActReport act) {
        policies.add(act);
        matches.add(act);
        Standing outcome = Standing.of(act);
        count(act.recorded(), outcome, 1);
        Code code = act.code();
        if (code != null && outcome != Standing.OPEN) {
            deny(new Cause(requireNonNullElse(act.rule(), ""), code), 1, act.reason());
        }
        if (List.of(Standing.RELEASED, Standing.CUT_SHORT, Standing.IN_DOUBT).contains(outcome)) {
            leave(act, outcome == Standing.IN_DOUBT);
        }
    }

    public void add(Entry record) {
        balances.visit(record);
        policies.visit(record);
        if (record instanceof Entry.RefusedMany flood) {
            count(Instant.ofEpochMilli(flood.wallMillis()), Standing.DENIED, flood.count());
            deny(new Cause(null, flood.code()), flood.count(), null);
        }
    }

    private void count(Instant time, Standing outcome, long acts) {
        timeline.add(time, outcome, acts);
        first = time.isBefore(first) ? time : first;
        last = time.isAfter(last) ? time : last;
    }

    private void deny(Cause cause, long acts, @Nullable String reason) {
        Sums amount = new Sums();
        amount.acts = acts;
        amount.reason = reason;
        denials.add(cause, amount);
    }

    private void leave(ActReport act, boolean inDoubt) {
        Sums amount = new Sums();
        amount.acts = 1;
        if (inDoubt) {
            amount.doubtfulBytes = bytes(act);
            doubtful.addFirst(act);
            if (doubtful.size() > MAX_DOUBTFUL) {
                doubtful.sort(Comparator.comparing(ActReport::recorded).reversed());
                doubtful.removeLast();
            }
        } else {
            amount.bytes = bytes(act);
        }
        Intent intent = act.descriptor().intent();
        left.add(amount);
        tenants.add(intent.tenant(), amount);
        destinations.add(intent.destination(), amount);
        routes.add(new Route(intent.tenant(), intent.destination()), amount);
    }

    static long bytes(ActReport act) {
        return act.content().bytes();
    }
}
