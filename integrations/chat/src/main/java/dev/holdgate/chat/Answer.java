package dev.holdgate.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.holdgate.Code;
import dev.holdgate.Egress;
import dev.holdgate.Generation.FinishReason;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome;
import dev.holdgate.StreamCutException;
import dev.holdgate.Token;
import dev.holdgate.spi.AnswerStream;
import dev.holdgate.spi.AnswerStream.Channel;
import dev.holdgate.spi.AnswerStream.Piece;
import dev.holdgate.spi.AnswerStream.Request;
import dev.holdgate.spi.AnswerStream.Text;
import dev.holdgate.spi.AnswerStream.ToolUse;
import dev.holdgate.spi.Gate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * One answer of a provider's model, as one act. Open it before the provider is called, write all that the model makes, end
 * each candidate, finish, and always close. Each method returns what it released, and throws {@link NotReleasedException}
 * once the answer is denied or closed.
 *
 * <p>One thread at a time writes, and may have to wait. Any thread may close.
 */
public final class Answer implements AutoCloseable {
    /** What English text has on average, so that a client who leaves pays about what the provider charges. */
    private static final int BYTES_PER_TOKEN = 4;

    private final List<Piece> fresh = new ArrayList<>();
    private final Map<Channel, Progress> channels = new HashMap<>();
    private final CompletableFuture<Outcome.Released> finished = new CompletableFuture<>();
    private final AnswerStream stream;
    private long writtenBytes;
    private boolean usageKnown;

    private Answer(Egress egress, Intent intent, Request request) {
        stream = get(() -> Gate.of(egress).answer(intent, request, fresh::add));
    }

    /**
     * Asks the policy, and waits for its decision.
     *
     * @throws NotReleasedException if the request is denied, as for a revoked tenant or a spent budget
     */
    public static Answer open(Egress egress, Intent intent, Request request) {
        return new Answer(egress, intent, request);
    }

    /**
     * Releases a text that stands in for an answer, such as a tool's result that is returned directly. It costs one token.
     * {@link Outcomes} has the act of the string that is returned.
     */
    public static String whole(Egress egress, Intent intent, String text) {
        try (Answer answer = open(egress, intent, Request.PLAIN)) {
            var _ = answer.write(Channel.text(0), text);
            var _ = answer.end(0, FinishReason.STOP);
            answer.countTokens(1);
            // The act goes by the string's identity, so even an empty one must be new.
            String released = new String(answer.released(Channel.text(0)).toCharArray());
            Outcomes.remember(released, answer.finish());
            return released;
        }
    }

    /** Returns how many alternatives may leave with each token, or nothing if no log probabilities may. */
    public OptionalInt logprobs() {
        return stream.logprobs();
    }

    /** Adds a piece to a text, and returns whatever that releases of it, which may be empty. */
    public String write(Channel channel, String piece) {
        return write(channel, piece, List.of()).text();
    }

    /** Is {@link #write(Channel, String)} for a piece whose tokens have log probabilities. */
    public synchronized Text write(Channel channel, String piece, List<Token> tokens) {
        progress(channel).add(piece);
        writtenBytes += piece.getBytes(UTF_8).length;
        var _ = get(() -> stream.write(channel, piece, tokens));
        List<Text> released = take();
        return released.isEmpty() ? new Text(channel, "", List.of()) : released.getFirst();
    }

    /**
     * Returns the call unchanged. If it needs a redaction, this returns a {@linkplain WithheldCall stand-in} that has none of
     * its arguments, and the answer goes on.
     */
    public synchronized ToolUse write(ToolUse call) {
        writtenBytes += (call.name() + call.arguments()).getBytes(UTF_8).length;
        Optional<Outcome.Denied> withheld = offer(call);
        if (withheld.isEmpty()) {
            return call;
        }
        // The match may be in the ID, which can be replaced, or in the name, which cannot.
        for (String id :
                List.of(call.id(), "call_" + UUID.randomUUID().toString().replaceAll("[0-9-]", "x"))) {
            if (offer(new ToolUse(call.candidate(), id, call.name(), "")).isEmpty()) {
                return new ToolUse(call.candidate(), id, call.name(), WithheldCall.arguments(withheld.get()));
            }
        }
        stream.stop(withheld.get());
        throw new NotReleasedException(withheld.get(), null);
    }

    private Optional<Outcome.Denied> offer(ToolUse call) {
        Optional<Outcome.Denied> withheld = get(() -> stream.write(call));
        fresh.clear();
        return withheld;
    }

    /**
     * Ends all texts of a candidate, after which nothing more may be written to them. Returns what had been held back, at most
     * one piece for each channel, thinking first.
     *
     * @param why {@code LENGTH} for any end that the model did not choose
     */
    public synchronized List<Text> end(int candidate, FinishReason why) {
        var _ = get(() -> stream.end(candidate, why));
        return take();
    }

