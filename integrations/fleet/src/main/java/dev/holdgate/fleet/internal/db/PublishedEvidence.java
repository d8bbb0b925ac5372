package dev.holdgate.fleet.internal.db;

import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.authority.Epochs;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.Evidence;
import dev.holdgate.spi.state.ValidationRequest;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** A PED's evidence for an act, as it is put in the database for the act's sink to read. */
public record PublishedEvidence(Evidence evidence, List<String> rules) {
    private static final String PUBLISH = """
        insert into holdgate.evidence values (?, ?, ?, ?, ?, ?, ?, now() + interval '1 hour') on conflict (act) do update
        set (record, digest, policy_epoch, revocation_epoch, disk, rules, until) = (excluded.record, excluded.digest,
            excluded.policy_epoch, excluded.revocation_epoch, excluded.disk, excluded.rules, excluded.until)""";

    /** Returns what the sink records in its own log. The PED has counted the budgets and the marks. */
    public ValidationRequest approvalOf(Descriptor act) {
        return new ValidationRequest(act, evidence.epochs().policy(), rules, evidence.durability(), List.of());
    }

    /** Replaces the act's earlier evidence, if it has any. */
    public void publish(Database database, ActId act) throws SQLException {
        database.execute(
                PUBLISH,
                act.toString(),
                evidence.index(),
                evidence.act().toBytes(),
                evidence.epochs().policy(),
                evidence.epochs().revocation(),
                evidence.durability() == Durability.DISK,
                rules.toArray(String[]::new));
    }

    public static Optional<PublishedEvidence> read(Database database, ActId act) throws SQLException {
        return database
                .query(
                        "select record, digest, policy_epoch, revocation_epoch, disk, rules from holdgate.evidence where act = ?",
                        row -> new PublishedEvidence(
                                new Evidence(
                                        row.getLong(1),
                                        Digest.of(row.getBytes(2)),
                                        new Epochs(row.getLong(3), row.getLong(4)),
                                        row.getBoolean(5) ? Durability.DISK : Durability.PROCESS),
                                List.of((String[]) row.getArray(6).getArray())),
                        act.toString())
                .stream()
                .findAny();
    }
}
