package dev.holdgate.simulation;

import dev.holdgate.Egress;
import dev.holdgate.data.StreamLimits;
import dev.holdgate.data.Timeouts;
import dev.holdgate.internal.controller.Controller;
import dev.holdgate.internal.destination.Routes;
import dev.holdgate.internal.engine.Operation.Access;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.checkpoint.Signer;
import dev.holdgate.ped.internal.policy.live.DirectoryPolicyStore;
import dev.holdgate.ped.internal.policy.live.LivePolicy;
import dev.holdgate.ped.internal.review.Desk;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.StateOptions;
import dev.holdgate.platform.Platform;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.simulation.Faults.Resource;
import dev.holdgate.simulation.Troubles.Cause;
import dev.holdgate.simulation.Troubles.Trouble;
import dev.holdgate.spi.backend.BackendProvider;
import dev.holdgate.spi.backend.Regions;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.Revocation.Scope;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/** One process: the production PED, log, pool, engine and sink, with a host and an operator that use them at random. */
final class Node {
    private static final Path STATE = Drive.ROOT.resolve("state");
    private static final Signer SIGNER = Signer.fromSeed("simulation", new byte[32]);
    private static final Timeouts TIMEOUTS = new Timeouts(Checker.TIMEOUT, Checker.TIMEOUT);
    private static final StreamLimits STREAMS = new StreamLimits(1 << 20, Checker.STREAM_LIFETIME);
    private static final PoolLimits POOL = PoolLimits.defaults()
            .capacityBytes(3 * Regions.SMALL_BYTES)
            .maxRegions(128)
            .maxWait(Duration.ZERO);

    /** Longer than any act can last, whatever has touched it. */
    private static final long SETTLE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Simulation world;
    private final SplittableRandom random;
    private final Checker checker;
    private final Faults faults;
    private final FaultyDisk disk;
    private final RandomScheduler scheduler;
    private final Platform platform;
    private final HostCode code;
    private final Host host;

    /** Those that end with the process. */
    private final List<Trouble> troubles = new ArrayList<>();

    private DirectoryState state;
    private LivePolicy policy;
    private Egress egress;

    /** What the policy's file says. */
    private Rules rules;

    Node(Simulation world, Faults faults, double hostFaultRate) {
        this.world = world;
        this.random = world.random;
        this.checker = world.checker;
        this.faults = faults;
        this.disk = new FaultyDisk(world, faults);
        this.scheduler = new RandomScheduler(random, world.time, faults::startThread, this::uncaught);
        this.platform = new Platform(world.time, random, scheduler);
        this.code = new HostCode(world, faults, scheduler, hostFaultRate);
        this.host = new Host(world, faults, scheduler, code);
        faults.onDeath(scheduler::wakeSleepers);
    }

    /** A thread of Holdgate's may end for want of memory, as long as its work is done by another. */
    private void uncaught(Throwable thrown) {
        if (!(thrown instanceof Faults.NoMemory)) {
            world.failed(thrown);
        }
    }

    void live(int moves) throws InterruptedException {
        run(() -> {
            if (random.nextInt(20) == 0) {
                runShort();
            }
            if (tolerating(this::start)) {
                move(moves);
                end();
            } else {
                world.count("failed to start");
            }
        });
        troubles.forEach(Trouble::end);
    }

    /** Recovers the directory one last time, and verifies it. */
    void audit() throws InterruptedException {
        run(() -> {
            open().close();
            checker.recovered();
            if (checker.hasSeenCompressed()) {
                world.count("compressed");
            }
            Report report =
                    Audit.of(STATE, disk).withKeys(List.of(SIGNER.verifier())).verify();
            checker.require(report instanceof Report.Intact, "a log that does not verify", report);
        });
    }

    private void run(Runnable main) throws InterruptedException {
        checker.starting();
        boolean ended = scheduler.run(() -> {
            try {
                main.run();
            } catch (RuntimeException | Error thrown) {
                world.failed(thrown);
            }
        });
        checker.require(ended, "a wait that never ends", "the main thread");
    }

    private DirectoryState open() {
        long segmentBytes = random.nextBoolean() ? 4096 : StateOptions.DEFAULT_SEGMENT_BYTES;
        return DirectoryState.open(
                STATE,
                platform,
                disk,
                StateOptions.defaults()
                        .withSigner(SIGNER)
                        .withUptime(world.time)
                        .withSegmentBytes(segmentBytes));
    }

    private void start() {
        state = open();
        rules = world.pick(Rules.ALL);
        policy = new LivePolicy(
                world.policies.get(rules), state, new DirectoryPolicyStore(state), new Desk(state, platform.clock()));
        checker.adopted(rules);
        Routes routes = new Routes(policy::destinations, Map.of(), random);
        register(routes, "memory", Access.MEMORY);
        register(routes, "wire", Access.SERIAL);
        register(routes, "pipe", Access.SERIAL_ON_WORKER);
        register(routes, "files", Access.CONCURRENT);
        boolean tinyPool = random.nextInt(10) == 0;
        if (tinyPool) {
            troubles.add(checker.troubles.begin(Cause.FAILURE, act -> act.kind == Request.Kind.TENSOR));
        }
        egress = Controller.start(
                (BackendProvider) Backends.cpu(tinyPool ? POOL.maxRegions(2) : POOL),
                new LivePed(state, policy, faults),
                routes,
                TIMEOUTS,
                STREAMS,
                platform);
        if (random.nextInt(8) == 0) {
            Runnable listener = code.harmless();
            egress.addListener(_ -> listener.run());
        }
    }

