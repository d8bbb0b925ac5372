package dev.holdgate.internal.stream;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdgate.Generation;
import dev.holdgate.Refusal;
import dev.holdgate.Token;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Endpoint;
import dev.holdgate.internal.destination.Outlet;
import dev.holdgate.internal.engine.Operation;
import dev.holdgate.internal.outcome.Arrival;
import dev.holdgate.internal.sink.Output;
import dev.holdgate.spi.Effect;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.state.Durability;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.Flow;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The outlet of one stream whose destination is a subscriber. A chunk is consumed only once there is demand for it. */
public final class Receiver implements Outlet {
    private final Flow.Subscriber<?> subscriber;
    private final BiConsumer<String, List<Token>> onNext;
    private final String identity;

    /** Held during every signal, so that no two overlap. */
    private final Object signalling = new Object();

    private boolean told;

    // Guarded by this.
    private long demand;
    private boolean woken;

    private volatile boolean cancelled;
    private volatile boolean badRequest;

    private Receiver(
            Flow.Subscriber<?> subscriber, BiConsumer<String, List<Token>> onNext, @Nullable String recipient) {
        this.identity = recipient == null ? "subscriber" : Endpoint.RECIPIENT + recipient;
        this.subscriber = requireNonNull(subscriber, "receiver");
        this.onNext = onNext;
    }

    public static Receiver ofText(Flow.Subscriber<? super String> subscriber) {
        return new Receiver(subscriber, (text, _) -> subscriber.onNext(text), null);
    }

    public static Receiver ofChunks(Flow.Subscriber<? super Generation.Chunk> subscriber) {
        return new Receiver(subscriber, (text, tokens) -> subscriber.onNext(new Generation.Chunk(text, tokens)), null);
    }

    /** Returns one that always has room, and leaves it to the writer to learn of the end. */
    static Receiver of(BiConsumer<String, List<Token>> onNext, @Nullable String recipient) {
        Flow.Subscriber<Object> eager = new Flow.Subscriber<>() {
            @Override
            public void onSubscribe(Flow.Subscription subscription) {
                subscription.request(Long.MAX_VALUE);
            }

            @Override
            public void onNext(Object unused) {}

            @Override
            public void onError(Throwable cut) {}

            @Override
            public void onComplete() {}
        };
        return new Receiver(eager, onNext, recipient);
    }

    @Override
    public String type() {
        return Declaration.CALLER;
    }

    /** It serves one act and keeps one subscriber, so the act's identifier already tells it from every other. */
    @Override
    public String identify() {
        return identity;
    }

    @Override
    public Operation.Access access() {
        return Operation.Access.CONCURRENT;
    }

    @Override
    public Output open(ActId act, long sizeBytes, String suffix, Durability durability) {
        return new Signals();
    }

    /** Gives the subscriber its subscription, before any other signal. */
    void subscribe(Runnable cancelStream) {
        Flow.Subscription subscription = new Subscription(cancelStream);
        try {
            subscriber.onSubscribe(subscription);
        } catch (Throwable failure) {
            subscription.cancel();
            throw failure;
        }
    }

    /** Gives the last signal, once. With no failure, the text is whole. */
    void end(@Nullable Throwable failure) {
        synchronized (signalling) {
            if (told || cancelled) {
                return;
            }
            told = true;
            try {
                if (failure == null) {
                    subscriber.onComplete();
                } else {
                    subscriber.onError(badRequest ? new IllegalArgumentException("demand must be positive") : failure);
                }
            } catch (Throwable broken) {
                System.getLogger("dev.holdgate").log(Level.WARNING, threw(broken));
            }
        }
    }

    /** The subscriber has seen the text, so only the type of what it throws is passed on. */
    private static String threw(Throwable failure) {
        return "the subscriber threw " + failure.getClass().getName();
    }

    private final class Subscription implements Flow.Subscription {
        private final Runnable cancelStream;

        Subscription(Runnable cancelStream) {
            this.cancelStream = cancelStream;
        }

        @Override
        public void request(long count) {
            if (count <= 0) {
                badRequest = true;
                cancelStream.run();
                return;
            }
            synchronized (Receiver.this) {
                demand += Math.min(count, Long.MAX_VALUE - demand);
                Receiver.this.notifyAll();
            }
        }

        @Override
        public void cancel() {
            cancelled = true;
            cancelStream.run();
        }
    }

    private final class Signals implements Output {
        @Override
        @SuppressWarnings("UnusedException") // The interrupt stays set.
        public void awaitRoom() throws Refusal {
            synchronized (Receiver.this) {
                try {
                    while (demand == 0 && !woken) {
                        Receiver.this.wait();
                    }
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    throw new Refusal(StreamDenials.CANCELLED);
                }
            }
        }

        @Override
        public void wake() {
            synchronized (Receiver.this) {
                woken = true;
                Receiver.this.notifyAll();
            }
        }

        @Override
        public Effect write(MemorySegment bytes) {
            return write(bytes, List.of());
        }

        @Override
        public Effect write(MemorySegment bytes, List<Token> tokens) {
            String text = new String(bytes.toArray(JAVA_BYTE), UTF_8);
            synchronized (Receiver.this) {
                demand = Math.max(0, demand - 1);
            }
            synchronized (signalling) {
                if (told || cancelled) {
                    return new Effect.NotStarted(new Refusal(StreamDenials.CANCELLED));
                }
                try {
                    onNext.accept(text, tokens);
                    return Effect.DONE;
                } catch (Throwable failure) {
                    return new Effect.Unknown(new IOException(threw(failure)));
                }
            }
        }

        @Override
        public Arrival finish() {
            return new Arrival.At(0);
        }
    }
}
