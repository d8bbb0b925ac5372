package dev.holdgate.fleet;

import dev.holdgate.data.Internal;
import dev.holdgate.fleet.internal.db.Database;
import dev.holdgate.fleet.internal.node.FleetState;
import dev.holdgate.fleet.internal.node.Membership;
import dev.holdgate.ped.Fleet;
import dev.holdgate.ped.spi.SharedState;
import java.nio.file.Path;
import java.time.Duration;

/**
 * A fleet whose state is in the schema {@code holdgate} of one PostgreSQL database, of version 14 or later. The first
 * node to join makes the schema, and a later release migrates it. Instances are immutable, and hold no connection.
 */
public final class PostgresFleet implements Fleet {
    private static final Duration MIN_LEASE = Duration.ofMillis(500);
    private static final Duration MAX_LEASE = Duration.ofSeconds(20);

    private final String url;
    private final Duration lease;

    private PostgresFleet(String url, Duration lease) {
        this.url = url;
        this.lease = lease;
    }

    /**
     * Takes a JDBC URL, with any credentials and TLS settings as its properties. It is never logged. Of several
     * hosts, the primary is used. Unless all are on loopback, {@code sslmode} is {@code verify-full} by default.
     *
     * @throws IllegalArgumentException unless it is one of PostgreSQL's
     */
    public static PostgresFleet at(String url) {
        Database.requireUrl(url);
        return new PostgresFleet(url, Duration.ofSeconds(3));
    }

    /**
     * Sets how long a node goes on without the database, which is also how long a revocation waits for one that does not
     * answer. The default is three seconds.
     *
     * @throws IllegalArgumentException unless it is from half a second to twenty
     */
    public PostgresFleet lease(Duration length) {
        if (length.compareTo(MIN_LEASE) < 0 || length.compareTo(MAX_LEASE) > 0) {
            throw new IllegalArgumentException("a lease is from 0.5 to 20 seconds, not " + length);
        }
        return new PostgresFleet(url, length);
    }

    @Override
    @Internal
    public SharedState join(Path stateDir) {
        return Membership.join(url, lease, stateDir, true);
    }

    FleetState joinAsSink(Path stateDir) {
        return Membership.join(url, lease, stateDir, false);
    }
}
