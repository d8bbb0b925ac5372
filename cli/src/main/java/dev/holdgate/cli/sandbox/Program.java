package dev.holdgate.cli.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds a program as a shell does, and the files that it needs in order to start. */
final class Program {
    private static final int MAX_INTERPRETERS = 4;

    private Program() {}

    /** The result keeps its links, since Python finds its virtual environment by the name that it was run under. */
    static Optional<Path> find(String name, String searchPath) {
        Stream<Path> candidates = name.contains("/")
                ? Stream.of(Path.of(name))
                : Stream.of(searchPath.split(":", -1)).map(directory -> Path.of(directory, name));
        return candidates
                .map(Path::toAbsolutePath)
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    /** Returns the program, a script's interpreter, and the installations that they belong to. */
    static Set<Path> files(Path program, String searchPath) throws IOException {
        Set<Path> files = new LinkedHashSet<>();
        Optional<Path> next = Optional.of(program);
        for (int i = 0; i <= MAX_INTERPRETERS && next.isPresent(); i++) {
            Path file = next.get();
            files.add(file);
            Route route = Route.of(file);
            List<Path> names = new ArrayList<>(route.links());
            names.add(route.target());
            for (Path name : names) {
                files.addAll(installation(name));
            }
            next = interpreter(file, searchPath);
        }
        return files;
    }

    /** Only a directory that is plainly an installation counts: the one above {@code ~/bin} is the user's home. */
    private static List<Path> installation(Path program) throws IOException {
        Path directory = program.getParent();
        Path prefix = directory == null ? null : directory.getParent();
        if (directory == null || prefix == null || prefix.getParent() == null) {
            return List.of();
        }
        boolean conda = directory.endsWith("bin") && Files.isDirectory(prefix.resolve("conda-meta"));
        boolean pyenv = directory.endsWith("shims") && Files.isDirectory(prefix.resolve("versions"));
        if (conda || pyenv) {
            return List.of(prefix);
        }
        Path settings = prefix.resolve("pyvenv.cfg");
        boolean virtual = Files.isRegularFile(settings);
        boolean python = Files.isRegularFile(prefix.resolve("lib/" + program.getFileName() + "/os.py"));
        if (!directory.endsWith("bin") || !(virtual || python)) {
            return List.of();
        }
        // Not the whole prefix, which may be a project's folder or ~/.local.
        List<Path> parts = SystemFiles.matching(prefix.toString(), "{bin,include,lib,lib64,pyvenv.cfg}");
        if (virtual) {
            parts.addAll(basePython(settings));
        }
        return parts;
    }

    /** A virtual environment may hold a copy of the interpreter, and then no link leads to its standard library. */
    private static List<Path> basePython(Path settings) throws IOException {
        for (String line : Files.readAllLines(settings)) {
            if (line.startsWith("home = ")) {
                Path prefix =
                        Path.of(line.substring("home = ".length()).strip()).getParent();
                return prefix == null ? List.of() : SystemFiles.matching(prefix.toString(), "{lib,lib64}");
            }
        }
        return List.of();
    }

    private static Optional<Path> interpreter(Path file, String searchPath) throws IOException {
        String start;
        try (InputStream in = Files.newInputStream(file)) {
            start = new String(in.readNBytes(256), UTF_8);
        }
        if (!start.startsWith("#!")) {
            return Optional.empty();
        }
        return Stream.of(start.substring(2).split("[\n\0]", 2)[0].strip().split("\\s+"))
                .filter(word -> !word.endsWith("/env") && !word.startsWith("-") && !word.contains("="))
                .findFirst()
                .flatMap(name -> find(name, searchPath));
    }
}
