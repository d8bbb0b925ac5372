package dev.holdgate.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdgate.Code;
import dev.holdgate.Destination;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.StreamCutException;
import dev.holdgate.TextStream;
import dev.holdgate.data.StreamLimits;
import dev.holdgate.data.Timeouts;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.pattern.BadPatternException;
import dev.holdgate.format.pattern.ContentRule;
import dev.holdgate.format.pattern.ContentRule.Action;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.PatternCompiler;
import dev.holdgate.internal.destination.Outlet;
import dev.holdgate.internal.destination.Routes;
import dev.holdgate.internal.stream.Receiver;
import dev.holdgate.internal.stream.Streams;
import dev.holdgate.platform.Clock;
import dev.holdgate.platform.Platform;
import dev.holdgate.spi.ped.Candidate;
import dev.holdgate.spi.ped.Decision;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.testing.AllowingPed;
import dev.holdgate.testing.MemoryState;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Streams on real threads, with a clock that can jump and one destination of each type. */
final class StreamRig implements Clock, AutoCloseable {
    static final long MAX_BYTES = 1 << 20;
    private static final Denied FORBIDDEN =
            new Denied(Code.PURPOSE_MISMATCH, "test:forbidden", "it is forbidden", "None.");

    final MemoryState state = new MemoryState();
    final ByteArrayOutputStream channel = new ByteArrayOutputStream();
    final ByteBuffer buffer = ByteBuffer.allocate(64);
    final Outlet bufferOutlet;
    final Pipe unread = Pipe.open();
    final Rig acts;

    private final Platform system = Platform.system();
    private final AtomicLong skippedNanos = new AtomicLong();
    private final Routes routes;
    private final Streams streams;
    private boolean closed;
    volatile boolean forbidden;
    volatile ContentRules content;

    StreamRig(Path directory) throws IOException, BadPatternException, Refusal {
        PatternCompiler compiler = new PatternCompiler();
        content = ContentRules.of(List.of(
                new ContentRule("chat", "ssn", compiler.compile("\\d{3}-\\d{2}-\\d{4}"), Action.DENY),
                new ContentRule("chat", "token", compiler.compile("Bearer [A-Za-z]{2000,}"), Action.DENY),
                new ContentRule("chat", "word", compiler.compile("secret|clé😀"), Action.REDACT)));
        Map<String, Declaration> declared = Map.of(
                "channel", AllowingPed.CHANNEL,
                "unread", AllowingPed.CHANNEL,
                "buffer", AllowingPed.BUFFER,
                "files", new Declaration(Declaration.DIRECTORY, directory, null),
                "client", new Declaration(Declaration.CALLER, null, null));
        AllowingPed ped = new AllowingPed(state, declared) {
            @Override
            public ContentRules content(Candidate candidate) {
                return candidate.descriptor().subject().attributes().containsValue(new Value.Text("refund"))
                        ? ContentRules.NONE
                        : content;
            }

            @Override
            public Decision decide(Candidate candidate) {
                return forbidden ? new Decision.Deny(FORBIDDEN) : super.decide(candidate);
            }
        };
        acts = new Rig(ped, Timeouts.DEFAULT, new Platform(this, system.random(), system.scheduler()));
        routes = new Routes(
                () -> declared,
                Map.of(
                        "channel", Destination.channel(Channels.newChannel(channel)),
                        "unread", Destination.channel(unread.sink()),
                        "buffer", Destination.buffer(buffer)),
                new SecureRandom());
        bufferOutlet = routes.resolve(Intent.to("buffer")).outlet();
        streams = new Streams(acts.engine, routes, new StreamLimits(MAX_BYTES, Duration.ofHours(1)));
    }

    TextStream open(String destination) {
        return streams.open(Intent.to(destination).tenant("acme"), null);
    }

    TextStream open(Client client) {
        return open("client", client);
    }

    TextStream open(String destination, Client client) {
        return streams.open(Intent.to(destination).tenant("acme"), Receiver.ofText(client));
    }

    TextStream openFor(String tenant, Client client) {
        return streams.open(Intent.to("client").tenant(tenant), Receiver.ofText(client));
    }

    String channelText() {
        return channel.toString(UTF_8);
    }

    void skip(Duration time) {
        skippedNanos.addAndGet(time.toNanos());
    }

    void await(BooleanSupplier condition) {
        assertThat(system.scheduler().await(condition, TimeUnit.SECONDS.toNanos(60)))
                .isTrue();
    }

    /** Waits for a stream to end, and asserts why it did. */
    static StreamCutException assertCut(TextStream stream, Code code, String rule) {
        Throwable cause = catchThrowable(stream.outcome()::join).getCause();
        assertThat(cause).isInstanceOf(StreamCutException.class);
        StreamCutException cut = (StreamCutException) cause;
        Rig.assertDenied(cut.denial(), code, rule);
        return cut;
    }

    @Override
    public long nanos() {
        return system.clock().nanos() + skippedNanos.get();
    }

    @Override
    public long wallMillis() {
        return 0;
    }

    @Override
    public void close() throws IOException {
        if (!closed) {
            closed = true;
            acts.engine.close();
            routes.close();
            unread.sink().close();
            unread.source().close();
        }
    }

    /** A subscriber that keeps what it is sent. {@link #ended} gives its error, or null if it completed. */
    static class Client implements Flow.Subscriber<String> {
        final List<String> pieces = new CopyOnWriteArrayList<>();
        final CompletableFuture<Throwable> ended = new CompletableFuture<>();
        volatile Flow.Subscription subscription;
        private final long demand;

        Client() {
            this(Long.MAX_VALUE);
        }

        Client(long demand) {
            this.demand = demand;
        }

        String text() {
            return String.join("", pieces);
        }

        @Override
        public void onSubscribe(Flow.Subscription given) {
            subscription = given;
            if (demand > 0) {
                given.request(demand);
            }
        }

        @Override
        public void onNext(String piece) {
            pieces.add(piece);
        }

        @Override
        public void onError(Throwable failure) {
            ended.complete(failure);
        }

        @Override
        public void onComplete() {
            ended.complete(null);
        }
    }
}
