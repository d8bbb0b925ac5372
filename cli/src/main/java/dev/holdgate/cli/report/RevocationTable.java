package dev.holdgate.cli.report;

import dev.holdgate.cli.report.Table.Name;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.RevocationChange;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The revocations and lifts that concern the report, oldest first.
 *
 * @param omitted how many later ones have no row, if any
 */
public record RevocationTable(List<Row> rows, @Nullable String omitted, List<String> notes) {
    private static final int MAX_ROWS = 50;

    record Row(String time, String change, String what, Name by, String reason) {}

    public static RevocationTable of(List<RevocationChange> changes, List<String> notes) {
        long omitted = changes.size() - (long) MAX_ROWS;
        return new RevocationTable(
                changes.stream().limit(MAX_ROWS).map(RevocationTable::row).toList(),
                omitted > 0 ? Formats.count(omitted, "later change") : null,
                notes.stream().limit(MAX_ROWS).toList());
    }

    private static Row row(RevocationChange change) {
        Optional<Attribution> attribution = Optional.ofNullable(change.attribution());
        return new Row(
                Formats.time(Instant.ofEpochMilli(change.wallMillis())),
                change.lifted() ? "lifted" : "revoked",
                RevocationText.words(change.revocation()),
                Name.of(attribution.map(Attribution::by), "not recorded"),
                attribution.map(Attribution::reason).orElse(""));
    }

    boolean hasRows() {
        return !rows.isEmpty();
    }
}
