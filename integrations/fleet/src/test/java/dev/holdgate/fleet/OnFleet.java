package dev.holdgate.fleet;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Ped;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A new database for each test, and nodes on it. */
abstract class OnFleet {
    static final Duration LEASE = Duration.ofSeconds(2);

    @AutoClose
    static Postgres postgres;

    @TempDir
    Path directory;

    Path policy;
    String database;
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    @BeforeAll
    static void startPostgres() throws IOException {
        postgres = new Postgres();
    }

    @BeforeEach
    void newFleet() {
        database = postgres.newDatabase();
        policy = directory.resolve("policy.yaml");
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    <T extends AutoCloseable> T closing(T resource) {
        opened.push(resource);
        return resource;
    }

    void write(String rules) throws IOException {
        replace(policy, "version: 1\n" + rules);
    }

    void replace(Path file, String text) throws IOException {
        Files.move(Files.writeString(directory.resolve("draft"), text), file, StandardCopyOption.ATOMIC_MOVE);
    }

    String url() {
        return Postgres.url(postgres.port, database);
    }

    PostgresFleet fleet(int port) {
        return PostgresFleet.at(Postgres.url(port, database)).lease(LEASE);
    }

    Site node(String name) {
        return node(name, postgres.port);
    }

    Site node(String name, int port) {
        EmbeddedPed ped = EmbeddedPed.open(policy, directory.resolve(name).resolve("state"), fleet(port));
        return closing(new Site(egress(ped), ped, directory.resolve(name)));
    }

    static Egress egress(Ped ped) {
        return Egress.builder()
                .backend(Backends.cpu(PoolLimits.defaults().capacityBytes(1 << 20)))
                .ped(ped)
                .build();
    }

    /** Returns "ran", or else the denial. */
    static String invoke(Egress egress, String tenant, String arguments) {
        try {
            return egress.invoke("tool", arguments, Intent.to("tools").tenant(tenant), _ -> "ran");
        } catch (NotReleasedException e) {
            return e.outcome().toString();
        }
    }

    static String invoke(Site node, String tenant) {
        return invoke(node.egress(), tenant, "{}");
    }
}
