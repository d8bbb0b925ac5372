package dev.holdgate.ped.internal.policy;

import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.pattern.BadPatternException;
import dev.holdgate.format.pattern.ContentRule;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.Detectors;
import dev.holdgate.format.pattern.Finder;
import dev.holdgate.format.pattern.PatternCompiler;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.ped.PolicyException.Problem;
import dev.holdgate.ped.internal.policy.gitleaks.BadGitleaksFileException;
import dev.holdgate.ped.internal.policy.gitleaks.GitleaksFile;
import dev.holdgate.ped.internal.policy.source.NamedFiles;
import dev.holdgate.ped.internal.policy.wording.Words;
import dev.holdgate.ped.internal.policy.yaml.InvalidException;
import dev.holdgate.ped.internal.policy.yaml.Item;
import dev.holdgate.ped.internal.policy.yaml.Mapping;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the {@code content} of a policy's allows, and compiles what it looks for. */
final class ContentReader {
    static final int MAX_PATTERNS = 256;
    private static final int MAX_MARK_CHARS = 128;
    private static final List<String> FINDERS = List.of("detect", "gitleaks", "pattern");
    private static final List<String> KEYS = List.of("name", "pattern", "detect", "gitleaks", "action", "mark", "in");
    private static final List<String> PLACES =
            Place.ALL.stream().map(Place::key).toList();

    private final PatternCompiler patterns = new PatternCompiler();
    private final Path policyFile;
    private final NamedFiles files;
    private final Map<Path, Finder> gitleaksFiles = new HashMap<>();
    private final List<Digest> borrowed = new ArrayList<>();
    private final List<Problem> notes = new ArrayList<>();

    private record Named(String name, Finder finder) {}

    /** One name in one place. */
    private record Use(String name, Place place) {}

    ContentReader(Path policyFile, NamedFiles files) {
        this.files = files;
        this.policyFile = policyFile;
    }

    /** Returns the digest of each detector and gitleaks file that has been read, which the policy's text does not fix. */
    List<Digest> borrowed() {
        return List.copyOf(borrowed);
    }

    /** Returns what does not apply of the gitleaks files that have been read. */
    List<Problem> notes() {
        return List.copyOf(notes);
    }

    /** @param places those that the rule's acts have */
    ContentRules readAll(Item item, String rule, @Nullable String message, Set<Place> places) throws InvalidException {
        if (item.items().size() > MAX_PATTERNS) {
            throw item.invalid("a rule has at most " + MAX_PATTERNS + " content patterns");
        }
        Map<Use, Integer> lineByUse = new HashMap<>();
        return ContentRules.of(item.list(entry -> read(entry, rule, message, places, lineByUse)).stream()
                .flatMap(List::stream)
                .toList());
    }

    private List<ContentRule> read(
            Item item, String rule, @Nullable String message, Set<Place> places, Map<Use, Integer> lineByUse)
            throws InvalidException {
        Mapping entry = item.mapping(KEYS);
        Optional<String> name = entry.optional("name", value -> RuleReader.shortName(value, "a pattern's"));
        Optional<List<Named>> finders = finders(item, entry, name);
        Optional<ContentRule.Action> action = entry.required("action", "it is deny or redact", ContentReader::action);
        if (action.equals(Optional.of(ContentRule.Action.DENY))) {
            entry.refuse("mark", "applies only to 'action: redact'");
        }
        String mark = entry.optional("mark", ContentReader::mark).orElse(ContentRule.DEFAULT_MARK);
        Set<Place> in = entry.optional("in", value -> places(value, places)).orElse(Place.ALL);
        List<Named> named = finders.orElseThrow(item::abandon);
        for (String each : named.stream().map(Named::name).distinct().toList()) {
            requireUnused(item, each, in, lineByUse);
        }
        ContentRule.Action chosen = action.orElseThrow(item::abandon);
        return named.stream()
                .map(each -> new ContentRule(rule, each.name, each.finder, chosen, message, mark, in))
                .toList();
    }

