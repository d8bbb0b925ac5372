package dev.holdgate.ped.internal.policy.gitleaks;

import dev.holdgate.format.pattern.GitleaksRule;
import dev.holdgate.ped.internal.policy.source.NamedFiles;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A gitleaks configuration with those that it extends, as far as it applies to text that has no path and no commit. */
public final class GitleaksFile {
    /** The file itself and two more, as in gitleaks. */
    private static final int MAX_FILES = 3;

    private final List<Path> files = new ArrayList<>();
    private final Map<String, WrittenRule> written = new LinkedHashMap<>();
    private final List<Table> allowlists = new ArrayList<>();
    private final List<GitleaksRule> rules = new ArrayList<>();
    private final Set<String> notes = new LinkedHashSet<>();

    private final NamedFiles source;

    private GitleaksFile(NamedFiles source) {
        this.source = source;
    }

    /** Reads a file. The path in its {@code extend} is relative to its own directory. */
    public static GitleaksFile read(Path file, NamedFiles source) throws BadGitleaksFileException {
        GitleaksFile read = new GitleaksFile(source);
        read.add(file);
        for (WrittenRule rule : read.written.values()) {
            read.apply(rule);
        }
        if (read.rules.isEmpty()) {
            throw new BadGitleaksFileException(source.locate(file), "it has no [[rules]] that apply to a stream");
        }
        return read;
    }

    public List<GitleaksRule> rules() {
        return List.copyOf(rules);
    }

    /** Returns a clause for each part that does not apply to a stream. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    private void add(Path file) throws BadGitleaksFileException {
        files.add(source.locate(file));
        Table top = Table.read(file, source);
        extend(file, top.table("extend"));
        Set<String> ids = new HashSet<>();
        for (Table table : top.tables("rules")) {
            WrittenRule rule = WrittenRule.of(table);
            if (!ids.add(rule.id())) {
                throw top.bad("two rules have the id '" + rule.id() + "'");
            }
            written.merge(rule.id(), rule, (base, change) -> change.over(base));
        }
        for (Table list : WrittenRule.allowlistsOf(top)) {
            for (String id : list.texts("targetRules")) {
                if (!written.containsKey(id)) {
                    throw top.bad("an allow-list's 'targetRules' has '" + id + "', which is no rule's id");
                }
            }
            allowlists.add(list);
        }
    }

    @SuppressWarnings("UnusedException") // Its reason is all that it has.
    private void extend(Path file, Table extend) throws BadGitleaksFileException {
        if (extend.flag("useDefault") || !extend.text("url").isEmpty()) {
            throw extend.bad(
                    "Holdgate has no copy of gitleaks' default rules, and fetches nothing: save the rules to extend"
                            + " (config/gitleaks.toml in gitleaks' source) beside this file, and give [extend] their 'path' instead");
        }
        if (extend.text("path").isEmpty()) {
            return;
        }
        if (files.size() == MAX_FILES) {
            throw extend.bad("[extend] goes round in a circle, or more than " + (MAX_FILES - 1) + " files deep");
        }
        try {
            add(file.resolveSibling(extend.text("path")));
        } catch (InvalidPathException e) {
            throw extend.bad("the 'path' of [extend] is not a path: " + e.getReason());
        }
        extend.texts("disabledRules").forEach(written::remove);
    }

    private void apply(WrittenRule rule) throws BadGitleaksFileException {
        String name = "the rule '" + rule.id() + "'";
        if (!rule.path().isEmpty()) {
            notes.add(name + " does not apply, since it needs a path");
            return;
        }
        if (rule.regex().isEmpty()) {
            throw new BadGitleaksFileException(files.getFirst(), name + " has no 'regex'");
        }
        if (rule.isSilent()) {
            notes.add(name + " does not apply, since it has 'skipReport'");
            return;
        }
        if (rule.isComposite()) {
            notes.add(name + " applies whether or not its 'required' rules match");
        }
        List<GitleaksRule.Allowlist> lists = new ArrayList<>();
        for (Table list : rule.allowlists()) {
            allowlist(list, "an allow-list of " + name).ifPresent(lists::add);
        }
        for (Table list : allowlists) {
            if (list.texts("targetRules").isEmpty() || list.texts("targetRules").contains(rule.id())) {
                allowlist(list, "a global allow-list").ifPresent(lists::add);
            }
        }
        rules.add(
                new GitleaksRule(rule.id(), rule.regex(), rule.secretGroup(), rule.entropy(), rule.keywords(), lists));
    }

    private Optional<GitleaksRule.Allowlist> allowlist(Table list, String name) throws BadGitleaksFileException {
        boolean needsAll = switch (list.text("condition").toUpperCase(Locale.ROOT)) {
            case "AND", "&&" -> true;
            case "OR", "||", "" -> false;
            default -> throw list.bad("the 'condition' of " + name + " must be AND or OR");
        };
        GitleaksRule.Target target = switch (list.text("regexTarget")) {
            case "secret", "" -> GitleaksRule.Target.SECRET;
            case "match" -> GitleaksRule.Target.MATCH;
            case "line" -> GitleaksRule.Target.LINE;
            default -> throw list.bad("the 'regexTarget' of " + name + " must be secret, match or line");
        };
        List<String> regexes = list.texts("regexes");
        List<String> stopwords = list.texts("stopwords");
        boolean applies = !regexes.isEmpty() || !stopwords.isEmpty();
        if (!list.texts("paths").isEmpty() || !list.texts("commits").isEmpty()) {
            applies &= !needsAll;
            notes.add(
                    applies
                            ? "the paths and commits in " + name + " do not apply"
                            : name + " does not apply, since it needs a path or a commit");
        }
        return applies
                ? Optional.of(new GitleaksRule.Allowlist(target, regexes, stopwords, needsAll))
                : Optional.empty();
    }
}
