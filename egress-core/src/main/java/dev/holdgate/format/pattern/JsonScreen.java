package dev.holdgate.format.pattern;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.format.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Screens a JSON text scalar by scalar, so that the result stays valid. Each scalar is screened by itself with its escapes
 * decoded. A member's value is screened again as written, after the text before it, for the patterns that know a secret by
 * its name.
 * Strings that follow one another in an array are screened again as the lines of one text.
 */
final class JsonScreen {
    private static final String BETWEEN_SCALARS = "{}[],: \t\r\n";

    private static final Pattern LONE_SURROGATE = Pattern.compile("\\p{Cs}");
    private static final String BRACKETS = "{}[]";

    /** A key, string, number or literal, without its quotes. */
    private record Scalar(int from, int to, boolean quoted) {}

    /** A string whose matches may yet grow. */
    private record Line(Scalar scalar, MatchList found) {}

    /**
     * The text that a value is read after. It starts at the key before the value's own, as in {@code "pin": {"value": 1}} or
     * {@code "name": "pin", "value": 1}. The later elements of an array share that of the first.
     */
    private final class Window {
        private int from = -1;
        private int nextFrom = -1;
        private @Nullable String text = "";

        String before(int value) {
            if (text == null) {
                text = json.substring(Math.max(from, value - Candidate.MAX_BEFORE_CHARS), value);
            }
            return text;
        }

        /** It leaves out a value that has a match, which could otherwise run on into the next, and one that is too long. */
        void pass(int start, boolean isKey, boolean matched) {
            if (isKey) {
                from = nextFrom < 0 || start - nextFrom > Candidate.MAX_BEFORE_CHARS / 2 ? start : nextFrom;
                nextFrom = start;
                text = null;
            } else if (matched) {
                nextFrom = -1;
            }
        }
    }

    private final ContentRules content;
    private final String json;
    private final StringBuilder out = new StringBuilder();
    private final List<Match> matches = new ArrayList<>();

    /** What each redacted key has become, and how many have come out as each text. */
    private final Map<String, String> renamedKeys = new HashMap<>();

    private final Map<String, Integer> keyUses = new HashMap<>();
    private @Nullable Denied denial;
    private int copied;

    private JsonScreen(ContentRules content, String json) {
        this.content = content;
        this.json = json;
    }

    static Screening screen(ContentRules content, String json) throws Refusal {
        Json.requireValid(json);
        return content.rules().isEmpty()
                ? new Screening(json, List.of(), null)
                : new JsonScreen(content, json).screen();
    }

    private Screening screen() {
        Window window = new Window();
        List<Line> lines = new ArrayList<>();
        for (int at = 0; at < json.length(); ) {
            char first = json.charAt(at);
            if (BETWEEN_SCALARS.indexOf(first) >= 0) {
                if (BRACKETS.indexOf(first) >= 0) {
                    flush(lines);
                }
                at++;
                continue;
            }
            int start = at;
            Scalar scalar = scalarAt(start);
            at = scalar.to + (scalar.quoted ? 1 : 0);
            boolean isKey = isColonNext(at);
            MatchList found = find(scalar, isKey ? "" : window.before(start));
            window.pass(start, isKey, !found.isEmpty());
            if (scalar.quoted && !isKey) {
                lines.add(new Line(scalar, found));
            } else {
                flush(lines);
                replace(scalar, isKey, found.toList());
            }
        }
        flush(lines);
        return new Screening(
                denial != null ? "" : out.append(json, copied, json.length()).toString(), List.copyOf(matches), denial);
    }

    private Scalar scalarAt(int at) {
        boolean quoted = json.charAt(at) == '"';
        int to = at + 1;
        while (quoted ? json.charAt(to) != '"' : to < json.length() && BETWEEN_SCALARS.indexOf(json.charAt(to)) < 0) {
            to += json.charAt(to) == '\\' ? 2 : 1;
        }
        return new Scalar(quoted ? at + 1 : at, to, quoted);
    }

    private boolean isColonNext(int from) {
        int at = from;
        while (at < json.length() && json.charAt(at) <= ' ') {
            at++;
        }
        return at < json.length() && json.charAt(at) == ':';
    }

    /** Writes out strings that followed one another, with the parts of any match that runs through several. */
    private void flush(List<Line> lines) {
        if (lines.size() > 1) {
            findAcross(lines);
        }
        lines.forEach(line -> replace(line.scalar, false, line.found.toList()));
        lines.clear();
    }

