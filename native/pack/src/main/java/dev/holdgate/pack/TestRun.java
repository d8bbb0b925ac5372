package dev.holdgate.pack;

import dev.holdgate.pack.worker.Event;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Runs tests in a worker process, and keeps their deadlines from outside it. After a failure, a crash or a hang, a new
 * worker takes the tests that are left.
 */
final class TestRun {
    private final Set<String> finished = new HashSet<>();
    private final Deque<Event> started = new ArrayDeque<>();
    private final ProcessBuilder worker;
    private final Duration testLimit;
    private final Progress progress;
    private Event.Kind last = Event.Kind.START;

    TestRun(ProcessBuilder worker, Duration testLimit, PrintStream out) {
        this.worker = worker;
        this.testLimit = testLimit;
        this.progress = new Progress(out);
    }

    Result run(Path log, Deadline deadline) throws IOException, InterruptedException {
        Path finishedFile = Files.createTempFile("holdgate-pack", ".finished");
        worker.environment().put(Event.FINISHED_FILE, finishedFile.toString());
        worker.environment().put(Event.STUCK_SECONDS, Long.toString(testLimit.toSeconds() * 3 / 4));
        try {
            int before;
            do {
                before = finished.size();
                Files.write(finishedFile, finished);
                watchWorker(log, deadline);
            } while (last != Event.Kind.END_OF_RUN && finished.size() > before && !deadline.hasPassed());
        } finally {
            Files.delete(finishedFile);
        }
        return last == Event.Kind.END_OF_RUN
                ? progress.result()
                : Result.failed(progress.result().detail() + ", and the rest did not run");
    }

    private void watchWorker(Path log, Deadline ofPart) throws IOException, InterruptedException {
        started.clear();
        last = Event.Kind.START;
        try (Child child = new Child(worker, log)) {
            // Starting a JVM, loading the driver and finding the tests may take longer than one test.
            Deadline ofTest = Deadline.after(testLimit.multipliedBy(2));
            String line;
            while ((line = child.nextLine(ofTest.orSooner(ofPart))) != null) {
                Event event = Event.parse(line).orElse(null);
                if (event == null) {
                    progress.output(line);
                } else {
                    record(event);
                    ofTest = Deadline.after(testLimit);
                }
            }
            judgeEnd(child.status(), ofPart);
        }
    }

    private void record(Event event) {
        last = event.kind();
        if (finished.contains(event.id())) {
            return;
        }
        switch (event.kind()) {
            case START -> {
                started.push(event);
                return;
            }
            case PASS -> progress.pass(event.text());
            case FAIL -> progress.fail(event.text());
            case SKIP -> progress.skip(event.text());
            case END_OF_GROUP, END_OF_RUN -> {}
        }
        started.removeIf(open -> open.id().equals(event.id()));
        finished.add(event.id());
    }

    /** Blames an end that no event explains on the innermost test or group that had started. */
    private void judgeEnd(OptionalInt status, Deadline ofPart) {
        if (last == Event.Kind.FAIL || (last == Event.Kind.END_OF_RUN && status.equals(OptionalInt.of(0)))) {
            return;
        }
        String reason;
        if (status.isPresent()) {
            reason = "exited with status " + status.getAsInt();
        } else {
            reason = ofPart.hasPassed() ? "the part ran out of time" : "hung for " + testLimit.toSeconds() + " s";
        }
        Event blamed = started.peek();
        progress.fail((blamed == null ? "the test process" : blamed.text()) + ": " + reason);
        if (blamed != null) {
            finished.add(blamed.id());
        }
    }
}