    private void register(Routes routes, String name, Access access) {
        routes.register(name, new Witness(name, access, checker, code, host::find));
    }

    /** Runs something that may fail, but only for a fault that has not yet passed, and never by finding damage. */
    private boolean tolerating(Runnable call) {
        boolean recovering = faults.isRecovering();
        long failures = faults.failures();
        try {
            call.run();
            return !faults.isDead();
        } catch (UncheckedIOException | StateException | Faults.NoMemory e) {
            if ((!recovering && failures == faults.failures() && !faults.isDead())
                    || (e instanceof StateException refused && refused.kind() != StateException.Kind.UNUSABLE)) {
                throw e;
            }
            return false;
        }
    }

    private void move(int moves) {
        for (int move = 0; move < moves && !faults.isDead(); move++) {
            checker.require(!faults.lackedThread() || !egress.isReady(), "ready with no threads to be had", move);
            int roll = random.nextInt(100);
            if (roll < 20) {
                host.tensor(egress);
            } else if (roll < 22) {
                host.batch(egress);
            } else if (roll < 32) {
                host.stream(egress);
            } else if (roll < 39) {
                host.call(egress);
            } else if (roll < 72) {
                RandomScheduler.giveWay();
            } else if (roll < 81) {
                sleep(millis(random.nextInt(12) == 0 ? 3000 : 20));
            } else if (roll < 84) {
                revoke();
            } else if (roll < 89) {
                lift();
            } else if (roll < 93) {
                reload();
            } else if (roll < 96) {
                host.cancelOne();
            } else if (roll < 98) {
                runShort();
            } else if (roll < 99) {
                world.stepWallClock();
            } else {
                faults.pause(millis(random.nextBoolean() ? 3000 : 20));
            }
        }
    }

    private long millis(int bound) {
        return TimeUnit.MILLISECONDS.toNanos(random.nextInt(bound));
    }

    private void sleep(long nanos) {
        scheduler.sleep(nanos, faults::isDead);
    }

    private void runShort() {
        faults.runShort(world.pick(List.of(Resource.values())), millis(random.nextInt(4) == 0 ? 2000 : 50));
    }

    private void end() {
        if (random.nextBoolean() && !faults.isDead()) {
            settle();
        }
        if (random.nextInt(3) == 0 && !faults.isDead()) {
            world.count("closed");
            troubles.add(checker.troubles.begin(Cause.FAILURE, _ -> true));
            egress.close();
            var _ = tolerating(state::close);
            awaitIdle();
        } else {
            world.count("killed");
        }
        checker.require(faults.isDead() || egress.fault().isEmpty(), "a latch", egress.fault());
        faults.die();
        egress.close(); // Frees the pool's native memory.
    }

    /** Once the faults stop, Holdgate must be ready again, must serve new acts, and must end and free all of them. */
    private void settle() {
        faults.calm();
        code.calm();
        if (faults.failures() > 0) {
            sleep(2 * Faults.RECOVERY_NANOS);
            world.count("recovered");
        }
        checker.require(egress.isReady(), "not ready, though every shortage has passed", egress.fault());
        host.tensor(egress);
        host.stream(egress);
        host.call(egress);
        awaitIdle();
        checker.require(
                scheduler.await(() -> egress.status().acts() == 0, SETTLE_NANOS),
                "an act that keeps its place",
                egress.status());
    }

    private void awaitIdle() {
        var _ = scheduler.await(() -> faults.isDead() || host.isIdle(), SETTLE_NANOS);
        if (!faults.isDead()) {
            checker.settled();
            checker.require(!host.hasThreads(), "a wait that never ends", "a caller's thread");
        }
    }

    private void reload() {
        rules = world.pick(Rules.ALL);
        if (tolerating(() -> policy.adopt(world.policies.get(rules), true))) {
            checker.adopted(rules);
            world.count("reloaded");
        }
    }

    private void revoke() {
        Revocation revocation = switch (random.nextInt(12)) {
            case 0 -> Revocation.EVERYTHING;
            case 1, 2 -> new Revocation(Scope.DESTINATION, world.pick(Host.DESTINATIONS));
            case 3 -> new Revocation(Scope.AGENT, world.pick(Host.NAMES));
            case 4, 5 -> new Revocation(Scope.TENANT, world.pick(Host.NAMES));
            default ->
                host.latestId().isEmpty()
                        ? new Revocation(Scope.MODEL, "unused")
                        : new Revocation(Scope.ACT, host.latestId());
        };
        String name = revocation.scope() + " " + revocation.name();
        checker.revoking(name);
        if (tolerating(() -> state.revoke(revocation))) {
            checker.revoked(name);
            world.count(faults.isRecovering() ? "revoked in a shortage" : "revoked");
        }
    }

    private void lift() {
        if (!checker.perhapsRevoked().isEmpty()) {
            String name = world.pick(checker.perhapsRevoked());
            String[] parts = name.split(" ", 2);
            checker.lifting(name);
            if (tolerating(() -> state.lift(new Revocation(Scope.valueOf(parts[0]), parts[1])))) {
                checker.lifted(name);
            }
        }
    }
}
