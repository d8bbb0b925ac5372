package dev.holdgate.fleet.internal.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.format.digest.Sha256;
import dev.holdgate.spi.state.Store;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The fleet's store, in the table that 0.1.0 made for pins. Each value is read afresh, so all nodes see a change. */
public record SharedStore(Database database) implements Store {
    @Override
    public @Nullable String get(String namespace, String key) throws IOException {
        String name = Store.storedName(namespace, key);
        byte[] own = Database.key(name);
        // A state directory knows only this hash of a name, so a value that came from one is stored under it.
        byte[] imported = Sha256.newEngine().digest(name.getBytes(UTF_8));
        return database
                .use(connection -> Database.query(
                        connection,
                        "select pin from holdgate.pins where key in (?, ?) order by key = ?",
                        row -> row.getString(1),
                        own,
                        imported,
                        imported))
                .stream()
                .findFirst()
                .orElse(null);
    }

    @Override
    public void put(String namespace, String key, String value) throws IOException {
        var _ = database.use(connection -> Database.execute(
                connection,
                "insert into holdgate.pins values (?, ?) on conflict (key) do update set pin = excluded.pin",
                Database.key(Store.storedName(namespace, key)),
                Store.checkedValue(value)));
    }
}
