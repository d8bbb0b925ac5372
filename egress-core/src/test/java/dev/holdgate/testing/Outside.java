package dev.holdgate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** What tests need from outside the checkout. */
public final class Outside {
    private Outside() {}

    /** Returns a directory of the public test vectors, or skips the test if they are absent. */
    public static Path vectors(String name) {
        Path directory = Path.of(System.getProperty("holdgate.vectors", "vectors"), name);
        assumeTrue(Files.isDirectory(directory), "no " + name + " vectors: set -Dholdgate.vectors");
        return directory;
    }

    /** Returns a program on the path. If it is missing the test is skipped, or in CI fails. */
    public static Path program(String name) {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH"))
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> missing(name));
    }

    /** Returns the start of a command that may lock only so much memory, even as root. */
    public static List<String> withLockLimit(long bytes) {
        List<String> command = new ArrayList<>(List.of(program("prlimit").toString(), "--memlock=" + bytes));
        if (System.getProperty("user.name").equals("root")) {
            command.addAll(List.of(program("setpriv").toString(), "--bounding-set=-ipc_lock", "--inh-caps=-ipc_lock"));
        }
        return command;
    }

    /** Installs the npm packages that a directory's lock file names, unless they are there. */
    public static void npmInstall(Path directory) throws IOException, InterruptedException {
        Path installed = directory.resolve("node_modules/.package-lock.json");
        if (!Files.exists(installed)
                || Files.getLastModifiedTime(installed)
                                .compareTo(Files.getLastModifiedTime(directory.resolve("package-lock.json")))
                        < 0) {
            Process npm = new ProcessBuilder(program("npm").toString(), "ci")
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(npm.getInputStream().readAllBytes(), UTF_8);
            assertEquals(0, npm.waitFor(), output);
        }
    }

    /** Skips the test for want of something that CI installs, and so fails it there. */
    public static Path missing(String what) {
        assertNull(System.getenv("CI"), what + " is not installed");
        return abort(what + " is not installed");
    }
}
