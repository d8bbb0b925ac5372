package dev.holdgate.bench.scaling;

import static dev.holdgate.bench.Workload.IN_FLIGHT;
import static dev.holdgate.bench.Workload.SMALL_BYTES;
import static java.util.stream.Collectors.joining;

import dev.holdgate.bench.Gate;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;

/** Something that grows tenfold at each step, while all else stays the same. */
enum Dimension {
    SIZE("Bytes in an act", SMALL_BYTES, 5, 10),
    FLIGHT("Acts in flight", 1, 4, 1),
    BATCH("Rows in one hold", 4, 4, 1),
    STREAMS("Open streams", 4, 4, 1),
    REQUESTS("Requests in a decoder's step", 4, 4, 1),
    TENANTS("Tenants, each with a budget", 10, 4, 1),
    SELECTORS("Rules told apart by a selector", 10, 3, 1),
    CONDITIONS("Rules that differ only in `when`", 10, 3, 10);

    private static final String POLICY = Gate.tensorPolicy("process");
    private static final String BUDGET = "    budget: {bytes: 1TiB, per: tenant, window: 1h}\n";
    private static final String CONDITION = "act.model == \"minilm\"";

    final String title;

    /** How many times more work one act or token needs after a step. */
    final int needed;

    private final int first;
    private final int steps;

    Dimension(String title, int first, int steps, int needed) {
        this.title = title;
        this.first = first;
        this.steps = steps;
        this.needed = needed;
    }

    int[] points() {
        return IntStream.iterate(first, value -> value * 10).limit(steps).toArray();
    }

    Setting at(int value) {
        return switch (this) {
            case SIZE -> Setting.acts(POLICY, value, 1, 1);
            case FLIGHT -> Setting.acts(POLICY, SMALL_BYTES, value, 1);
            case BATCH -> Setting.rows(POLICY, value);
            case STREAMS -> Setting.streams(value);
            case REQUESTS -> Setting.requests(value);
            case TENANTS -> Setting.acts(POLICY + BUDGET, SMALL_BYTES, IN_FLIGHT, value);
            case SELECTORS -> ruleForEachTenant(value, (rule, tenant) -> rule + "    tenant: " + tenant + "\n");
            case CONDITIONS ->
                ruleForEachTenant(value, (rule, tenant) -> rule.replace(CONDITION, "act.tenant == \"" + tenant + "\""));
        };
    }

    /** The tenants take turns, so every rule is in use and exactly one applies to each act. */
    private static Setting ruleForEachTenant(int tenants, BinaryOperator<String> narrow) {
        int ruleStart = POLICY.indexOf("  - name:");
        String policy = IntStream.range(0, tenants)
                .mapToObj(number -> "tenant-" + number)
                .map(tenant -> narrow.apply(POLICY.substring(ruleStart).replace("embeddings", tenant), tenant))
                .collect(joining("", POLICY.substring(0, ruleStart), ""));
        return Setting.acts(policy, SMALL_BYTES, IN_FLIGHT, tenants);
    }
}
