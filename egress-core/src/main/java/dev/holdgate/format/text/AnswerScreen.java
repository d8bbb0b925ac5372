package dev.holdgate.format.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdgate.Code;
import dev.holdgate.Generation;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.Sampling;
import dev.holdgate.Token;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.json.Json;
import dev.holdgate.format.pattern.ContentRule;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.Match;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.format.pattern.Screening;
import dev.holdgate.format.sampling.Sample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Screens an answer that a model elsewhere has made. Each of its texts has a screen of its own, and a tool call is screened
 * whole. What is taken belongs to the text or the call that was read last.
 */
public final class AnswerScreen implements TextScreen {
    /** Twice the most candidates that any provider makes, since each may have text and thinking. */
    private static final int MAX_OPEN_TEXTS = 256;

    private static final Denied TOO_MANY_TEXTS = new Denied(
            Code.MALFORMED_ACT,
            "stream:texts",
            "the answer has more than " + MAX_OPEN_TEXTS + " texts open at once",
            "Ask for fewer candidates.");

    private final Sampling asked;
    private final String separator;
    private final Map<Object, TokenScreen> texts = new HashMap<>();
    private final Map<String, Long> matches = new HashMap<>();
    private final AtomicLong count = new AtomicLong();
    private ContentRules rules = ContentRules.NONE;
    private @Nullable TokenScreen current;

    /** The parts of a tool call that has passed the rules, until it is taken. */
    private List<String> call = List.of();

    private boolean ended;

    /**
     * @param asked gives the stop strings and the number of alternatives
     * @param separator is what the provider's client puts between parts of a text, or is empty
     */
    public AnswerScreen(Sampling asked, String separator) {
        this.separator = separator;
        this.asked = asked;
    }

    /** Turns to the text with this key, and starts it if need be. */
    public void select(Object key, Place place) throws Refusal {
        current = texts.get(key);
        if (current == null) {
            if (texts.size() == MAX_OPEN_TEXTS) {
                throw new Refusal(TOO_MANY_TEXTS);
            }
            current = new TokenScreen(
                    place, Sampling.MAX_TOKENS, place == Place.TEXT ? asked.stop() : List.of(), separator);
            texts.put(key, current);
            current.adopt(rules);
        }
    }

    /** Turns away from the selected text, so that nothing of it is taken. */
    public void deselect() {
        current = null;
    }

    /**
     * Reads a piece of the selected text. A token that is no part of the piece could say anything, so only those that spell it
     * are kept.
     */
    public void read(String piece, List<Token> tokens) throws Refusal {
        TokenScreen text = requireNonNull(current);
        if (text.hasEnded()) {
            return;
        }
        LogprobLimit limit = logprobs();
        List<Token> spelt = limit.isNone() || !separator.isEmpty() ? List.of() : spelling(piece, tokens);
        if (spelt.isEmpty()) {
            text.read(piece);
        }
        for (Token token : spelt) {
            read(text, token, limit);
        }
    }

    /** Returns the log probabilities that were asked for and may now leave. */
    public LogprobLimit logprobs() {
        return rules.logprobs().and(new LogprobLimit(asked.logprobs().orElse(-1), LogprobLimit.FULL_PRECISION));
    }

    public boolean hasContentRules() {
        return !rules.rules().isEmpty();
    }

    /** Returns the run of tokens that spells a piece, if there is just one. Others may stand around it, as for thinking or a tool call. */
    private static List<Token> spelling(String piece, List<Token> tokens) {
        if (tokens.isEmpty() || !UTF_8.newEncoder().canEncode(piece)) {
            return List.of();
        }
        StringBuilder all = new StringBuilder();
        int[] starts = new int[tokens.size() + 1];
        for (int i = 0; i < tokens.size(); i++) {
            starts[i + 1] =
                    all.append(new String(tokens.get(i).bytes(), ISO_8859_1)).length();
        }
        String wanted = new String(piece.getBytes(UTF_8), ISO_8859_1);
        int start = all.indexOf(wanted);
        int from = Arrays.binarySearch(starts, start);
        int to = Arrays.binarySearch(starts, start + wanted.length());
        return from < 0 || to < from || all.indexOf(wanted, start + 1) >= 0 ? List.of() : tokens.subList(from, to);
    }

