package dev.holdgate.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdgate.Decoder;
import dev.holdgate.Egress;
import dev.holdgate.Generation;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Landing;
import dev.holdgate.Outcome;
import dev.holdgate.Release;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.Tensor;
import dev.holdgate.TextStream;
import dev.holdgate.Vocabulary;
import dev.holdgate.bench.EagerClient;
import dev.holdgate.bench.Workload;
import dev.holdgate.ped.Revocation;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Starts an act of any {@link Kind}. It is for one thread. */
final class Acts {
    static final Revocation REVOCATION = Revocation.tenant("revocable");

    private static final int TENANTS = 50;
    private static final List<String> WORDS = List.of("Send", " Bearer", " abc123", " now.", " 123-45", "-6789");

    private final Tensor small = Workload.tensor(Workload.SMALL_BYTES);
    private final Tensor large = Workload.tensor(Site.LARGE_BYTES);
    private final Egress egress;
    private final Decoder decoder;
    private int turn;

    Acts(Egress egress) {
        this.egress = egress;
        this.decoder = egress.decoder(
                Vocabulary.of(WORDS.stream().map(word -> word.getBytes(UTF_8)).toList()));
    }

    /** Returns what waits for the act, and then says how it ended: released, in doubt, left held, or an EF code. */
    Supplier<String> start(Kind kind) {
        turn = (turn + 1) % TENANTS;
        return switch (kind) {
            case SMALL -> release(small, to("client"));
            case DURABLE -> release(small, to("client").purpose("billing"));
            case LANDED -> land();
            case RECEIPT -> receipt();
            case FILE -> release(small, to("files"));
            case CHANNEL -> release(small, to("pipe"));
            case LARGE -> release(large, to("client"));
            case LARGE_CANCELLED -> race(large);
            case WRONG_PURPOSE -> release(small, to("client").purpose("advertising"));
            case TOO_PRECISE -> release(small, to("client").purpose("ranking"));
            case OVER_BUDGET -> release(small, to("client").purpose("trial"));
            case REVOCABLE -> release(small, to("client").tenant("revocable"));
            case CANCELLED -> cancel();
            case RACED -> race(small);
            case FORGOTTEN -> forget();
            case STREAM -> stream("pipe", "Send Bearer abc123 with each call.", true);
            case STREAM_FILE -> stream("files", "The order should reach the café in 3-5 days.", true);
            case STREAM_DENIED -> stream("files", "Her number is 123-45-6789 and no other.", true);
            case STREAM_DROPPED -> stream("pipe", "The client hangs up after 123-4", false);
            case GENERATION -> generate(Generation::finish, 0, 1, 2, 3);
            case GENERATION_DENIED -> generate(Generation::finish, 0, 4, 5, 3);
            case GENERATION_DROPPED -> generate(Generation::close, 0, 4);
        };
    }

    private Intent to(String destination) {
        return Intent.to(destination).purpose("search").model("minilm").tenant("tenant-" + turn);
    }

    private Supplier<String> release(Tensor tensor, Intent intent) {
        return ending(egress.hold(tensor, intent).release());
    }

    private Supplier<String> land() {
        return switch (egress.reserve(small.sizeBytes(), to("client"))) {
            case Landing slot -> {
                MemorySegment output =
                        slot.memory().asSlice(0, small.sizeBytes()).copyFrom(small.memory());
                yield ending(slot.hold(Tensor.onHost(output, small.dtype(), small.shape()))
                        .release());
            }
            case Outcome.Denied denied -> denied.code()::id;
        };
    }

    private Supplier<String> receipt() {
        Release release = egress.hold(small, to("client")).release();
        return () -> {
            if (release.future().join() instanceof Outcome.Released released) {
                released.receipt().join();
            }
            return ending(release).get();
        };
    }

    private Supplier<String> cancel() {
        Held held = egress.hold(small, to("client"));
        held.cancel();
        return ending(held.release());
    }

    private Supplier<String> race(Tensor tensor) {
        Held held = egress.hold(tensor, to("client"));
        Release release = held.release();
        held.cancel();
        return ending(release);
    }

    private Supplier<String> forget() {
        var _ = egress.hold(small, to("client"));
        return () -> Kind.LEFT_HELD;
    }

    private Supplier<String> stream(String destination, String text, boolean finish) {
        TextStream stream = egress.stream(to(destination));
        try (stream) {
            for (String token : text.split("(?=[ -])", -1)) {
                stream.write(token);
            }
            if (finish) {
                var _ = stream.finish();
            }
        } catch (StreamCutException cut) {
            return cut.denial().code()::id;
        }
        return ending(stream.outcome());
    }

    /** All but the first word come once the round's acts have been started, so a generation spans any new epoch. */
    private Supplier<String> generate(Consumer<Generation> end, int... words) {
        Generation answer;
        try {
            answer = decoder.open(to("reader"), Sampling.greedy().logprobs(5), new EagerClient());
        } catch (StreamCutException cut) {
            return cut.denial().code()::id;
        }
        step(answer, words[0]);
        return () -> {
            IntStream.of(words).skip(1).forEach(word -> step(answer, word));
            end.accept(answer);
            return ending(answer.outcome()).get();
        };
    }

    private void step(Generation answer, int word) {
        float[] logits = new float[WORDS.size()];
        logits[word] = 10;
        var _ = decoder.step(Tensor.of(logits, 1, logits.length), List.of(answer), new int[1]);
    }

    private static Supplier<String> ending(CompletableFuture<Outcome.Released> outcome) {
        return outcome.handle((_, failure) -> failure == null ? Kind.RELEASED : codeOf(failure))::join;
    }

    private static String codeOf(Throwable failure) {
        return (failure instanceof StreamCutException cut
                        ? cut
                        : (StreamCutException) requireNonNull(failure.getCause()))
                .denial()
                .code()
                .id();
    }

    private static Supplier<String> ending(Release release) {
        return () -> switch (release.join()) {
            case Outcome.Released _ -> Kind.RELEASED;
            case Outcome.Denied denied -> denied.code().id();
            case Outcome.InDoubt _ -> Kind.IN_DOUBT;
            case Outcome.Pending _ -> "pending";
        };
    }
}