    /** A detector goes by its own name, unless the entry has one. */
    private Optional<List<Named>> finders(Item item, Mapping entry, Optional<String> name) throws InvalidException {
        List<String> given = FINDERS.stream().filter(entry::mentions).toList();
        if (given.size() != 1) {
            throw item.invalid(
                    given.isEmpty()
                            ? "'pattern' is missing; give that, or 'detect' or 'gitleaks' in its place"
                            : Words.quote(given.get(0)) + " and " + Words.quote(given.get(1))
                                    + " cannot share an entry; give each its own");
        }
        if (entry.mentions("detect")) {
            return entry.optional("detect", value -> detectors(value, name));
        }
        entry.require("name", "denials and counts go by it");
        return entry.optional("pattern", this::pattern)
                .or(() -> entry.optional("gitleaks", this::gitleaks))
                .flatMap(finder -> name.map(own -> List.of(new Named(own, finder))));
    }

    /** A name may come twice if its places differ, so that one detector can redact here and deny there. */
    private static void requireUnused(Item item, String name, Set<Place> in, Map<Use, Integer> lineByUse)
            throws InvalidException {
        for (Place place : in) {
            Integer first = lineByUse.putIfAbsent(new Use(name, place), item.line());
            if (first != null) {
                throw item.invalid("duplicate pattern name " + Words.quote(name) + "; it is already on line " + first);
            }
        }
    }

    @SuppressWarnings("UnusedException") // Its message is all that it has.
    private List<Named> detectors(Item list, Optional<String> name) throws InvalidException {
        Set<String> seen = new HashSet<>();
        return list.list(item -> {
            String detector = item.listedName();
            if (!seen.add(detector)) {
                throw item.invalid("the detector " + Words.quote(detector) + " is listed twice");
            }
            try {
                Set<String> known = Detectors.all().keySet();
                if (!known.isEmpty()) {
                    var _ = item.oneOf("detector", known);
                }
                Finder finder = patterns.detector(detector);
                borrowed.add(finder.digest());
                return new Named(name.orElse(detector), finder);
            } catch (BadPatternException | ServiceConfigurationError e) {
                throw item.invalid(String.valueOf(e.getMessage()));
            }
        });
    }

    @SuppressWarnings("UnusedException") // Its message is all that it has.
    private Finder gitleaks(Item item) throws InvalidException {
        if (item.text().contains("://")) {
            throw item.invalid("'gitleaks' names a file, since Holdgate fetches nothing; save it beside the policy");
        }
        try {
            Path path = Path.of(item.text());
            Finder finder = gitleaksFiles.get(path);
            if (finder == null) {
                GitleaksFile file = GitleaksFile.read(path, files);
                finder = patterns.gitleaks(file.rules());
                gitleaksFiles.put(path, finder);
                for (String note : file.notes()) {
                    notes.add(new Problem(policyFile, item.line(), item.column(), "in " + item.text() + ", " + note));
                }
            }
            borrowed.add(finder.digest());
            return finder;
        } catch (BadGitleaksFileException e) {
            throw item.invalid(String.valueOf(e.getMessage()));
        } catch (BadPatternException | InvalidPathException e) {
            throw item.invalid("the file " + Words.quote(item.text()) + " cannot be used: " + e.getMessage());
        }
    }

    @SuppressWarnings("UnusedException") // Its message is all that it has.
    private Finder pattern(Item item) throws InvalidException {
        if (item.isList()) {
            throw item.invalid("'pattern' is read as a list; put it in single quotes");
        }
        try {
            return patterns.compile(item.text());
        } catch (BadPatternException e) {
            throw item.invalid("this pattern cannot be used: " + e.getMessage());
        }
    }

    private static String mark(Item item) throws InvalidException {
        if (item.isList()) {
            throw item.invalid("'mark' is read as a list; put it in single quotes");
        }
        String mark = item.text();
        if (mark.length() > MAX_MARK_CHARS || mark.chars().anyMatch(Character::isISOControl)) {
            throw item.invalid("a mark is one line of at most " + MAX_MARK_CHARS + " characters");
        }
        return mark;
    }

    private static Set<Place> places(Item item, Set<Place> possible) throws InvalidException {
        Set<Place> in = Set.copyOf(item.list(each -> Place.of(each.oneOf("place", PLACES))));
        if (Collections.disjoint(in, possible)) {
            throw item.invalid("this would check nothing, since a call has only tool_arguments and tool_results");
        }
        return in;
    }

    private static ContentRule.Action action(Item item) throws InvalidException {
        return item.oneOf("action", List.of("deny", "redact")).equals("deny")
                ? ContentRule.Action.DENY
                : ContentRule.Action.REDACT;
    }
}
