package dev.holdgate.cli.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The host's {@code bwrap}, and what it can do. */
final class Bubblewrap {
    /** Where the sandbox's own tools are looked for, after the user's {@code PATH}. */
    static final String SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

    private final Path program;
    private final boolean overlays;

    private Bubblewrap(Path program, boolean overlays) {
        this.program = program;
        this.overlays = overlays;
    }

    static Bubblewrap find(String searchPath) throws IOException {
        String install = "Install bubblewrap 0.8 or later, from your distribution or conda-forge";
        Path program = Program.find("bwrap", searchPath)
                .orElseThrow(() ->
                        new IOException("the model server cannot be confined: bwrap is not on the PATH. " + install));
        String help = run(List.of(program.toString(), "--help"));
        if (!help.contains("--disable-userns")) {
            throw new IOException("the model server cannot be confined: " + program + " is too old. " + install);
        }
        return new Bubblewrap(program, help.contains("--tmp-overlay"));
    }

    Path program() {
        return program;
    }

    /** Tries it, since it depends on the kernel, on the file system, and on there being no mount beneath a directory. */
    boolean canOverlay(List<Path> directories) {
        if (!overlays) {
            return false;
        }
        List<String> command = new ArrayList<>(List.of(program.toString(), "--unshare-user", "--ro-bind", "/", "/"));
        directories.forEach(path -> command.addAll(List.of("--overlay-src", "" + path, "--tmp-overlay", "/proc")));
        command.addAll(List.of("/bin/sh", "-c", "echo mounted"));
        try {
            return run(command).equals("mounted\n");
        } catch (IOException e) {
            return false;
        }
    }

    /** Explains what bubblewrap printed when it could not make a sandbox. */
    static IOException failure(String printed) {
        String cause = ServerOutput.printable(printed.strip());
        String advice = cause.matches("(?i).*(namespace|unshare|uid.map|loopback|not permitted|/proc).*")
                ? ". It needs user namespaces: on Ubuntu allow them for bwrap in AppArmor, and in a container allow"
                        + " them and unmask /proc"
                : "";
        return new IOException("the model server cannot be confined: " + cause + advice + ". See docs/confinement.md");
    }

    private static String run(List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().clear();
        Process process = builder.start();
        try {
            return new String(process.getInputStream().readNBytes(1 << 16), UTF_8);
        } finally {
            process.destroyForcibly();
        }
    }
}
