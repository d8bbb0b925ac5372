package dev.holdgate.boot;

import dev.holdgate.fleet.PostgresFleet;
import dev.holdgate.ped.Fleet;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The starter's one use of {@code holdgate-fleet}, which an application may lack. */
final class Fleets {
    private Fleets() {}

    static Fleet at(String url, @Nullable Duration lease) {
        PostgresFleet fleet = PostgresFleet.at(url);
        return lease == null ? fleet : fleet.lease(lease);
    }
}
