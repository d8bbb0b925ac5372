package dev.holdgate.internal.watch;

import dev.holdgate.ActEvent;
import dev.holdgate.ActEvent.Stage;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.act.ActId;
import dev.holdgate.platform.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/** The moments of one act's way. It is written only by whichever thread has the act. */
public final class Trace {
    private final Map<Stage, Duration> times = new EnumMap<>(Stage.class);
    private final Clock clock;
    private final Intent intent;
    private long sinceNanos;

    final ActRecord recording = new ActRecord();

    Trace(Clock clock, Intent intent) {
        this.clock = clock;
        this.intent = intent;
        this.sinceNanos = clock.nanos();
        recording.begin();
    }

    /** Ends a stage, and starts the next. */
    public void passed(Stage stage) {
        long now = clock.nanos();
        times.put(stage, Duration.ofNanos(now - sinceNanos));
        sinceNanos = now;
    }

    /** Starts the next stage only now: the time that the host took to ask for the release belongs to none. */
    public void resume() {
        sinceNanos = clock.nanos();
    }

    ActEvent event(
            ActId act,
            ConsequenceClass kind,
            Outcome outcome,
            boolean cutShort,
            long deliveredBytes,
            Map<String, Long> matches) {
        if (times.containsKey(Stage.CONSUME)) {
            passed(Stage.DELIVER);
        }
        return new Event(act, intent, kind.name(), outcome, cutShort, deliveredBytes, matches, new EnumMap<>(times));
    }

    private record Event(
            ActId act,
            Intent intent,
            String consequenceClass,
            Outcome outcome,
            boolean wasCutShort,
            long deliveredBytes,
            Map<String, Long> matches,
            Map<Stage, Duration> times)
            implements ActEvent {
        @Override
        public String id() {
            return act.toString();
        }

        @Override
        public Optional<Duration> time(Stage stage) {
            return Optional.ofNullable(times.get(stage));
        }

        @Override
        public String toString() {
            return "ActEvent[" + act + ", " + outcome + "]";
        }
    }
}
