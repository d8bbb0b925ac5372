package dev.holdgate.junit;

import dev.holdgate.ActEvent;
import dev.holdgate.Egress;
import dev.holdgate.spi.Gate;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Records the acts of a controller that a test did not make itself, such as a Spring application's. Any thread may call. */
public final class ActRecorder implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Map<String, ActEvent> latest = new LinkedHashMap<>();
    private final Consumer<ActEvent> listener = this::record;
    private final Egress egress;
    private final long droppedBefore;

    private ActRecorder(Egress egress) {
        this.egress = egress;
        this.droppedBefore = egress.status().droppedEvents();
    }

    /** Records each act that ends from now on. */
    public static ActRecorder on(Egress egress) {
        ActRecorder recorder = new ActRecorder(egress);
        recorder.catchUp();
        egress.addListener(recorder.listener);
        return recorder;
    }

    /**
     * Returns every act whose outcome any thread has learnt, once each, so a test need not sleep. One that waits for review
     * is there as pending, and an open stream is not there yet.
     */
    public Acts acts() {
        catchUp();
        if (egress.status().droppedEvents() != droppedBefore) {
            throw new AssertionError("some acts were not recorded, since the controller's listeners fell behind");
        }
        synchronized (latest) {
            return new Acts(List.copyOf(latest.values()));
        }
    }

    private void catchUp() {
        if (!Gate.of(egress).awaitListeners(PATIENCE)) {
            throw new AssertionError("the controller's listeners did not catch up in " + PATIENCE.toSeconds() + " s");
        }
    }

    private void record(ActEvent event) {
        synchronized (latest) {
            latest.put(event.id(), event);
        }
    }

    /** Stops recording. The acts so far can still be had. */
    @Override
    public void close() {
        catchUp();
        egress.removeListener(listener);
    }
}
