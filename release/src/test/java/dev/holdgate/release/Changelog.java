package dev.holdgate.release;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The breaks that {@code CHANGELOG.md} lists, each in an item of the form {@code - Breaks `NAME`, `NAME`: the step to take}. */
record Changelog(Set<String> listed) {
    private static final Pattern ITEM = Pattern.compile("(?m)^- Breaks ((?:`[^`]+`(?:,|\\s|and)*)++):\\s+[^\\s#-]");
    private static final Pattern NAME = Pattern.compile("`([^`]+)`");

    static Changelog read() throws IOException {
        Path file = Frozen.ROOT.resolve("CHANGELOG.md");
        return parse(Files.exists(file) ? Files.readString(file) : "");
    }

    static Changelog parse(String text) {
        return new Changelog(ITEM.matcher(text)
                .results()
                .flatMap(item -> NAME.matcher(item.group(1)).results())
                .map(name -> name.group(1))
                .collect(Collectors.toSet()));
    }

    /** Takes breaks by name, each with what happened, and says of those that are not listed how to list them. */
    List<String> unlisted(Map<String, String> breaks) {
        return breaks.keySet().stream()
                .filter(name -> !listed.contains(name))
                .map(name -> "%n%s %s. Mend it, or add to CHANGELOG.md: - Breaks `%1$s`: THE STEP TO TAKE"
                        .formatted(name, breaks.get(name)))
                .toList();
    }
}
