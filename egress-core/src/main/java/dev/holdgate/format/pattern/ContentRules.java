package dev.holdgate.format.pattern;

import static java.util.Comparator.comparing;

import dev.holdgate.Refusal;
import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Sha256;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The content rules that bind one act, and which log probabilities may leave with its text. The rules are kept by name,
 * so their order changes nothing. Any thread may use them. They keep what screening has learnt of their automata, so one object should serve many acts.
 */
public final class ContentRules {
    public static final ContentRules NONE = new ContentRules(List.of(), LogprobLimit.NONE, null);

    private static final int MAX_KEPT_UNIONS = 256;

    private final List<ContentRule> rules;
    private final LogprobLimit logprobs;
    /** The same rules with no log probabilities, whose automata these share; null if that is what these are. */
    private final @Nullable ContentRules plain;

    private final @Nullable Digest digest;
    private final Map<LogprobLimit, ContentRules> byLimit = new ConcurrentHashMap<>();
    private final Map<ContentRules, ContentRules> unions = new ConcurrentHashMap<>();
    private final Map<Place, ContentRules> byPlace = new ConcurrentHashMap<>();
    private volatile @Nullable PatternSet patterns;

    private ContentRules(List<ContentRule> rules, LogprobLimit logprobs, @Nullable ContentRules plain) {
        this.rules = rules;
        this.logprobs = logprobs;
        this.plain = plain;
        this.digest = rules.isEmpty() && logprobs.isNone() ? null : digestOf(rules, logprobs);
    }

    public static ContentRules of(Collection<ContentRule> rules) {
        return rules.isEmpty()
                ? NONE
                : new ContentRules(
                        rules.stream()
                                .sorted(comparing(ContentRule::rule).thenComparing(ContentRule::name))
                                .toList(),
                        LogprobLimit.NONE,
                        null);
    }

    /** Returns the same rules with another limit on log probabilities. */
    public ContentRules with(LogprobLimit limit) {
        if (plain != null) {
            return plain.with(limit);
        }
        return limit.isNone() ? this : byLimit.computeIfAbsent(limit, _ -> new ContentRules(rules, limit, this));
    }

    /** Returns these and the others together, with the log probabilities that both allow. */
    public ContentRules and(ContentRules others) {
        if (plain != null || others.plain != null) {
            return with(LogprobLimit.NONE).and(others.with(LogprobLimit.NONE)).with(logprobs.and(others.logprobs));
        }
        if (rules.isEmpty() || others.rules.isEmpty()) {
            return rules.isEmpty() ? others : this;
        }
        if (unions.size() >= MAX_KEPT_UNIONS) {
            unions.clear();
        }
        return unions.computeIfAbsent(
                others,
                _ -> of(Stream.concat(rules.stream(), others.rules.stream()).toList()));
    }

    /**
     * Returns those that apply in a place. Screening itself takes no notice of places. A call's arguments are never
     * edited, so there each of them denies.
     */
    public ContentRules in(Place place) {
        if (plain != null) {
            return plain.in(place).with(logprobs);
        }
        return byPlace.computeIfAbsent(place, _ -> {
            List<ContentRule> here =
                    rules.stream().filter(rule -> rule.in().contains(place)).toList();
            if (place == Place.TOOL_ARGUMENTS) {
                return of(here.stream().map(ContentRule::forArguments).toList());
            }
            return here.size() == rules.size() ? this : of(here);
        });
    }

    public List<ContentRule> rules() {
        return rules;
    }

    /** Returns which log probabilities may leave with a generation's tokens. */
    public LogprobLimit logprobs() {
        return logprobs;
    }

    /** Returns what authority names them by, or null if there are no rules and no log probabilities. */
    public @Nullable Digest digest() {
        return digest;
    }

    /** Screens a whole text, with the result that a stream of it would have. */
    public Screening screen(String text) {
        return rules.isEmpty() ? new Screening(text, List.of(), null) : Screen.whole(this, text);
    }

    /**
     * Screens each key, string and number of a JSON text, by itself and beside its key. The result is valid JSON, and the
     * same text wherever nothing matched.
     *
     * @throws Refusal if the text is not JSON
     */
    public Screening screenJson(String json) throws Refusal {
        return JsonScreen.screen(this, json);
    }

    /** Screens a text as JSON if that is what it is, and otherwise as it stands. */
    public Screening screenAny(String text) {
        try {
            return screenJson(text);
        } catch (Refusal _) {
            return screen(text);
        }
    }

    /** Writes them for {@link PatternCompiler#read}. */
    public CborWriter write(CborWriter out) {
        CborWriter all = new CborWriter().array(rules.size());
        for (ContentRule rule : rules) {
            rule.finder().write(all.text(rule.rule()).text(rule.name()));
            all.text(rule.action().name()).texts(rule.message() == null ? List.of() : List.of(rule.message()));
            all.text(rule.mark()).texts(rule.in().stream().map(Place::name).toList());
        }
        if (!logprobs.isNone()) {
            all.integer(logprobs.top()).integer(logprobs.mantissaBits());
        }
        return out.bytes(all.buffer(), 0, all.size());
    }

    PatternSet patterns() {
        if (plain != null) {
            return plain.patterns();
        }
        PatternSet known = patterns;
        if (known == null) {
            known = new PatternSet(rules);
            patterns = known;
        }
        return known;
    }

    /** A plain pattern with the default mark and places has the short form, which stored authority names it by. */
    private static Digest digestOf(List<ContentRule> rules, LogprobLimit logprobs) {
        CborWriter out = new CborWriter().array(rules.size() + (logprobs.isNone() ? 0 : 1));
        for (ContentRule rule : rules) {
            boolean isShort = rule.finder().type() == Finder.Type.PATTERN
                    && rule.mark().equals(ContentRule.DEFAULT_MARK)
                    && rule.in().equals(Place.ALL);
            out.array(isShort ? 4 : 7).text(rule.rule()).text(rule.name());
            out.text(rule.finder().source()).text(rule.action().name());
            if (!isShort) {
                rule.finder().digest().write(out).text(rule.mark());
                out.texts(rule.in().stream().map(Place::key).toList());
            }
        }
        if (!logprobs.isNone()) {
            out.array(2).integer(logprobs.top()).integer(logprobs.mantissaBits());
        }
        return new Sha256().of(out.buffer(), out.size());
    }
}