    /** Counts what the provider's usage says that the model has made so far. Null or zero means that it did not say. */
    public void countUsage(@Nullable Integer input, @Nullable Integer output, @Nullable Integer total) {
        // Gemini counts thinking in the total only.
        long rest = input == null || input == 0 || total == null ? 0 : (long) total - input;
        countTokens(Math.max(requireNonNullElse(output, 0), rest));
    }

    synchronized void countTokens(long total) {
        if (total > 0) {
            usageKnown = true;
            raiseTokens(total);
        }
    }

    private void raiseTokens(long total) {
        var _ = get(() -> {
            stream.countTokens(total);
            return total;
        });
    }

    /**
     * Ends the answer cleanly, and returns its ID, digest key and receipt. End each candidate first. If the provider gave no
     * usage, each byte counts as a token.
     */
    public synchronized Outcome.Released finish() {
        if (!usageKnown) {
            raiseTokens(writtenBytes);
        }
        Outcome.Released released = get(stream::finish);
        finished.complete(released);
        return released;
    }

    /** Returns all that has been released of a text. */
    public String released(Channel channel) {
        return progress(channel).released.toString();
    }

    /** Returns what a text has beyond all that has been written to a channel, if it starts with that. */
    public Optional<String> beyond(Channel channel, String text) {
        return progress(channel).beyond(text);
    }

    /** Tells a listener, on any thread, if the answer is cut short, even while the provider is silent. It must not block. */
    public void whenCut(Consumer<NotReleasedException> listener) {
        var _ = stream.outcome().whenComplete((_, failure) -> {
            if ((failure instanceof CompletionException ? failure.getCause() : failure)
                    instanceof StreamCutException cut) {
                listener.accept(new NotReleasedException(cut.denial(), cut));
            }
        });
    }

    /** Returns what {@link #finish} will. It fails with a {@link NotReleasedException} if the answer is cut short. */
    public CompletableFuture<Outcome.Released> outcome() {
        CompletableFuture<Outcome.Released> outcome = new CompletableFuture<>();
        var _ = finished.thenAccept(outcome::complete);
        whenCut(outcome::completeExceptionally);
        return outcome;
    }

    /** Cuts the answer short because the provider's client has thrown this. Only its class is logged. Close it all the same. */
    public void fail(Throwable failure) {
        chargeUnfinished();
        stream.stop(new Outcome.Denied(
                Code.FAIL_CLOSED,
                "chat:provider",
                "the provider failed: " + failure.getClass().getName(),
                "See the exception that the application was given."));
    }

    /** Cuts the answer short unless it has finished, and drops whatever is held back. It waits for the log. */
    @Override
    public void close() {
        try {
            chargeUnfinished();
        } finally {
            stream.close();
        }
    }

    /** A stream's usage comes last, and one of its pieces may have many tokens. */
    private synchronized void chargeUnfinished() {
        if (finished.isDone()) {
            return;
        }
        try {
            stream.countTokens(Math.ceilDiv(writtenBytes, BYTES_PER_TOKEN));
        } catch (StreamCutException _) {
            // It has been cut short already, or this has used up its budget.
        }
    }

    /** Joins the fresh pieces of each channel. */
    private List<Text> take() {
        Map<Channel, List<Text>> pieces = new LinkedHashMap<>();
        for (Piece piece : fresh) {
            if (piece instanceof Text text) {
                pieces.computeIfAbsent(text.channel(), _ -> new ArrayList<>()).add(text);
            }
        }
        fresh.clear();
        List<Text> joined = new ArrayList<>();
        pieces.forEach((channel, texts) -> {
            StringBuilder all = progress(channel).released;
            int from = all.length();
            texts.forEach(text -> all.append(text.text()));
            List<Token> tokens =
                    texts.stream().flatMap(text -> text.tokens().stream()).toList();
            joined.add(new Text(channel, all.substring(from), tokens));
        });
        return joined;
    }

    private Progress progress(Channel channel) {
        return channels.computeIfAbsent(channel, _ -> new Progress());
    }

    private static <T> T get(Step<T> step) {
        try {
            return step.run();
        } catch (StreamCutException cut) {
            throw new NotReleasedException(cut.denial(), cut);
        }
    }

    private interface Step<T> {
        T run() throws StreamCutException;
    }

    /** What was written may be held back or redacted, so only its checksum and length are kept. */
    private static final class Progress {
        private final StringBuilder released = new StringBuilder();
        private final Checksum written = new CRC32C();
        private int writtenChars;

        void add(String piece) {
            update(written, piece, piece.length());
            writtenChars += piece.length();
        }

        Optional<String> beyond(String text) {
            if (text.length() < writtenChars) {
                return Optional.empty();
            }
            Checksum start = new CRC32C();
            update(start, text, writtenChars);
            return start.getValue() == written.getValue()
                    ? Optional.of(text.substring(writtenChars))
                    : Optional.empty();
        }

        private static void update(Checksum sum, String text, int chars) {
            for (int i = 0; i < chars; i++) {
                sum.update(text.charAt(i) >>> Byte.SIZE);
                sum.update(text.charAt(i));
            }
        }
    }
}
