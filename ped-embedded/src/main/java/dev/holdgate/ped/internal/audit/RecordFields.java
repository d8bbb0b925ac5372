package dev.holdgate.ped.internal.audit;

import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.RevocationChange;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** The records that an auditor is shown besides acts, as the members of a JSON object, in order. */
public final class RecordFields {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX").withZone(ZoneOffset.UTC);

    private RecordFields() {}

    /** Writes a time in UTC, to the millisecond. */
    public static String time(Instant time) {
        return TIME.format(time);
    }

    static boolean isShown(Entry record) {
        return record instanceof Entry.RevokedOrLifted
                || record instanceof Entry.Resolved
                || record instanceof Entry.Restored
                || record instanceof Entry.PolicyAdopted
                || record instanceof Entry.RefusedMany;
    }

    /** Returns the members of a record that {@link #isShown}. */
    public static Map<String, Object> of(long index, Entry record) {
        Map<String, Object> fields;
        switch (record) {
            case Entry.RevokedOrLifted e -> fields = of(e.change());
            case Entry.Resolved e -> {
                fields = start(e.resolution().effected() ? "resolved_effected" : "resolved_no_effect", e.wallMillis());
                fields.put("act", e.resolution().act().toString());
                fields.put("by", e.resolution().by());
            }
            case Entry.Restored e -> {
                fields = start("restored", e.wallMillis());
                fields.put("backup_time", time(Instant.ofEpochMilli(e.backupMillis())));
                if (e.lostRecords() != null) {
                    fields.put("lost_records", e.lostRecords());
                }
            }
            case Entry.PolicyAdopted e -> {
                fields = start("policy_adopted", e.wallMillis());
                fields.put("policy_epoch", e.epoch());
                fields.put("policy", HexFormat.of().formatHex(e.policy().toBytes()));
            }
            case Entry.RefusedMany e -> {
                fields = start("denied_in_flood", e.wallMillis());
                if (e.tenant() != null) {
                    fields.put("tenant", e.tenant());
                }
                fields.put("code", e.code().id());
                fields.put("count", e.count());
            }
            default -> throw new IllegalArgumentException("auditors are not shown a record of this type");
        }
        fields.put("record", index);
        return fields;
    }

    public static Map<String, Object> of(RevocationChange change) {
        Map<String, Object> fields = start(change.lifted() ? "lifted" : "revoked", change.wallMillis());
        fields.putAll(details(change));
        return fields;
    }

    /** Says in words when a state was restored, and what it lost. */
    public static String words(Entry.Restored restore) {
        return "the state was restored at " + time(Instant.ofEpochMilli(restore.wallMillis())) + " from a backup of "
                + time(Instant.ofEpochMilli(restore.backupMillis())) + "; records lost: "
                + (restore.lostRecords() == null ? "unknown" : "at least " + restore.lostRecords());
    }

    /** Returns what was revoked or lifted, when, by whom and why. */
    public static Map<String, Object> details(RevocationChange change) {
        Map<String, Object> fields = of(change.revocation().canonical());
        fields.put("time", time(Instant.ofEpochMilli(change.wallMillis())));
        fields.put("epoch", change.epoch());
        Attribution attribution = change.attribution();
        if (attribution != null) {
            fields.put("by", attribution.by());
            if (!attribution.reason().isEmpty()) {
                fields.put("reason", attribution.reason());
            }
        }
        return fields;
    }

    public static Map<String, Object> of(Revocation revocation) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("scope", revocation.scope().name().toLowerCase(Locale.ROOT));
        if (revocation.scope() != Revocation.Scope.EVERYTHING) {
            fields.put("name", revocation.name());
        }
        return fields;
    }

    private static Map<String, Object> start(String outcome, long wallMillis) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("outcome", outcome);
        fields.put("time", time(Instant.ofEpochMilli(wallMillis)));
        return fields;
    }
}
