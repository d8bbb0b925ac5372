package dev.holdgate.format.pattern;

import dev.holdgate.data.LogprobLimit;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.cbor.MalformedCborException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Compiles the patterns of one policy, each only once. One thread at a time uses it. */
public final class PatternCompiler {
    static final int MAX_PATTERN_CHARS = 8192;

    private static final long MAX_TOTAL_STEPS = 1_000_000;
    private static final long CACHE_BYTES = 64 << 20;
    private static final int MAX_KEPT_RULE_SETS = 256;

    private final CharSets sets = new CharSets();
    private final StateCache cache;
    private final Map<ByteBuffer, Finder> finders = new HashMap<>();
    private final Map<ByteBuffer, ContentRules> ruleSets = new HashMap<>();
    private long totalSteps;

    public PatternCompiler() {
        this(new StateCache(CACHE_BYTES));
    }

    PatternCompiler(StateCache cache) {
        this.cache = cache;
    }

    /** Compiles a pattern that a policy's author wrote. */
    public Finder compile(String pattern) throws BadPatternException {
        return once(
                Finder.Type.PATTERN, pattern, definition(Finder.Type.PATTERN).text(pattern), () -> {
                    requireAsMeant(pattern);
                    Nfa nfa = new Nfa(parse(pattern, Parser.Syntax.JAVA), _ -> false, false);
                    Reachability.requireSomeText(nfa);
                    return List.of(new Finder.Part("", automaton(nfa), null, null));
                });
    }

    /** Finds a detector on the class path, and compiles it. */
    public Finder detector(String name) throws BadPatternException {
        return detector(Detectors.named(name));
    }

    public Finder detector(Detector detector) throws BadPatternException {
        CborWriter definition =
                definition(Finder.Type.DETECTOR).text(detector.name()).integer(detector.version());
        return once(Finder.Type.DETECTOR, "detector " + detector.name() + " " + detector.version(), definition, () -> {
            List<Finder.Part> parts = new ArrayList<>();
            for (Shape shape : detector.shapes()) {
                try {
                    Nfa nfa = new Nfa(
                            parse(shape.regex(), Parser.Syntax.JAVA),
                            group -> group.name().equals("hide"),
                            true);
                    Reachability.requireNotEmpty(nfa);
                    parts.add(new Finder.Part(shape.name(), automaton(nfa), shape.validator(), null));
                } catch (BadPatternException e) {
                    throw e.in("its shape '" + shape.name() + "'");
                }
            }
            return parts;
        });
    }

    public Finder gitleaks(List<GitleaksRule> rules) throws BadPatternException {
        CborWriter definition = definition(Finder.Type.GITLEAKS).array(rules.size());
        rules.forEach(rule -> rule.write(definition));
        String source = rules.size() + (rules.size() == 1 ? " gitleaks rule" : " gitleaks rules");
        return once(Finder.Type.GITLEAKS, source, definition, () -> new GitleaksCompiler(this).compile(rules));
    }

    /** Reads what {@link ContentRules#write} wrote. A detector must be here in the version that it had there. */
    public ContentRules read(CborReader from) throws MalformedCborException, BadPatternException {
        byte[] written = from.bytes();
        ContentRules known = ruleSets.get(ByteBuffer.wrap(written));
        if (known != null) {
            return known;
        }
        CborReader in = new CborReader(written);
        List<ContentRule> rules = new ArrayList<>();
        for (int left = in.array(); left > 0; left--) {
            rules.add(new ContentRule(
                    in.text(),
                    in.text(),
                    finder(new CborReader(in.bytes())),
                    constant(ContentRule.Action.class, in.text()),
                    in.texts().stream().findFirst().orElse(null),
                    in.text(),
                    places(in.texts())));
        }
        LogprobLimit logprobs = in.position() == written.length
                ? LogprobLimit.NONE
                : new LogprobLimit(in.smallInteger(), in.smallInteger());
        in.end();
        if (ruleSets.size() >= MAX_KEPT_RULE_SETS) {
            ruleSets.clear();
        }
        return ruleSets.computeIfAbsent(
                ByteBuffer.wrap(written), _ -> ContentRules.of(rules).with(logprobs));
    }

    Node parse(String pattern, Parser.Syntax syntax) throws BadPatternException {
        if (pattern.length() > MAX_PATTERN_CHARS) {
            throw new BadPatternException("it is longer than " + MAX_PATTERN_CHARS + " characters");
        }
        return Parser.parse(pattern, syntax, sets);
    }

    Automaton automaton(Nfa nfa) throws BadPatternException {
        totalSteps += nfa.size();
        if (totalSteps > MAX_TOTAL_STEPS) {
            throw new BadPatternException("the automata of the policy's patterns are too big, taken together");
        }
        return new Automaton(nfa, cache);
    }

    private Finder finder(CborReader in) throws MalformedCborException, BadPatternException {
        return switch (constant(Finder.Type.class, in.text())) {
            case PATTERN -> compile(in.text());
            case DETECTOR -> {
                Detector here = Detectors.named(in.text());
                long version = in.integer();
                if (here.version() != version) {
                    throw new BadPatternException("the policy has version " + version + " of the detector '"
                            + here.name() + "', but this process has version " + here.version());
                }
                yield detector(here);
            }
            case GITLEAKS -> {
                List<GitleaksRule> rules = new ArrayList<>();
                for (int left = in.array(); left > 0; left--) {
                    rules.add(GitleaksRule.read(in));
                }
                yield gitleaks(rules);
            }
        };
    }

    private static Set<Place> places(List<String> names) throws MalformedCborException {
        Set<Place> places = EnumSet.noneOf(Place.class);
        for (String name : names) {
            places.add(constant(Place.class, name));
        }
        return places;
    }

    static <E extends Enum<E>> E constant(Class<E> type, String name) throws MalformedCborException {
        return EnumSet.allOf(type).stream()
                .filter(constant -> constant.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new MalformedCborException("a content rule has an unknown " + type.getSimpleName()));
    }

    private static CborWriter definition(Finder.Type type) {
        return new CborWriter().text(type.name());
    }

    private interface Parts {
        List<Finder.Part> compile() throws BadPatternException;
    }

    private Finder once(Finder.Type type, String source, CborWriter definition, Parts parts)
            throws BadPatternException {
        ByteBuffer key = ByteBuffer.wrap(definition.toBytes());
        Finder finder = finders.get(key);
        if (finder == null) {
            finder = new Finder(type, source, definition, parts.compile());
            finders.put(key, finder);
        }
        return finder;
    }

    /** YAML's double quotes and block scalars each turn a pattern into one that quietly matches less. */
    private static void requireAsMeant(String pattern) throws BadPatternException {
        Optional<String> pasted =
                pattern.length() > MAX_PATTERN_CHARS ? Optional.empty() : PastedPatterns.fault(pattern, false);
        if (pasted.isPresent()) {
            throw new BadPatternException(pasted.get());
        }
        if (pattern.contains("\b")) {
            throw new BadPatternException(
                    "it holds a backspace, which is what \\b means in double quotes: use single ones");
        }
        if (pattern.endsWith("\n")) {
            throw new BadPatternException(
                    "it ends in a line break: put it in single quotes, with \\n if that is meant");
        }
    }
}
