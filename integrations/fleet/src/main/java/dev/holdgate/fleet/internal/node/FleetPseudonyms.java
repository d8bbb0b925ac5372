package dev.holdgate.fleet.internal.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.Refusal;
import dev.holdgate.fleet.internal.db.Database;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Hmac;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Mark;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Keyed hashes, which stand in the database for values that it may not hold. A value also has one under the secret of each
 * state that joined with pseudonyms in force, and those count as other spellings of it. Any thread may call.
 */
final class FleetPseudonyms {
    private final byte[] secret;
    private volatile List<byte[]> imported = List.of();

    private FleetPseudonyms(byte[] secret) {
        this.secret = secret;
    }

    /** Makes the fleet's secret, if it has none yet. */
    static FleetPseudonyms of(Database database) throws SQLException {
        return database.run(connection -> {
            Database.execute(connection, "insert into holdgate.secret (key) values (?) on conflict do nothing", (Object)
                    Platform.system().randomBytes(Digest.BYTES));
            return new FleetPseudonyms(
                    Database.query(connection, "select key from holdgate.secret", row -> row.getBytes(1))
                            .getFirst());
        });
    }

    /** Call it before taking up new epochs, since a state that joins raises them. */
    void refresh(Connection connection) throws SQLException {
        imported = Database.query(
                connection,
                "select secret from holdgate.imports where secret is not null and until > now() order by node",
                row -> row.getBytes(1));
    }

    byte[] derivedKey(String use) {
        return Hmac.derivedKey(secret, use);
    }

    SharedMarks.HashedMark hashed(Mark mark) throws Refusal {
        List<String> spellings = new ArrayList<>();
        List<String> texts = mark.texts();
        texts.forEach(text -> spellings.add(of(secret, text)));
        imported.forEach(other -> texts.forEach(text -> spellings.add(of(other, text))));
        return new SharedMarks.HashedMark(new Mark(mark.rule(), List.of(), mark.window(), mark.label()), spellings);
    }

    /** Returns budgets as they are stored. */
    List<Budget> stored(List<Budget> given) throws Refusal {
        List<Budget> stored = Budget.stored(given, text -> of(secret, text));
        for (byte[] other : imported) {
            List<Budget> theirs = Budget.stored(given, text -> of(other, text));
            stored = new ArrayList<>(stored);
            for (int i = 0; i < stored.size(); i++) {
                if (stored.get(i).concealed()) {
                    stored.set(i, stored.get(i).alsoSpelt(theirs.get(i).tenants()));
                }
            }
        }
        return stored;
    }

    private static String of(byte[] key, String text) {
        return Digest.of(Hmac.sha256(key).doFinal(text.getBytes(UTF_8))).toString();
    }
}
