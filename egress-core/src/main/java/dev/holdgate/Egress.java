package dev.holdgate;

import static java.util.Objects.requireNonNull;

import dev.holdgate.data.Internal;
import dev.holdgate.data.StreamLimits;
import dev.holdgate.data.Timeouts;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.ServiceLoader;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The egress controller. No byte of a held output reaches a destination unless the sink has measured that output,
 * matched it to current, unused authority, and consumed that authority.
 *
 * <p>Any thread may call. A denial or a full pool is an outcome, and misuse throws. A failure in the host's code ends
 * that act alone. Only a fault inside Holdgate latches the controller shut: it then denies every act, until a new one is built.
 *
 * <p>Each call needs 64 KiB of free stack. With less it throws {@link StackOverflowError} before it has changed
 * anything.
 */
public interface Egress extends AutoCloseable {
    /** Starts building a controller. It needs a backend and a PED. */
    static Builder builder() {
        return new Builder();
    }

    /**
     * Takes a snapshot of an output into a holding region. If there is no room within the pool's wait, the act that it
     * returns is already denied.
     *
     * @throws IllegalArgumentException if this backend cannot read the source or wait for its producer
     */
    Held hold(Tensor tensor, Intent intent);

    /**
     * Holds a {@code [batch, ...]} tensor as one act for each of the given rows or ranges. What they leave out is never
     * read. An act that finds no room, or names no known destination, is already denied, and the others are held.
     *
     * @throws IllegalArgumentException as for one tensor, or if a row is outside the batch or is given twice; nothing
     *     is then held
     */
    Batch hold(Tensor batch, List<Rows> rows);

    /** Reserves a landing slot for an output that is still to be produced, and whose type may not be known yet. */
    Reservation reserve(long capacityBytes, Intent intent);

    /**
     * Opens a text stream to a directory, a buffer, a channel or standard output. It does not wait: if the stream is
     * denied, its first write says so.
     */
    TextStream stream(Intent intent);

    /**
     * Opens a text stream to a subscriber, which stands for a destination that the policy declares with the type
     * {@code caller}. It gets whole characters, on the writer's thread and only as it asks for them; then {@code
     * onComplete}, or {@code onError} with a {@link StreamCutException}.
     */
    TextStream stream(Intent intent, Flow.Subscriber<? super String> receiver);

    /** Returns the text of a model's tokens as it is released. Each subscriber gets a stream of its own. */
    default Flow.Publisher<String> relay(Flow.Publisher<? extends CharSequence> tokens, Intent intent) {
        requireNonNull(tokens, "tokens");
        requireNonNull(intent, "intent");
        return receiver -> {
            var _ = stream(intent, receiver).writeFrom(tokens);
        };
    }

    /**
     * Returns a new decoder for a language model whose logits are in the backend's own memory: on its GPU, if it has one.
     *
     * @throws IllegalStateException if the controller is closed
     */
    Decoder decoder(Vocabulary vocabulary);

    /** Returns a new decoder for logits or tokens in host memory, whatever the backend. Its requests have the custody {@code host}. */
    Decoder hostDecoder(Vocabulary vocabulary);

    /**
     * Invokes a tool on the calling thread, as a {@code TOOL_INVOKE} act over its arguments. It waits for any review;
     * an interrupt denies the act. A tool that outlasts the delivery timeout is interrupted, and is in doubt.
     *
     * @param name what a policy's {@code tool} selects
     * @param arguments a JSON object, which is a policy's {@code args}; blank text stands for an empty one. It has
     *     at most 16 Mi characters, 64 levels of nesting and 1,000 characters in a number, and no NUL in a key.
     * @param tool given the very arguments that were approved, in the form of RFC 8785. What it throws passes through,
     *     unless content rules match its message.
     * @return what the tool returned, with any redactions. Content rules can read only a string, a number or a boolean.
     * @throws NotReleasedException if the act is denied, in which case the tool has not run, or is in doubt. It is a {@link
     *     ResultWithheldException} if the tool has run, and content rules deny its result or cannot read it.
     */
    <T extends @Nullable Object> T invoke(String name, String arguments, Intent intent, Function<String, T> tool);

    /**
     * Returns this controller as one of the SPI's interfaces, such as {@code Gate}.
     *
     * @throws ClassCastException if it has no such side
     */
    <T> T unwrap(Class<T> type);

    /**
     * Returns whether acts can be released. They cannot if the controller is closed or latched shut, has lost a lease, has a
     * thread that has stalled, or is short of disk, descriptors or memory. A shortage passes by itself.
     */
    boolean isReady();

    /** Returns why acts cannot be released, in words for an operator, or nothing if they can. */
    Optional<String> whyNotReady();

    /** Returns the room that is left for the evidence log, or nothing if that is not on a disk. It asks the file system. */
    Optional<DiskHeadroom> diskHeadroom();

