package dev.holdgate.format.text;

import dev.holdgate.Generation;
import dev.holdgate.Refusal;
import dev.holdgate.Token;
import dev.holdgate.Vocabulary;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.format.pattern.Range;
import dev.holdgate.format.pattern.Screen;
import dev.holdgate.format.sampling.Sample;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Passes a model's tokens through a {@link Screen}. A token is held back with its text, and is dropped if any of that
 * is redacted. Stop strings are looked for in what the screen lets out, so they can tell a client nothing about the rest.
 * One thread at a time calls it, but any may ask for the count and the reason.
 */
public final class TokenScreen implements TextScreen {
    private static final byte[] NOTHING = {};

    private final Screen screen = new Screen(ContentRules.NONE);
    private final Place place;
    private final int maxTokens;
    private final Detokenizer detokenizer = new Detokenizer();
    private final StopStrings stopStrings;
    private final @Nullable JoinedText joined;

    /** The tokens whose text is still in the screen, even in part. */
    private final Deque<Held> held = new ArrayDeque<>();

    /** The tokens whose text has passed the screen, and has not all been taken. */
    private final Deque<Held> passed = new ArrayDeque<>();

    /** The text that has passed the screen, and may be the start of a stop string. */
    private final StringBuilder waiting = new StringBuilder();

    private final StringBuilder out = new StringBuilder();
    private List<Token> tokens = List.of();
    private ContentRules rules = ContentRules.NONE;
    private long takenChars;
    private long takenCodePoints;
    private boolean stopped;
    private final AtomicLong count = new AtomicLong();
    private volatile Generation.@Nullable FinishReason reason;

    /** A token, with the place of its text in the screen's input. A character that it has only part of counts whole. */
    private static final class Held {
        final Sample sample;

        /** Gives the bytes of the sample's tokens. */
        final IntFunction<byte[]> spelling;

        /** How many tokens the answer has with this one. */
        final long count;

        final ContentRules rules;
        final long from;
        final long to;
        final int codePoints;
        boolean redacted;

        /** Where its text ends in the screen's output. */
        long outputTo;

        Held(
                Sample sample,
                IntFunction<byte[]> spelling,
                long count,
                ContentRules rules,
                long from,
                long to,
                int codePoints) {
            this.sample = sample;
            this.spelling = spelling;
            this.count = count;
            this.rules = rules;
            this.from = from;
            this.to = to;
            this.codePoints = codePoints;
        }
    }

    public TokenScreen(Place place, int maxTokens, List<String> stop) {
        this(place, maxTokens, stop, "");
    }

    /** @param separator is what a client {@linkplain JoinedText puts between parts}, or is empty. Such a text has no tokens. */
    TokenScreen(Place place, int maxTokens, List<String> stop, String separator) {
        this.joined = separator.isEmpty() ? null : new JoinedText(place, separator);
        this.place = place;
        this.maxTokens = maxTokens;
        this.stopStrings = new StopStrings(stop);
    }

    /** Tokens that were read under other rules lose their log probabilities. */
    @Override
    public void adopt(ContentRules next) throws Refusal {
        rules = next.in(place);
        screen.adopt(rules);
        if (joined != null && !hasEnded()) {
            screen.read(joined.adopt(next));
        }
    }

    /** Reads a token. A stop token ends the text, and so does the last that is allowed. */
    public void read(Sample sample, Vocabulary vocabulary) throws Refusal {
        long read = count.incrementAndGet();
        if (vocabulary.isStop(sample.token())) {
            end(Generation.FinishReason.STOP);
            return;
        }
        if (!vocabulary.isSpecial(sample.token())) {
            read(sample, vocabulary::bytes);
        }
        if (read == maxTokens) {
            end(Generation.FinishReason.LENGTH);
        }
    }

    /** Reads a token whose bytes a function gives, as it does those of its alternatives. It is not counted. */
    void read(Sample sample, IntFunction<byte[]> spelling) throws Refusal {
        byte[] bytes = spelling.apply(sample.token());
        if (bytes.length > 0) {
            Sample allowed = allowedOf(sample, spelling);
            screen.read(detokenizer.abandonedBy(bytes));
            String text = detokenizer.read(bytes);
            int partial = detokenizer.isInCharacter() ? 1 : 0;
            long from = screen.length();
            held.add(new Held(
                    allowed,
                    spelling,
                    count.get(),
                    rules,
                    from,
                    from + text.length() + partial,
                    text.codePointCount(0, text.length()) + partial));
            screen.read(text);
        }
    }

    /** Reads text that comes with no tokens. */
    void read(String text) throws Refusal {
        screen.read(detokenizer.abandon());
        screen.read(joined == null ? text : joined.read(text));
    }

    @Override
    public void end() throws Refusal {
        end(Generation.FinishReason.LENGTH);
    }

    @Override
    public boolean hasEnded() {
        return reason != null;
    }

    @Override
    public Map<String, Long> close() {
        screen.close();
        Map<String, Long> counts = new HashMap<>(screen.counts());
        if (joined != null) {
            joined.close().forEach((name, number) -> counts.merge(name, number, Long::sum));
        }
        return counts;
    }