    /** Numbers the token 0 and its alternatives from 1, since the model's own IDs could carry anything. */
    private static void read(TokenScreen text, Token token, LogprobLimit limit) throws Refusal {
        List<byte[]> spellings = new ArrayList<>(List.of(token.bytes()));
        List<Sample.Alternative> alternatives = new ArrayList<>();
        for (Token each : token.alternatives()) {
            if (alternatives.size() < limit.top() && each.logprob().isPresent()) {
                byte[] bytes = each.bytes();
                int id = Arrays.equals(bytes, spellings.getFirst()) ? 0 : spellings.size();
                spellings.add(bytes);
                alternatives.add(new Sample.Alternative(id, rounded(each, limit)));
            }
        }
        text.read(new Sample(0, rounded(token, limit), alternatives), spellings::get);
    }

    private static float rounded(Token token, LogprobLimit limit) {
        float exact = (float) token.logprob().orElse(Double.NaN);
        return Float.isNaN(exact) ? Float.NaN : Float.intBitsToFloat(Sample.roundedBits(exact, limit));
    }

    /** Ends the selected text. */
    public void endText(Generation.FinishReason why) throws Refusal {
        if (!requireNonNull(current).hasEnded()) {
            current.end(why);
        }
    }

    /**
     * Reads a tool call, whose parts are taken as one text. The last is its arguments. Arguments are never edited, so a call that needs a redaction is
     * dropped, and this returns why.
     *
     * @throws Refusal if a rule that denies matches
     */
    public @Nullable Denied readCall(List<String> parts) throws Refusal {
        ContentRules here = rules.in(Place.TOOL_ARGUMENTS);
        List<Screening> matched = parts.stream()
                .map(here::screenAny)
                .filter(found -> found.denial() != null)
                .toList();
        if (matched.isEmpty() && !here.rules().isEmpty()) {
            matched = Stream.of(here.screen(canonical(parts.getLast())))
                    .filter(found -> found.denial() != null)
                    .toList();
        }
        matched.forEach(found -> found.counts().forEach((name, number) -> matches.merge(name, number, Long::sum)));
        call = matched.isEmpty() ? parts : List.of();
        for (Screening found : matched) {
            if (found.matches().isEmpty() || found.matches().stream().anyMatch(this::denies)) {
                throw new Refusal(requireNonNull(found.denial()));
            }
        }
        return matched.isEmpty() ? null : matched.getFirst().denial();
    }

    /** Returns arguments in the one spelling that a pattern for several of them can be written against. */
    private static String canonical(String arguments) {
        try {
            return Json.parse(arguments).text();
        } catch (Refusal _) {
            return arguments;
        }
    }

    private boolean denies(Match match) {
        return rules.rules().stream()
                .anyMatch(rule -> rule.action() == ContentRule.Action.DENY
                        && rule.in().contains(Place.TOOL_ARGUMENTS)
                        && rule.forArguments().equals(match.rule()));
    }

    /** Counts one more token. */
    public void countToken() {
        count.incrementAndGet();
    }

    @Override
    public void adopt(ContentRules next) throws Refusal {
        rules = next;
        for (TokenScreen text : texts.values()) {
            if (!text.isStopped()) {
                text.adopt(next);
            }
        }
        Denied withheld = call.isEmpty() ? null : readCall(call);
        if (withheld != null) {
            throw new Refusal(withheld);
        }
    }

    @Override
    public void end() {
        current = null;
        ended = true;
    }

    @Override
    public boolean hasEnded() {
        return ended;
    }

    @Override
    public boolean hasSettled() {
        return current == null ? !call.isEmpty() : current.hasSettled();
    }

    @Override
    public StringBuilder take() {
        if (current != null) {
            return current.take();
        }
        StringBuilder text = new StringBuilder(String.join("", call));
        call = List.of();
        return text;
    }

    @Override
    public List<Token> tokens() {
        return current == null ? List.of() : current.tokens();
    }

    @Override
    public long count() {
        return count.get();
    }

    @Override
    public boolean isStopped() {
        return current != null && current.isStopped();
    }

    @Override
    public Map<String, Long> close() {
        Map<String, Long> all = new HashMap<>(matches);
        texts.values().forEach(text -> text.close().forEach((name, number) -> all.merge(name, number, Long::sum)));
        return all;
    }
}