    /**
     * Registers a direct buffer with the GPU's driver, which locks it in memory. A large output whose {@linkplain
     * Destination#buffer destination} is this buffer, or a slice of it, is then copied straight into it as its pieces pass
     * their checks. Registering is slow, so do it once, and close the registration before the memory is freed. It changes
     * nothing on a backend with no GPU.
     *
     * @throws IllegalArgumentException if the buffer is not direct and writable, or the driver refuses it, as when part
     *     of it is registered already
     * @throws IllegalStateException if the driver cannot lock that much memory
     */
    Registration register(ByteBuffer buffer);

    /** Returns the number of the GPU that outputs are held on, or nothing if they are held in host memory. */
    OptionalInt gpu();

    /** Returns the present load. It does not wait for any act. */
    Status status();

    /**
     * Tells a listener of the outcome of each act that is held from now on, about 10 ms later at most. All listeners
     * share one thread, so they cannot hold up an act. If they fall 16,384 events behind, further ones are dropped and
     * {@linkplain Status#droppedEvents counted}. What one throws is logged.
     */
    void addListener(Consumer<? super ActEvent> listener);

    /** Tells a listener nothing more. */
    void removeListener(Consumer<? super ActEvent> listener);

    /** Returns the fault that latched the controller shut, if one has. */
    Optional<Throwable> fault();

    /**
     * Cuts open streams short, denies the acts that wait for review or whose release was not asked for, gives the others
     * ten seconds to finish, wipes the pool, and closes the backend and the PED. Later acts are denied. It can be
     * repeated.
     */
    @Override
    void close();

    /** Gathers the parts of a controller. It is for one thread and one {@link #build}. */
    final class Builder {
        private final Map<String, Destination> destinations = new HashMap<>();
        private @Nullable Backend backend;
        private @Nullable Ped ped;
        private Timeouts timeouts = Timeouts.DEFAULT;
        private StreamLimits streamLimits = StreamLimits.DEFAULT;

        private Builder() {}

        /** Sets where outputs are held. */
        public Builder backend(Backend backend) {
            this.backend = requireNonNull(backend, "backend");
            return this;
        }

        /** Sets the PED. The controller owns it, and closes it even if {@link #build} fails. */
        public Builder ped(Ped ped) {
            this.ped = requireNonNull(ped, "ped");
            return this;
        }

        /** Registers a buffer or channel under the name that the policy declares for it. */
        public Builder destination(String name, Destination destination) {
            if (destinations.putIfAbsent(requireNonNull(name, "name"), requireNonNull(destination, "destination"))
                    != null) {
                throw new IllegalArgumentException("destination '" + name + "' is registered twice");
            }
            return this;
        }

        /** Sets how long an act and its authority last, from hold to consumption. The default is one minute. */
        public Builder holdTimeout(Duration timeout) {
            timeouts = new Timeouts(timeout, timeouts.delivery(), timeouts.review());
            return this;
        }

        /** Sets how long a delivery may take, from consumption to its last byte. The default is five minutes. */
        public Builder deliveryTimeout(Duration timeout) {
            timeouts = new Timeouts(timeouts.hold(), timeout, timeouts.review());
            return this;
        }

        /** Sets how long an act waits for review before it is denied, up to 30 days. The default is one hour. */
        public Builder reviewTimeout(Duration timeout) {
            timeouts = new Timeouts(timeouts.hold(), timeouts.delivery(), timeout);
            return this;
        }

        /** Sets how much text one stream may release, and how long it may last. The default is 1 GiB in one hour. */
        public Builder streamLimits(long maxBytes, Duration lifetime) {
            streamLimits = new StreamLimits(maxBytes, lifetime);
            return this;
        }

        /**
         * Opens the backend and starts the controller.
         *
         * @throws IllegalStateException if a part is missing, or the backend cannot be opened
         * @throws IllegalArgumentException if the policy does not declare a registered destination with its type
         */
        public Egress build() {
            if (ped == null) {
                throw new IllegalStateException("a controller needs a PED: call ped(...)");
            }
            if (backend == null) {
                ped.close();
                throw new IllegalStateException("a controller needs a backend: call backend(...)");
            }
            return ServiceLoader.load(Factory.class, Factory.class.getClassLoader())
                    .findFirst()
                    .orElseThrow()
                    .start(backend, ped, Map.copyOf(destinations), timeouts, streamLimits);
        }

        /** Keeps this package apart from the code behind it. It is for Holdgate alone, and may change in any release. */
        @Internal
        public interface Factory {
            Egress start(
                    Backend backend,
                    Ped ped,
                    Map<String, Destination> registered,
                    Timeouts timeouts,
                    StreamLimits streamLimits);
        }
    }
}
