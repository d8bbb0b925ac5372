package dev.holdgate.cli;

import dev.holdgate.Intent;
import dev.holdgate.data.Canonical;
import dev.holdgate.format.tensor.Lineage;
import dev.holdgate.ped.internal.audit.ActReport;
import dev.holdgate.ped.internal.audit.Standing;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.Revocation.Scope;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Chooses acts from the log. Every option that is given must match, and names are compared in NFC. */
final class ActFilter {
    @Option(
            names = "--outcome",
            paramLabel = "OUTCOME",
            split = ",",
            description = "Any of released, denied, cut_short, in_doubt, never_consumed and open.")
    private List<Standing> outcomes = new ArrayList<>();

    @Option(names = "--act", paramLabel = "ID", description = "Only this act, or its reduction.")
    private @Nullable String act;

    @Option(names = "--to", paramLabel = "NAME", description = "Only acts to this destination.")
    private @Nullable String destination;

    @Option(names = "--purpose", paramLabel = "X", description = "Only acts for this purpose.")
    private @Nullable String purpose;

    @Option(names = "--tenant", paramLabel = "T", description = "Only acts of this tenant.")
    private @Nullable String tenant;

    @Option(names = "--agent", paramLabel = "A", description = "Only acts of this agent.")
    private @Nullable String agent;

    @Option(names = "--model", paramLabel = "M", description = "Only outputs of this model.")
    private @Nullable String model;

    @Option(names = "--request", paramLabel = "ID", description = "Only acts that served this request.")
    private @Nullable String request;

    @Option(names = "--label", paramLabel = "K=V", description = "Only acts with this label. Can be repeated.")
    private Map<String, String> labels = new HashMap<>();

    @Option(
            names = "--since",
            paramLabel = "TIME",
            converter = Time.class,
            description = "From this time on: 2026-01-31 (UTC) or 2026-01-31T09:00+01:00.")
    private @Nullable Instant since;

    @Option(names = "--until", paramLabel = "TIME", converter = Time.class, description = "Before this time.")
    private @Nullable Instant until;

    boolean matches(ActReport report) {
        Intent intent = report.descriptor().intent();
        return (outcomes.isEmpty() || outcomes.contains(Standing.of(report)))
                && (act == null || Lineage.isNamed(report.descriptor(), act))
                && matches(destination, Optional.of(intent.destination()))
                && matches(purpose, intent.purpose())
                && matches(tenant, intent.tenant())
                && matches(agent, intent.agent())
                && matches(model, intent.model())
                && matches(request, intent.request())
                && intent.labels().entrySet().containsAll(labels.entrySet())
                && isInPeriod(report.recorded());
    }

    /** Denials in a flood are counted by tenant alone, so a query for anything else leaves them out. */
    boolean matches(Entry.RefusedMany flood) {
        return namesAtMostATenant()
                && (outcomes.isEmpty() || outcomes.contains(Standing.DENIED))
                && matchesTenant(flood.tenant())
                && isInPeriod(Instant.ofEpochMilli(flood.wallMillis()));
    }

    boolean matchesAll() {
        return conditions().isEmpty() && since == null && until == null;
    }

    boolean matchesTenant(@Nullable String found) {
        return matches(tenant, Optional.ofNullable(found));
    }

    boolean namesAtMostATenant() {
        return labels.isEmpty()
                && Stream.of(act, destination, purpose, agent, model, request).allMatch(Objects::isNull);
    }

    void requirePeriod() {
        if (since != null && until != null && !since.isBefore(until)) {
            throw new Failure(
                    ExitStatus.BAD_INPUT,
                    "--until must be after --since. A date means the start of that day in UTC, so for one day give the next as --until");
        }
    }

    /** Says what found nothing, since a mistyped name or a local date would pass for an answer. */
    String nothingFound() {
        List<String> words = conditions();
        if (since != null) {
            words.add("from " + since);
        }
        if (until != null) {
            words.add("before " + until);
        }
        return "no act matches: " + String.join(", ", words);
    }

    private boolean isInPeriod(Instant time) {
        return (since == null || !time.isBefore(since)) && (until == null || time.isBefore(until));
    }

    @Nullable
    Instant since() {
        return since;
    }

    @Nullable
    Instant until() {
        return until;
    }

    /** Returns the revocations of the names that it asks for. */
    List<Revocation> revocable() {
        List<Revocation> named = new ArrayList<>();
        BiConsumer<Scope, @Nullable String> add = (scope, name) -> {
            if (name != null) {
                named.add(new Revocation(scope, name).canonical());
            }
        };
        add.accept(Scope.ACT, act);
        add.accept(Scope.DESTINATION, destination);
        add.accept(Scope.TENANT, tenant);
        add.accept(Scope.AGENT, agent);
        add.accept(Scope.MODEL, model);
        return named;
    }

    /** Returns what it asks for besides a period, such as {@code tenant acme}. */
    List<String> conditions() {
        List<String> words = new ArrayList<>();
        BiConsumer<String, @Nullable String> add = (what, name) -> {
            if (name != null) {
                words.add(what + " " + name);
            }
        };
        add.accept("tenant", tenant);
        add.accept("request", request);
        add.accept("act", act);
        add.accept("destination", destination);
        add.accept("purpose", purpose);
        add.accept("agent", agent);
        add.accept("model", model);
        new TreeMap<>(labels).forEach((key, value) -> add.accept("label", key + "=" + value));
        if (!outcomes.isEmpty()) {
            add.accept("outcome", outcomes.stream().map(Standing::words).collect(Collectors.joining(" or ")));
        }
        return words;
    }

    private static boolean matches(@Nullable String wanted, Optional<String> found) {
        return wanted == null
                || (found.isPresent() && Canonical.name(found.get()).equals(Canonical.name(wanted)));
    }

    static final class Time implements ITypeConverter<Instant> {
        @Override
        public Instant convert(String text) {
            try {
                return text.contains("T")
                        ? OffsetDateTime.parse(text).toInstant()
                        : LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant();
            } catch (DateTimeParseException _) {
                throw new TypeConversionException("give a date, or a time with its offset, as in 2026-01-31T09:00Z");
            }
        }
    }
}
