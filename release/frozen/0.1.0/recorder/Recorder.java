package dev.holdgate.release;

import dev.holdgate.Outcome;
import dev.holdgate.cli.InProcess;
import dev.holdgate.fleet.PostgresFleet;
import dev.holdgate.fleet.RemotePed;
import dev.holdgate.fleet.internal.remote.PedServer;
import dev.holdgate.internal.platform.Clock;
import dev.holdgate.internal.platform.Platform;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Revocation;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.Member;
import dev.holdgate.testkit.LocalPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Wrote {@code site} or {@code fleet}, from within that directory, on the jars of 0.1.0 and the tests' Host and InProcess. */
class Recorder {
    static final Path POLICY = Path.of("policy.yaml");
    static final Path STATE = Path.of("state");

    static void main(String[] args) throws Exception {
        if (args[0].equals("site")) {
            site();
        } else {
            fleet();
        }
    }

    static void expect(Object got, String wanted) {
        IO.println(got);
        if (!got.toString().startsWith(wanted)) {
            throw new AssertionError("expected " + wanted);
        }
    }

    static void holdgate(String line) {
        expect(InProcess.run("", line.split(" ")), "InProcess[status=0");
    }

    static void history(EmbeddedPed ped, Host host) {
        for (String tenant : new String[] {"spent", "spent", "half", "zoe\u0308", "zoe\u0308"}) {
            expect(host.tensor(tenant), "released");
        }
        expect(host.tensor("spent"), "EF-012");
        expect(host.text("It is ", "123-4", "5-6789"), "EF-012");
        expect(host.order("acme", "1042"), "released");
        expect(host.order("acme", "DE89 3704 0044 0532 0130 00"), "released");
        expect(host.order("zoe\u0308", "1042"), "released");
        expect(host.pay("first", 3000, "DE89 3704 0044 0532 0130 00"), "released");
        expect(host.pay("small", 100, "DE89 3704 0044 0532 0130 00"), "released");
        host.bank().answer(() -> 503);
        expect(host.pay("lost", 700, "NL91ABNA0417164300"), "in doubt");
        ped.revoke(Revocation.tenant("mu\u0308ller"));
        ped.revoke(Revocation.payee("GB29 NWBK 6016 1331 9268 19"));
        // Later releases refuse such names, and must still open a state that has them.
        ped.revoke(Revocation.tenant("acme\r"));
        ped.revoke(Revocation.tenant("pardoned"));
        ped.lift(Revocation.tenant("pardoned"));
    }

    static void site() throws Exception {
        EmbeddedPed ped = EmbeddedPed.open(POLICY, STATE, Path.of("checkpoint"));
        try (Host host = new Host(ped)) {
            Files.write(Path.of("old-key.receipt"), ((Outcome.Released) host.hold("early", 1)).receipt().join());
            history(ped, host);
        }
        holdgate("keys rotate --state state");
        holdgate("mcp pin --state state --server shop -- node server.js");

        // Time between runs counts only as far as the wall clock vouches for it. The last run's clock is two centuries
        // ahead, so no window ends before a test has opened the state. That run dies with a review open.
        Platform system = Platform.system();
        Clock ahead = new Clock() {
            public long nanos() {
                return System.nanoTime();
            }

            public long wallMillis() {
                return System.currentTimeMillis() + Duration.ofDays(200 * 365).toMillis();
            }
        };
        var constructor = EmbeddedPed.class.getDeclaredConstructor(
                Path.class, Policy.class, DirectoryState.class, Member.class, Clock.class);
        constructor.setAccessible(true);
        DirectoryState state = DirectoryState.open(STATE, new Platform(ahead, system.random(), system.scheduler()));
        ped = constructor.newInstance(POLICY, Policy.load(POLICY), state, null, system.clock());
        Host host = new Host(ped);
        Files.write(Path.of("new-key.receipt"), ((Outcome.Released) host.hold("late", 1)).receipt().join());
        expect(Host.describe(host.hold("reviewed", 1024)), "pending");
        ped.checkpoint();
        Files.writeString(Path.of("acts.jsonl"), InProcess.run("", "audit list --state state --json".split(" ")).out());
        Runtime.getRuntime().halt(0);
    }

    static void fleet() throws Exception {
        Path programs = LocalPostgres.programs().orElseThrow();
        try (LocalPostgres postgres = new LocalPostgres(programs)) {
            PostgresFleet fleet = PostgresFleet.at(postgres.url());
            EmbeddedPed node = EmbeddedPed.open(POLICY, Path.of("node"), fleet);
            try (Host host = new Host(node)) {
                history(node, host);
            }
            holdgate("mcp pin --fleet " + postgres.url() + " --server shop -- node server.js");
            Path socket = Files.createTempDirectory("ped").resolve("socket");
            try (EmbeddedPed ped = EmbeddedPed.open(POLICY, Path.of("ped"), fleet);
                    PedServer server = new PedServer(ped)) {
                server.listen(socket);
                Files.copy(Path.of("ped/authority.pub"), Path.of("authority.pub"));
                try (Host sink = new Host(RemotePed.atSocket(socket, server.publicKey())
                        .timeout(Duration.ofMinutes(1))
                        .open(Path.of("sink"), fleet))) {
                    expect(sink.tensor("remote"), "released");
                    expect(sink.tensor("remote"), "released");
                }
            }
            String dump = programs + "/pg_dump -h 127.0.0.1 -U test --inserts --no-owner -n holdgate -f database.sql -p ";
            expect(new ProcessBuilder((dump + postgres.port() + " postgres").split(" ")).inheritIO().start().waitFor(), "0");
        }
    }
}
