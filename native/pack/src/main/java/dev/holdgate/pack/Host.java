package dev.holdgate.pack;

import static java.util.Objects.requireNonNull;

import dev.holdgate.pack.worker.DriverProbe;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The machine that the pack runs on.
 *
 * @param gpu the name of GPU 0, and the driver's version
 * @param driver the file that {@code libcuda.so.1} resolves to
 */
record Host(String gpu, Path driver, Map<String, String> environment) {
    private static final Duration PROBE_LIMIT = Duration.ofMinutes(1);

    /** Throws {@link IllegalStateException}, naming the cause, if there is no driver or no GPU. */
    static Host probe(Path log) throws IOException, InterruptedException {
        Child.Output probe =
                Child.run(new ProcessBuilder(java(List.of(), DriverProbe.class)), log, Deadline.after(PROBE_LIMIT));
        if (!probe.succeeded()) {
            throw new IllegalStateException(probe.conclusion());
        }
        List<String> lines = probe.lines();
        return new Host(lines.getLast(), Path.of(lines.get(lines.size() - 2)), System.getenv());
    }

    /** Returns the command for a JVM like this one. */
    static List<String> java(List<String> options, Class<?> main) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "--add-modules=jdk.incubator.vector",
                "-Dstdout.encoding=UTF-8",
                "-Dstderr.encoding=UTF-8",
                "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
                "-Dholdgate.root=" + root(),
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(options);
        command.add(main.getName());
        return command;
    }

    /** Returns the checkout, or the pack's copy of the files that tests read from it. */
    static Path root() {
        return Path.of(System.getProperty("holdgate.root"));
    }

    boolean hasDouble() {
        return gpu.contains("driver double");
    }

    /** Returns the properties that make a test use this driver, and fail instead of skipping if it cannot. */
    List<String> testProperties() {
        return hasDouble()
                ? List.of("-Dholdgate.gpu=required", "-Dholdgate.double=" + requireNonNull(driver.getParent()))
                : List.of("-Dholdgate.gpu=required");
    }

    /** Looks on the path, and then in the CUDA toolkit. */
    Optional<Path> program(String name) {
        return Stream.concat(
                        Stream.of(environment.getOrDefault("PATH", "").split(File.pathSeparator, -1)),
                        Stream.of(environment.getOrDefault("CUDA_HOME", "/usr/local/cuda") + "/bin"))
                .map(directory -> Path.of(directory, name).toAbsolutePath())
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** Returns the Pythons to try. No link is followed, since that would lead out of a virtual environment. */
    List<Path> pythons() {
        String chosen = environment.get("HOLDGATE_PYTHON");
        String cache = environment.getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache");
        Stream<Path> candidates = chosen != null
                ? Stream.concat(Stream.of(Path.of(chosen).toAbsolutePath()), program(chosen).stream())
                : Stream.concat(
                        program("python3").stream(), Stream.of(Path.of(cache, "holdgate-ci/python/bin/python")));
        return candidates.filter(Files::isExecutable).distinct().toList();
    }
}
