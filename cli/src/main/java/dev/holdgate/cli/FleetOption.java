package dev.holdgate.cli;

import static java.util.Objects.requireNonNull;

import dev.holdgate.fleet.PostgresFleet;
import dev.holdgate.fleet.internal.db.Database;
import dev.holdgate.fleet.internal.db.Migrations;
import dev.holdgate.fleet.internal.db.SharedRules;
import dev.holdgate.ped.Fleet;
import dev.holdgate.ped.internal.rename.RuleRecord;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that names a fleet. */
final class FleetOption {
    @Option(
            names = "--fleet",
            paramLabel = "URL",
            description = "The JDBC URL of a fleet's database. Keep its password in ~/.pgpass.")
    private @Nullable String url;

    interface Use<T> {
        T of(Database database) throws IOException;
    }

    boolean isGiven() {
        return url != null;
    }

    private String url() {
        try {
            Database.requireUrl(requireNonNull(url));
            return url;
        } catch (IllegalArgumentException e) {
            throw new Failure(ExitStatus.BAD_INPUT, Failure.reason(e), e);
        }
    }

    Fleet fleet() {
        return PostgresFleet.at(url());
    }

    /** Returns what the fleet remembers of its policy. */
    Optional<RuleRecord> rules() {
        return use(
                false,
                database -> database.use(connection -> Optional.ofNullable(SharedRules.read(connection)))
                        .map(stored -> RuleRecord.decode(stored, "the fleet's database")));
    }

    /** Uses the database without becoming a node. Unless it may be set up, a mistyped one must not take a revocation. */
    <T> T use(boolean setUp, Use<T> use) {
        try (Database database = new Database(url())) {
            if (setUp) {
                Migrations.apply(database);
            }
            Migrations.require(database);
            return use.of(database);
        } catch (SQLException e) {
            throw new Failure(ExitStatus.FAULT, Failure.reason(Database.unreachable(e)), e);
        } catch (IOException e) {
            throw new Failure(ExitStatus.FAULT, Failure.reason(e), e);
        }
    }
}
