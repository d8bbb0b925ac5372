package dev.holdgate.ped.internal.log;

import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The receipts that have been asked for. One task at a time makes them, so that they delay no sync or signature. Recent
 * positions keep that short; an older receipt is made from the start of its segment. Any thread may call.
 */
final class Receipts {
    private static final int MAX_POSITIONS = 1024;

    private final LogFiles files;
    private final SigningKeys keys;
    private final Executor executor;
    private final Queue<Request> requests = new PriorityQueue<>(Comparator.comparingLong(Request::release));
    private final NavigableMap<Long, TreePosition> positions = new TreeMap<>();
    private final NavigableMap<Long, Checkpoint> checkpoints = new TreeMap<>();

    /** Taken before the monitor. */
    private final Object making = new Object();

    private Head head;
    private long lastRequested = -1;
    private boolean working;

    /** Why no more will be signed, once that is so. */
    private @Nullable Exception ended;

    private record Request(long validation, long release, CompletableFuture<byte[]> receipt) {}

    Receipts(LogFiles files, SigningKeys keys, Executor executor, Head head) {
        this.files = files;
        this.keys = keys;
        this.executor = executor;
        this.head = head;
    }

    CompletableFuture<byte[]> request(long validation, long release) {
        CompletableFuture<byte[]> receipt = new CompletableFuture<>();
        synchronized (this) {
            requests.add(new Request(validation, release, receipt));
            lastRequested = Math.max(lastRequested, release);
        }
        startWork();
        return receipt;
    }

    /** Returns whether a receipt waits for the next checkpoint. */
    synchronized boolean isWaiting() {
        return lastRequested >= head.checkpoint().size();
    }

    synchronized void passed(TreePosition position) {
        positions.put(position.place().index(), position);
        if (positions.size() > MAX_POSITIONS) {
            positions.pollFirstEntry();
            checkpoints.headMap(positions.firstKey()).clear();
        }
    }

    synchronized void signed(TreePosition position, Checkpoint checkpoint) {
        checkpoints.put(checkpoint.size(), checkpoint);
        passed(position);
    }

    void published(Head latest) {
        synchronized (this) {
            head = latest;
        }
        startWork();
    }

    /** Fails, in the background, the receipts that the head does not cover, now or when they are asked for. */
    void end(Exception why) {
        synchronized (this) {
            ended = ended == null ? why : ended;
        }
        startWork();
    }

    /** Makes the receipts that are ready on this thread, and returns only when none is being made on another. */
    void finish() {
        synchronized (making) {
            for (Request request = takeReady(); request != null; request = takeReady()) {
                answer(request);
            }
        }
    }

    private void startWork() {
        synchronized (this) {
            if (working || !hasReady()) {
                return;
            }
            working = true;
        }
        try {
            executor.execute(this::work);
        } catch (RuntimeException | Error _) {
            // No thread can be had.
            work();
        }
    }

    private void work() {
        try {
            do {
                finish();
            } while (goesOn());
        } catch (RuntimeException | Error e) {
            synchronized (this) {
                working = false;
            }
            throw e;
        }
    }

    private synchronized boolean goesOn() {
        working = hasReady();
        return working;
    }

    private synchronized @Nullable Request takeReady() {
        return hasReady() ? requests.remove() : null;
    }

    private boolean hasReady() {
        return !requests.isEmpty() && (ended != null || isCovered(requests.element()));
    }

    private boolean isCovered(Request request) {
        return request.release() < head.checkpoint().size();
    }

    private void answer(Request request) {
        try {
            request.receipt().complete(make(request));
        } catch (IOException | RuntimeException | Error e) {
            request.receipt().completeExceptionally(e);
        }
    }

    private byte[] make(Request request) throws IOException {
        Map.Entry<Long, TreePosition> from;
        Map.Entry<Long, Checkpoint> to;
        Head latest;
        synchronized (this) {
            if (!isCovered(request)) {
                throw new IOException("the release was never signed: " + ended, ended);
            }
            from = positions.floorEntry(request.validation());
            to = checkpoints.higherEntry(request.release());
            latest = head;
        }
        List<Long> indexes = List.of(request.validation(), request.release());
        return from == null || to == null || !files.has(from.getValue().place().segment())
                ? Prover.receipt(files, keys.verifiers(), latest, indexes)
                : Prover.receipt(files, from.getValue(), to.getValue(), indexes);
    }
}
