package dev.holdgate.internal.controller;

import static java.util.Objects.requireNonNull;

import dev.holdgate.ActEvent;
import dev.holdgate.Batch;
import dev.holdgate.Decoder;
import dev.holdgate.DiskHeadroom;
import dev.holdgate.Egress;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Refusal;
import dev.holdgate.Registration;
import dev.holdgate.Reservation;
import dev.holdgate.Rows;
import dev.holdgate.Status;
import dev.holdgate.Tensor;
import dev.holdgate.TextStream;
import dev.holdgate.Vocabulary;
import dev.holdgate.data.StreamLimits;
import dev.holdgate.data.Timeouts;
import dev.holdgate.internal.call.Calls;
import dev.holdgate.internal.destination.Routes;
import dev.holdgate.internal.engine.Engine;
import dev.holdgate.internal.generation.Decoders;
import dev.holdgate.internal.sink.Latch;
import dev.holdgate.internal.stream.Receiver;
import dev.holdgate.internal.stream.Streams;
import dev.holdgate.internal.tensor.Tensors;
import dev.holdgate.platform.Platform;
import dev.holdgate.platform.StackRoom;
import dev.holdgate.spi.Gate;
import dev.holdgate.spi.ToolCall;
import dev.holdgate.spi.backend.BackendProvider;
import dev.holdgate.spi.backend.Regions;
import dev.holdgate.spi.ped.PolicyDomain;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Puts a backend, a PED and their destinations together as an {@link Egress}, and owns them. */
public final class Controller implements Egress {
    private final PolicyDomain ped;
    private final Regions regions;
    private final Routes routes;
    private final Latch latch;
    private final Engine engine;
    private final Tensors tensors;
    private final Streams streams;
    private final Decoders decoders;
    private final Gate gate;
    private boolean closed;

    private Controller(
            PolicyDomain ped,
            Regions regions,
            Routes routes,
            Latch latch,
            Engine engine,
            StreamLimits streamLimits,
            Platform platform) {
        this.ped = ped;
        this.regions = regions;
        this.routes = routes;
        this.latch = latch;
        this.engine = engine;
        this.tensors = new Tensors(engine, regions, routes);
        this.streams = new Streams(engine, routes, streamLimits);
        this.decoders = new Decoders(regions, streams, latch, platform);
        this.gate = new Calls(engine, routes, ped, streams);
    }

    /** Starts a controller, which owns the PED from when this returns. */
    public static Controller start(
            BackendProvider backend,
            PolicyDomain ped,
            Routes routes,
            Timeouts timeouts,
            StreamLimits streamLimits,
            Platform platform) {
        Regions regions = null;
        try {
            Latch latch = new Latch(platform.clock());

            regions = backend.open(platform, latch::trip);
            Engine engine = new Engine(ped, routes::requireCurrent, regions::reductions, latch, timeouts, platform);
            Controller controller = new Controller(ped, regions, routes, latch, engine, streamLimits, platform);
            ped.reportFrom(controller::whyNotReady, controller::status);
            return controller;
        } catch (RuntimeException | Error failure) {
            try (Regions _ = regions) {
                throw failure;
            }
        }
    }

    @Override
    public Held hold(Tensor tensor, Intent intent) {
        return tensors.hold(requireNonNull(tensor, "tensor"), requireNonNull(intent, "intent"));
    }

    @Override
    public Batch hold(Tensor batch, List<Rows> rows) {
        return tensors.hold(requireNonNull(batch, "batch"), rows);
    }

    @Override
    public Reservation reserve(long capacityBytes, Intent intent) {
        requireNonNull(intent, "intent");
        if (capacityBytes < 0) {
            throw new IllegalArgumentException("a landing slot cannot have " + capacityBytes + " bytes");
        }
        StackRoom.require();
        try {
            engine.requireOpen();
            return tensors.reserve(capacityBytes, intent);
        } catch (IllegalArgumentException misuse) {
            throw misuse;
        } catch (Refusal | RuntimeException | OutOfMemoryError thrown) {
            return latch.denialFor(thrown);
        }
    }

    @Override
    public TextStream stream(Intent intent) {
        return streams.open(requireNonNull(intent, "intent"), null);
    }

    @Override
    public TextStream stream(Intent intent, Flow.Subscriber<? super String> receiver) {
        return streams.open(requireNonNull(intent, "intent"), Receiver.ofText(receiver));
    }

    @Override
    public Decoder decoder(Vocabulary vocabulary) {
        return decoder(vocabulary, false);
    }

    @Override
    public Decoder hostDecoder(Vocabulary vocabulary) {
        return decoder(vocabulary, true);
    }

    private synchronized Decoder decoder(Vocabulary vocabulary, boolean onHost) {
        if (closed) {
            throw new IllegalStateException("the controller is closed");
        }
        return decoders.open(requireNonNull(vocabulary, "vocabulary"), onHost);
    }

    @Override
    public <T extends @Nullable Object> T invoke(
            String name, String arguments, Intent intent, Function<String, T> tool) {
        return ToolCall.<T>invoke(gate, name, arguments, intent, tool, ToolCall::screenPlain, null);
    }

    @Override
    public <T> T unwrap(Class<T> type) {
        return type.cast(gate);
    }

    @Override
    public boolean isReady() {
        return engine.isReady();
    }

    @Override
    public Optional<String> whyNotReady() {
        return Optional.ofNullable(engine.whyNotReady());
    }

    @Override
    public Optional<DiskHeadroom> diskHeadroom() {
        return Optional.ofNullable(ped.state().diskHeadroom());
    }

    @Override
    public Registration register(ByteBuffer buffer) {
        if (!buffer.isDirect() || buffer.isReadOnly() || buffer.capacity() == 0) {
            throw new IllegalArgumentException("a buffer must be direct, writable and not empty to be registered");
        }
        return regions.register(MemorySegment.ofBuffer(buffer.duplicate().clear()));
    }

    @Override
    public OptionalInt gpu() {
        return regions.gpu();
    }

    @Override
    public Status status() {
        return engine.status(regions.usage());
    }

    @Override
    public void addListener(Consumer<? super ActEvent> listener) {
        engine.watchers().add(requireNonNull(listener, "listener"));
    }

    @Override
    public void removeListener(Consumer<? super ActEvent> listener) {
        engine.watchers().remove(listener);
    }

    @Override
    public Optional<Throwable> fault() {
        return latch.fault();
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        try (ped;
                regions) {
            engine.close();
            decoders.close();
            routes.close();
        }
    }
}