    private void findAcross(List<Line> lines) {
        StringBuilder text = new StringBuilder();
        Ints places = new Ints();
        for (Line line : lines) {
            text.append(decode(line.scalar, places));
            if (text.isEmpty() || text.charAt(text.length() - 1) != '\n') {
                text.append('\n');
                places.push(line.scalar.to);
            }
        }
        Screening joined = content.screen(text.toString());
        deny(joined.denial());
        int[] placeOf = places.push(lines.getLast().scalar.to).toArray();
        int first = 0;
        for (Match match : joined.matches()) {
            int from = placeOf[match.range().from()];
            int to = placeOf[match.range().to()];
            while (lines.get(first).scalar.to < from) {
                first++;
            }
            for (int i = first; i < lines.size() && lines.get(i).scalar.from < to; i++) {
                addWithin(lines.get(i).scalar, lines.get(i).found, match, from, to);
            }
        }
    }

    private static void addWithin(Scalar scalar, MatchList found, Match match, int from, int to) {
        if (Math.max(scalar.from, from) < Math.min(scalar.to, to)) {
            found.add(moved(match, Math.max(scalar.from, from), Math.min(scalar.to, to)));
        }
    }

    private MatchList find(Scalar scalar, String label) {
        MatchList found = new MatchList();
        Ints places = new Ints();
        Screening alone = content.screen(decode(scalar, places));
        deny(alone.denial());
        int[] placeOf =
                alone.matches().isEmpty() ? new int[0] : places.push(scalar.to).toArray();
        for (Match match : alone.matches()) {
            found.add(moved(
                    match, placeOf[match.range().from()], placeOf[match.range().to()]));
        }
        if (!label.isEmpty()) {
            int quote = scalar.quoted ? 1 : 0;
            int start = scalar.from - quote - label.length();
            Screening beside =
                    content.screen(wellFormed(label + json.substring(scalar.from - quote, scalar.to + quote)));
            deny(beside.denial());
            for (Match match : beside.matches()) {
                addWithin(
                        scalar,
                        found,
                        match,
                        start + match.range().from(),
                        start + match.range().to());
            }
        }
        return found;
    }

    /** Returns a scalar's value, and adds the place in the text of each of its UTF-16 units. */
    private String decode(Scalar scalar, Ints places) {
        StringBuilder value = new StringBuilder(scalar.to - scalar.from);
        for (int at = scalar.from; at < scalar.to; at++) {
            places.push(at);
            char unit = json.charAt(at);
            if (unit != '\\') {
                value.append(unit);
            } else if (json.charAt(++at) == 'u') {
                value.append((char) Integer.parseInt(json, at + 1, at + 5, 16));
                at += 4;
            } else {
                value.append(Folding.unescaped(json.charAt(at)));
            }
        }
        return wellFormed(value);
    }

    /** JavaScript cuts strings in the middle of a pair, and a reader sees such a half as U+FFFD. */
    private static String wellFormed(CharSequence text) {
        return LONE_SURROGATE.matcher(text).replaceAll("\uFFFD");
    }

    private void replace(Scalar scalar, boolean isKey, List<Match> found) {
        if (found.isEmpty()) {
            return;
        }
        matches.addAll(found);
        String text = scalar.quoted
                ? marked(scalar, found)
                : '"' + JsonSyntax.escaped(found.getFirst().rule().mark()) + '"';
        out.append(json, copied, scalar.from)
                .append(isKey ? distinct(json.substring(scalar.from, scalar.to), text) : text);
        copied = scalar.to;
    }

    private String marked(Scalar scalar, List<Match> found) {
        StringBuilder value = new StringBuilder();
        int at = scalar.from;
        for (Match match : found) {
            if (match.range().from() > at || at == scalar.from) {
                int from = match.range().from();
                value.append(json, at, from)
                        .append(JsonSyntax.markInString(
                                match.rule().mark(), offset -> json.charAt(Math.max(0, from + offset))));
            }
            at = Math.max(at, match.range().to());
        }
        return value.append(json, at, scalar.to).toString();
    }

    /** Numbers the keys that would otherwise come out alike, since a reader would keep only one of their members. */
    private String distinct(String key, String redacted) {
        return renamedKeys.computeIfAbsent(key, _ -> {
            int uses = keyUses.compute(
                    redacted, (_, before) -> before != null ? before + 1 : isKeyAlready(redacted) ? 2 : 1);
            return uses == 1 ? redacted : redacted + " " + uses;
        });
    }

    /** Only a key that is a mark and nothing else is looked for, so that the work stays linear. */
    private boolean isKeyAlready(String redacted) {
        return content.rules().stream()
                        .anyMatch(rule -> JsonSyntax.escaped(rule.mark()).equals(redacted))
                && json.contains('"' + redacted + "\":");
    }

    private void deny(@Nullable Denied why) {
        denial = denial == null ? why : denial;
    }

    private static Match moved(Match match, int from, int to) {
        return new Match(match.rule(), match.detail(), new Range(from, to));
    }
}
