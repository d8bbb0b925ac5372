package dev.holdgate.ped.internal.policy.gitleaks;

import dev.holdgate.ped.internal.policy.source.NamedFiles;
import dev.holdgate.ped.internal.policy.source.UnreadableException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlTable;

/** A TOML table, read as gitleaks reads it: keys have no case, and one value may stand for a list of one. */
final class Table {
    static final int MAX_FILE_BYTES = 4 << 20;

    private final Path file;
    private final Map<String, Object> values = new HashMap<>();

    private Table(Path file) {
        this.file = file;
    }

    @SuppressWarnings("UnusedException") // The message says all that the file's author needs.
    static Table read(Path name, NamedFiles files) throws BadGitleaksFileException {
        Table none = new Table(files.locate(name));
        try {
            TomlParseResult toml = Toml.parse(files.read(name, MAX_FILE_BYTES));
            if (toml.hasErrors()) {
                TomlParseError first = toml.errors().getFirst();
                throw none.bad(
                        "it is not valid TOML on line " + first.position().line() + ": " + first.getMessage());
            }
            return (Table) none.value(toml);
        } catch (StackOverflowError e) {
            throw none.bad("it is nested too deeply");
        } catch (AssertionError e) {
            // The library's recovery from some errors breaks its own assertions.
            throw none.bad("it is not valid TOML");
        } catch (UnreadableException e) {
            throw none.bad("it " + e.getMessage());
        }
    }

    BadGitleaksFileException bad(String cause) {
        return new BadGitleaksFileException(file, cause);
    }

    /** Returns the empty text if the key is absent. */
    String text(String key) throws BadGitleaksFileException {
        return as(String.class, get(key, ""), key, "text");
    }

    Number number(String key) throws BadGitleaksFileException {
        return as(Number.class, get(key, 0), key, "a number");
    }

    boolean flag(String key) throws BadGitleaksFileException {
        return as(Boolean.class, get(key, false), key, "true or false");
    }

    Table table(String key) throws BadGitleaksFileException {
        return as(Table.class, get(key, new Table(file)), key, "a table");
    }

    List<String> texts(String key) throws BadGitleaksFileException {
        return list(String.class, key, "a list of texts");
    }

    List<Table> tables(String key) throws BadGitleaksFileException {
        return list(Table.class, key, "a list of tables");
    }

    private Object get(String key, Object absent) {
        return values.getOrDefault(key.toLowerCase(Locale.ROOT), absent);
    }

    private <T> List<T> list(Class<T> type, String key, String wanted) throws BadGitleaksFileException {
        Object value = get(key, List.of());
        List<T> items = new ArrayList<>();
        for (Object item : value instanceof List<?> list ? list : List.of(value)) {
            items.add(as(type, item, key, wanted));
        }
        return items;
    }

    private <T> T as(Class<T> type, Object value, String key, String wanted) throws BadGitleaksFileException {
        if (!type.isInstance(value)) {
            throw bad("'" + key + "' must be " + wanted);
        }
        return type.cast(value);
    }

    private Object value(Object read) {
        return switch (read) {
            case TomlTable given -> {
                Table table = new Table(file);
                given.entrySet()
                        .forEach(entry ->
                                table.values.put(entry.getKey().toLowerCase(Locale.ROOT), value(entry.getValue())));
                yield table;
            }
            case TomlArray items -> items.toList().stream().map(this::value).toList();
            default -> read;
        };
    }
}