    /** Ends the text. Unless the model chose to, a tail that is most of a match is redacted. */
    void end(Generation.FinishReason why) throws Refusal {
        if (joined != null) {
            screen.read(joined.end(why));
        }
        String unfinished = detokenizer.endingWith(NOTHING);
        if (why == Generation.FinishReason.STOP) {
            screen.read(unfinished);
            screen.end();
        } else {
            screen.endEarly(unfinished);
        }
        reason = why;
    }

    @Override
    public boolean hasSettled() {
        return !stopped && (screen.hasSettled() || (reason != null && !waiting.isEmpty()));
    }

    /** Takes it only up to any stop string. */
    @Override
    public StringBuilder take() {
        long inputFrom = screen.taken();
        int searched = waiting.length();
        waiting.append(screen.take());
        placeTokens(inputFrom, takenChars + searched);
        int length = settledLength(searched);
        out.setLength(0);
        out.append(waiting, 0, length);
        waiting.delete(0, length);
        tokens = new ArrayList<>(2);
        while (!passed.isEmpty() && passed.getFirst().outputTo <= takenChars + length) {
            Held token = passed.removeFirst();
            if (!token.redacted) {
                tokens.add(release(token));
            }
        }
        takenChars += length;
        takenCodePoints += out.codePointCount(0, length);
        return out;
    }

    @Override
    public List<Token> tokens() {
        return tokens;
    }

    /** Returns what tokens add to their text in a budget of bytes: each log probability, and each alternative's bytes. */
    public static long bytesBesideText(List<Token> tokens) {
        long bytes = 0;
        for (int i = 0; i < tokens.size(); i++) {
            bytes += tokens.get(i).logprob().isPresent() ? Float.BYTES : 0;
            for (Token alternative : tokens.get(i).alternatives()) {
                bytes += Float.BYTES + alternative.bytes().length;
            }
        }
        return bytes;
    }

    /** Leaves out any that were read after a stop string. */
    @Override
    public long count() {
        return count.get();
    }

    /** Returns why the text has ended, if it has. */
    public Generation.@Nullable FinishReason reason() {
        return reason;
    }

    @Override
    public boolean isStopped() {
        return stopped;
    }

    private Sample allowedOf(Sample sample, IntFunction<byte[]> spelling) {
        if (!sample.isWithin(rules.logprobs())) {
            return new Sample(sample.token(), Float.NaN, List.of());
        }
        List<Sample.Alternative> alternatives =
                new ArrayList<>(sample.alternatives().size());
        for (Sample.Alternative each : sample.alternatives()) {
            // The token itself is judged with the text that follows it.
            if (each.token() == sample.token()
                    || !screen.wouldMatch(detokenizer.endingWith(spelling.apply(each.token())))) {
                alternatives.add(each);
            }
        }
        return new Sample(sample.token(), sample.logprob(), alternatives);
    }

    /** Marks have lengths of their own, so a token that passes at one go between two of them has no known place, and is dropped. */
    private void placeTokens(long inputFrom, long outputFrom) {
        List<Range> hidden = screen.redacted();
        long hiddenFrom = hidden.isEmpty() ? Long.MAX_VALUE : hidden.getFirst().from();
        long hiddenTo = hidden.isEmpty() ? 0 : hidden.getLast().to();
        for (Held token : held) {
            if (token.from >= hiddenTo) {
                break;
            }
            token.redacted |= token.to > hiddenFrom;
        }
        while (!held.isEmpty() && held.getFirst().to <= screen.taken()) {
            Held token = held.removeFirst();
            token.outputTo = token.to <= hiddenFrom
                    ? outputFrom + token.to - inputFrom
                    : takenChars + waiting.length() - (screen.taken() - Math.max(token.to, hiddenTo));
            passed.add(token);
        }
    }

    /** Searches the waiting text from a place, and returns how much of it may leave. */
    private int settledLength(int from) {
        for (int at = from; at < waiting.length(); at++) {
            int found = stopStrings.read(waiting.charAt(at));
            if (found > 0) {
                long stopTo = takenChars + at + 1;
                Stream.concat(passed.stream().filter(token -> token.outputTo >= stopTo), held.stream())
                        .findFirst()
                        .ifPresent(last -> count.set(last.count));
                reason = Generation.FinishReason.STOP;
                stopped = true;
                return at + 1 - found;
            }
        }
        return waiting.length() - (reason == null ? stopStrings.pendingChars() : 0);
    }

    private Token release(Held token) {
        long offset = takenCodePoints + out.codePointCount(0, (int) (token.outputTo - takenChars)) - token.codePoints;
        Sample sample = token.sample;
        if (Float.isNaN(sample.logprob()) || !Objects.equals(token.rules.digest(), rules.digest())) {
            return new Token(
                    sample.token(), token.spelling.apply(sample.token()), offset, OptionalDouble.empty(), List.of());
        }
        List<Token> alternatives = new ArrayList<>(sample.alternatives().size());
        for (Sample.Alternative each : sample.alternatives()) {
            alternatives.add(new Token(
                    each.token(),
                    token.spelling.apply(each.token()),
                    offset,
                    OptionalDouble.of(each.logprob()),
                    List.of()));
        }
        return new Token(
                sample.token(),
                token.spelling.apply(sample.token()),
                offset,
                OptionalDouble.of(sample.logprob()),
                alternatives);
    }
}
