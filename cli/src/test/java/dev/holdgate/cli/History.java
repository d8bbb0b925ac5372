package dev.holdgate.cli;

import dev.holdgate.Code;
import dev.holdgate.Custody;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.format.act.Subject;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.StateOptions;
import dev.holdgate.platform.Clock;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.state.Budget;
import dev.holdgate.spi.state.Durability;
import dev.holdgate.spi.state.ValidationRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Writes a real log quickly, on a clock that the test moves. */
final class History implements Clock, AutoCloseable {
    static final Instant START = Instant.parse("2026-03-02T00:00:00Z");

    final DirectoryState state;
    private final UUID run = UUID.randomUUID();
    private volatile Duration elapsed = Duration.ZERO;
    private long sequence;

    History(Path directory) {
        this(directory, StateOptions.defaults());
    }

    History(Path directory, StateOptions options) {
        Platform system = Platform.system();
        state = DirectoryState.open(
                directory, new Platform(this, system.random(), system.scheduler()), Disk.system(), options);
    }

    void at(Duration sinceStart) {
        elapsed = sinceStart;
    }

    void release(Intent intent, long bytes, Budget... budgets) throws Refusal {
        var _ = state.released(consume(intent, bytes, budgets));
    }

    void doubt(Intent intent, long bytes, String reason) throws Refusal {
        state.inDoubt(consume(intent, bytes), new Outcome.InDoubt("", reason));
    }

    void deny(Intent intent, Code code, String rule, String reason) {
        state.denied(act(intent, 8), new Outcome.Denied(code, rule, reason, "None."));
    }

    /** Denies an act as the state does, if a revocation covers it. */
    void attempt(Intent intent) {
        Descriptor act = act(intent, 8);
        try {
            state.requireNotRevoked(act);
        } catch (Refusal refusal) {
            state.denied(act, refusal.denied());
        }
    }

    ActId consume(Intent intent, long bytes, Budget... budgets) throws Refusal {
        Descriptor act = act(intent, bytes);
        state.validate(new ValidationRequest(
                act, state.epochs().policy(), List.of("r"), Durability.PROCESS, List.of(budgets)));
        state.consume(act.id());
        state.commit(Durability.PROCESS, 0);
        return act.id();
    }

    private Descriptor act(Intent intent, long bytes) {
        Subject subject = new Subject(ConsequenceClass.ACCELERATOR_EGRESS, Custody.HOST, bytes, null, Map.of());
        return new Descriptor(new ActId(run, ++sequence), intent, new Endpoint("directory", "out", null), subject);
    }

    @Override
    public long nanos() {
        return elapsed.toNanos();
    }

    @Override
    public long wallMillis() {
        return START.plus(elapsed).toEpochMilli();
    }

    @Override
    public void close() {
        state.close();
    }
}
