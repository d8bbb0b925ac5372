package dev.holdgate.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.holdgate.Custody;
import dev.holdgate.Generation;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Refusal;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.Token;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.data.Names;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.act.Value;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.format.pattern.Screen;
import dev.holdgate.format.text.AnswerScreen;
import dev.holdgate.internal.sink.TextTransfer;
import dev.holdgate.internal.sink.TokenAllowance;
import dev.holdgate.spi.AnswerStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hands the pieces of an answer to the sink, and tells its receiver which of them each released chunk is. It checks nothing. */
final class AnswerWriter implements AnswerStream {

    private final Consumer<? super Piece> receiver;
    private final AnswerScreen screen;
    private final TextWriter writer;
    private final TokenAllowance allowance;
    private final Set<Channel> open = new LinkedHashSet<>();
    private final Set<Channel> ended = new HashSet<>();

    /** Makes a piece of the text that the step under way releases. */
    private @Nullable BiFunction<String, List<Token>, Piece> piece;

    private Outcome.@Nullable Denied withheld;
    private long written;

    AnswerWriter(Streams streams, Intent intent, Request request, Consumer<? super Piece> receiver)
            throws StreamCutException {
        this.receiver = receiver;
        Map<String, Value> attributes = new HashMap<>();
        attributes.put(Subject.MAX_TOKENS, new Value.Whole(Sampling.MAX_TOKENS));
        request.sampling().logprobs().ifPresent(top -> attributes.put(Subject.LOGPROBS, new Value.Whole(top)));
        if (!request.parameters().members().isEmpty()) {
            attributes.put(
                    Subject.PARAMETERS, new Value.Text(request.parameters().text()));
        }
        String recipient = request.recipient() == null ? null : Names.name("recipient", request.recipient());
        screen = new AnswerScreen(request.sampling(), request.separator());
        writer = streams.open(intent, Custody.HOST, attributes, Receiver.of(this::deliver, recipient));
        try {
            allowance = writer.takeTokens(screen);
        } catch (OutOfMemoryError | StackOverflowError shortage) {
            writer.stop(StreamDenials.CANCELLED); // Its caller gets nothing to close it with.
            throw shortage;
        }
    }

    private void deliver(String text, List<Token> tokens) {
        receiver.accept(requireNonNull(piece).apply(text, tokens));
    }

    @Override
    public String id() {
        return writer.id();
    }

    @Override
    public OptionalInt logprobs() {
        LogprobLimit limit = screen.logprobs();
        return limit.isNone() ? OptionalInt.empty() : OptionalInt.of(limit.top());
    }

    @Override
    public boolean hasContentRules() {
        return screen.hasContentRules();
    }

    @Override
    public boolean write(Channel channel, String text, List<Token> tokens) throws StreamCutException {
        if (ended.contains(channel)) {
            throw new IllegalStateException("the text has been ended");
        }
        if (text.isEmpty()) {
            return true;
        }
        written++;
        int pieceChars = tokens.isEmpty() ? TextWriter.PIECE_CHARS : text.length();
        for (int from = 0; from < text.length(); from += pieceChars) {
            String part = text.substring(from, Math.min(text.length(), from + pieceChars));
            step(channel, () -> {
                payFor(written);
                screen.read(part, tokens);
            });
        }
        return !screen.isStopped();
    }

    @Override
    public Optional<Outcome.Denied> write(ToolUse call) throws StreamCutException {
        int nameAt = call.id().length();
        int argumentsAt = nameAt + call.name().length();
        written++;
        piece = (text, _) -> new ToolUse(
                call.candidate(),
                text.substring(0, nameAt),
                text.substring(nameAt, argumentsAt),
                text.substring(argumentsAt));
        step(() -> {
            payFor(written);
            List<String> parts = List.of(call.id(), call.name(), call.arguments());
            if (!parts.stream().allMatch(UTF_8.newEncoder()::canEncode)) {
                throw new Refusal(Screen.MALFORMED);
            }
            withheld = screen.readCall(parts);
        });
        return Optional.ofNullable(withheld).map(why -> why.withId(id()));
    }

    @Override
    public void countTokens(long total) throws StreamCutException {
        step(() -> payFor(total));
    }

    private void payFor(long tokens) throws Refusal {
        while (screen.count() < tokens) {
            allowance.payAhead();
            screen.countToken();
        }
    }

    @Override
    public void countBytes(int bytes) throws StreamCutException {
        if (bytes < 1) {
            throw new IllegalArgumentException("the count must be positive, not " + bytes);
        }
        step(() -> allowance.payBytes(bytes));
    }

    @Override
    public long tokenCount() {
        return screen.count();
    }

    @Override
    public boolean end(int candidate, Generation.FinishReason why) throws StreamCutException {
        boolean stopped = false;
        List<Channel> texts = open.stream()
                .filter(channel -> channel.candidate() == candidate)
                .sorted(comparing(channel -> channel.place() == Place.TEXT))
                .toList();
        for (Channel channel : texts) {
            step(channel, () -> screen.endText(why));
            stopped |= screen.isStopped();
            open.remove(channel);
            ended.add(channel);
        }
        return stopped;
    }

    private void step(Channel channel, TextTransfer.Feed feed) throws StreamCutException {
        open.add(channel);
        piece = (text, tokens) -> new Text(channel, text, tokens);
        step(() -> {
            screen.select(channel, channel.place());
            feed.feed();
        });
    }

    /** The screen offers nothing until the feed has turned to a text, so a chunk is never taken for another's. */
    private void step(TextTransfer.Feed feed) throws StreamCutException {
        boolean goesOn = writer.awaitOpen().write(() -> {
            screen.deselect();
            feed.feed();
        });
        if (!goesOn) {
            throw writer.cut();
        }
    }

    @Override
    public Outcome.Released finish() throws StreamCutException {
        while (!open.isEmpty()) {
            var _ = end(open.iterator().next().candidate(), Generation.FinishReason.LENGTH);
        }
        return writer.finish();
    }

    @Override
    public CompletableFuture<Outcome.Released> outcome() {
        return writer.outcome();
    }

    @Override
    public void stop(Outcome.Denied why) {
        writer.stop(requireNonNull(why, "why"));
    }

    @Override
    public void close() {
        writer.close();
    }

    @Override
    public String toString() {
        return "AnswerStream[" + id() + "]";
    }
}
