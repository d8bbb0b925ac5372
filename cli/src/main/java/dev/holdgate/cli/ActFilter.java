package dev.holdgate.cli;

import dev.holdgate.Intent;
import dev.holdgate.format.tensor.Lineage;
import dev.holdgate.ped.internal.audit.ActReport;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Chooses acts from the log. Every option that is given must match, and names match exactly. */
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
    private Instant since = Instant.MIN;

    @Option(names = "--until", paramLabel = "TIME", converter = Time.class, description = "Before this time.")
    private Instant until = Instant.MAX;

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
                && !report.recorded().isBefore(since)
                && report.recorded().isBefore(until);
    }

    private static boolean matches(@Nullable String wanted, Optional<String> found) {
        return wanted == null || found.equals(Optional.of(wanted));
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
