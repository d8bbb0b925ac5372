package dev.holdgate.assurance.fuzz;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs Jazzer on each parser in turn, in a JVM of its own. It fails on a crash, a hang, or a heap that overflows. */
public final class Campaign {
    private Campaign() {}

    /** Takes the checkout, the seconds for each parser, and the parsers' names; by default, all. */
    public static void main(String[] arguments) throws Exception {
        Path root = Path.of(arguments[0]);
        List<String> names = List.of(arguments).subList(2, arguments.length);
        boolean clean = true;
        for (Parser parser : names.isEmpty()
                ? List.of(Parser.values())
                : names.stream().map(Parser::valueOf).toList()) {
            clean &= fuzz(parser, root, arguments[1]);
        }
        System.exit(clean ? 0 : 1);
    }

    private static boolean fuzz(Parser parser, Path root, String seconds) throws Exception {
        Path work = root.resolve("tests/assurance/target/fuzz").resolve(parser.name());
        Path corpus = Files.createDirectories(work.resolve("corpus"));
        Path log = work.resolve("log");
        int status = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx512m",
                        "-XX:+UseSerialGC",
                        "-Dparser=" + parser.name(),
                        "-Dcheckout=" + root.toAbsolutePath(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + Target.class.getName(),
                        "--instrumentation_includes=dev.holdgate.**",
                        // It walks all of Unicode, whatever the input.
                        "--instrumentation_excludes=dev.holdgate.format.pattern.CharSets",
                        "--disabled_hooks="
                                + (parser.hasPatterns()
                                        ? "com.code_intelligence.jazzer.sanitizers.RegexInjection"
                                        : ""),
                        "-max_total_time=" + seconds,
                        "-timeout=30",
                        "-max_len=16384",
                        "-rss_limit_mb=0",
                        corpus.toString())
                .directory(work.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start()
                .waitFor();
        String summary = Files.readAllLines(log, StandardCharsets.ISO_8859_1).stream()
                .filter(line -> line.startsWith("Done "))
                .findAny()
                .orElse("");
        IO.println(parser + ": " + (status == 0 ? summary : "failed; see " + log));
        return status == 0;
    }

    /** What Jazzer calls. */
    public static final class Target {
        private static final Parser PARSER = Parser.valueOf(System.getProperty("parser"));

        private Target() {}

        /** It runs here, since a format may write files where it runs, and before the fuzzer reads its corpus. */
        public static void fuzzerInitialize() throws Exception {
            List<byte[]> seeds = Seeds.of(PARSER, Path.of(System.getProperty("checkout")));
            for (int i = 0; i < seeds.size(); i++) {
                Files.write(Path.of("corpus", "seed-" + i), seeds.get(i));
            }
        }

        public static void fuzzerTestOneInput(byte[] input) throws Exception {
            PARSER.feed(input);
        }
    }
}
