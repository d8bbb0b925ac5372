package dev.holdgate.bench.log;

import dev.holdgate.Intent;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.platform.Clock;
import dev.holdgate.platform.Platform;
import dev.holdgate.platform.Scheduler;
import dev.holdgate.spi.state.Durability;
import java.time.Duration;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/**
 * Writes many days of acts in a few minutes, through the real log, by setting the wall clock. Each act has a random
 * digest and request ID, as real ones do, since those are what does not compress.
 */
final class History implements Clock {
    /** The tenant whose acts are counted. */
    static final String TENANT = "tenant-0";

    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    private final long acts;
    private final int days;
    private final int tenants;
    private volatile long wallMillis = START.toEpochMilli();
    private long actsOfTheDay;

    History(long acts, int days, int tenants) {
        this.acts = acts;
        this.days = days;
        this.tenants = tenants;
    }

    /** Returns a platform that has this clock, and compresses nothing in the background, so that it can be timed. */
    Platform platform() {
        Platform system = Platform.system();
        Scheduler real = system.scheduler();
        return new Platform(this, system.random(), new Scheduler() {
            @Override
            public void execute(Runnable task) {
                real.execute(task);
            }

            @Override
            public Loop start(String name, Duty duty) {
                return real.start(name, name.equals("log-compact") ? () -> Duty.IDLE : duty);
            }

            @Override
            public boolean await(BooleanSupplier condition, long timeoutNanos) {
                return real.await(condition, timeoutNanos);
            }

            @Override
            public void park(BooleanSupplier condition) {
                real.park(condition);
            }
        });
    }

    void write(DirectoryState state) throws Refusal {
        SplittableRandom random = new SplittableRandom(1);
        UUID run = UUID.randomUUID();
        long dayMillis = Duration.ofDays(1).toMillis();
        for (long number = 0; number < acts; number++) {
            long sinceStart = (long) ((double) number / acts * days * dayMillis);
            wallMillis = START.toEpochMilli() + sinceStart;
            String tenant = "tenant-" + random.nextInt(tenants);
            actsOfTheDay += tenant.equals(TENANT) && sinceStart / dayMillis == days / 2 ? 1 : 0;
            Intent intent =
                    LogScale.INTENT.tenant(tenant).request(new UUID(random.nextLong(), random.nextLong()).toString());
            Digest digest = new Digest(random.nextLong(), random.nextLong(), random.nextLong(), random.nextLong());
            ActId id = new ActId(run, number + 1);
            state.commit(Durability.PROCESS, LogScale.consume(state, id, intent, digest));
            state.released(id);
        }
        var _ = state.signing().checkpoint();
    }

    /** Returns the start of the day in the middle. */
    Instant day() {
        return START.plus(Duration.ofDays(days / 2));
    }

    /** Returns how many acts {@link #TENANT} had on that day. */
    long actsOfTheDay() {
        return actsOfTheDay;
    }

    @Override
    public long nanos() {
        return System.nanoTime();
    }

    @Override
    public long wallMillis() {
        return wallMillis;
    }
}
