package dev.holdgate.region.internal.cuda;

import dev.holdgate.Code;
import dev.holdgate.Producer;
import dev.holdgate.Refusal;
import dev.holdgate.Tensor;
import dev.holdgate.cuda.internal.driver.Event;
import dev.holdgate.region.internal.device.Contents;
import dev.holdgate.region.internal.device.Device;
import dev.holdgate.region.internal.device.Span;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gets sources into their spans: on the producer's stream, on the device's own, or through pinned memory. Any thread may call. */
final class Snapshots {
    private final Gpu gpu;
    private final ProducerEvents events;
    private final Registrations registrations;
    private final Gatherer gatherer;
    private final Uploads uploads;
    private final Size.Both<Fence> kernelFences;

    Snapshots(Gpu gpu, ProducerEvents events, Registrations registrations) {
        this.registrations = registrations;
        this.gpu = gpu;
        this.events = events;
        this.gatherer = new Gatherer(gpu);
        this.uploads = new Uploads(gpu);
        this.kernelFences = Size.Both.of(size -> gpu.fence(gpu.streams().forKernels(size)));
    }

    /**
     * Returns the jobs that finish the snapshots of a tensor's parts, once its producer has finished. They must run on the
     * device's own stream for their size. There are none if the tensor's memory has gone away.
     */
    List<Job> prepare(Tensor whole, List<Tensor> parts, List<Contents> targets) {
        if (!whole.isOnDevice()) {
            return upload(parts, targets.stream().map(Contents::span).toList())
                    ? targets.stream().map(Job::measure).toList()
                    : List.of();
        }
        // A host that broke its word and freed the source would otherwise have its whole context killed.
        Source source = readable(whole);
        if (source == null) {
            return List.of();
        }
        if (whole.strides().isDense()) {
            return IntStream.range(0, parts.size())
                    .mapToObj(i -> Job.snapshot(source.addressOf(parts.get(i), whole), targets.get(i)))
                    .toList();
        }
        for (Size size : Size.values()) {
            List<Integer> places = IntStream.range(0, parts.size())
                    .filter(i -> Size.of(targets.get(i).span()) == size)
                    .boxed()
                    .toList();
            gatherer.queue(
                    gpu.streams().forKernels(size).handle(),
                    source,
                    whole,
                    places.stream().map(parts::get).toList(),
                    places.stream().map(i -> targets.get(i).span()).toList());
        }
        return targets.stream().map(Job::measure).toList();
    }

    /** After a shortage, waits for any copy that {@link #prepare} has queued. It could otherwise land after its region's wipe. */
    void awaitGathers(Tensor whole, Throwable failure) {
        if (Health.isShortage(failure) && whole.isOnDevice()) {
            synchronized (kernelFences) {
                kernelFences.small().awaitStream();
                kernelFences.large().awaitStream();
            }
        }
    }

    /** Does {@link Device#copyInStreamOrder}. The device's thread must then be woken. */
    CompletableFuture<Void> copyInStreamOrder(Tensor whole, List<Tensor> parts, List<Span> targets) {
        long stream = ((Producer.Stream) whole.producer()).handle();
        // A registration may be closed at any time, so no queued kernel relies on one.
        Source source = whole.memory().isNative() && !registrations.covers(whole.memory()) ? readable(whole) : null;
        if (source != null) {
            return onStream(
                    stream, () -> events.after(stream, () -> gatherer.queue(stream, source, whole, parts, targets)));
        }
        if (whole.isOnDevice()) {
            return CompletableFuture.failedFuture(Device.unreadableSource());
        }
        // No kernel can read pageable memory, so it is copied here, before the producer can queue anything more.
        if (!finishesInTime(stream)) {
            return CompletableFuture.failedFuture(new Refusal(
                    Code.FAIL_CLOSED,
                    "region:producer",
                    "the stream that writes the host memory did not finish within " + Gpu.DEADLINE.toSeconds() + " s",
                    "Hold the output from GPU or pinned memory, or name an event as its producer."));
        }
        return upload(parts, targets)
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.failedFuture(Device.unreadableSource());
    }

    /** Queues work on a producer's stream. If that fails, it waits for whatever was queued. */
    <T> T onStream(long stream, Supplier<T> work) {
        try (StreamWait queued = new StreamWait(stream)) {
            try {
                return work.get();
            } catch (RuntimeException | Error failure) {
                awaitWhatWasQueued(queued, failure);
                throw failure;
            }
        }
    }

    /** With no event to follow, a copy that was queued could otherwise land after its region's wipe. */
    private void awaitWhatWasQueued(StreamWait queued, Throwable failure) {
        try {
            gpu.await(queued);
        } catch (RuntimeException fault) {
            if (Health.isShortage(failure)) {
                throw fault;
            }
            failure.addSuppressed(fault);
        }
    }

    private boolean finishesInTime(long stream) {
        try (StreamWait queued = new StreamWait(stream)) {
            return gpu.finishesInTime(queued);
        }
    }

    private @Nullable Source readable(Tensor tensor) {
        try {
            return Source.of(gpu.context(), tensor);
        } catch (IllegalArgumentException _) {
            return null;
        }
    }

    private boolean upload(List<Tensor> parts, List<Span> targets) {
        return IntStream.range(0, parts.size()).allMatch(i -> uploads.copy(parts.get(i), targets.get(i)));
    }

    /** Tells whether the work has finished that was on somebody's stream when it was first asked. */
    private final class StreamWait implements BooleanSupplier, AutoCloseable {
        private final long stream;
        private @Nullable Event event;
        private boolean recorded;

        StreamWait(long stream) {
            this.stream = stream;
        }

        @Override
        public boolean getAsBoolean() {
            if (event == null) {
                event = new Event(gpu.context());
            }
            if (!recorded) {
                event.recordOn(stream);
                recorded = true;
            }
            return event.isReached();
        }

        @Override
        public void close() {
            if (event != null) {
                event.close();
            }
        }
    }
}
