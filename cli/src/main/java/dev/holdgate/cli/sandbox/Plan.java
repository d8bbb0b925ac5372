package dev.holdgate.cli.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.holdgate.cli.sandbox.ConfinedServer.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Checks the settings, and turns them into what bubblewrap is told. */
final class Plan {
    /** Any would do, since the sandbox has a network of its own. This is clear of the ports that servers use themselves. */
    private static final String PORT = "18000";

    private final Settings settings;
    private final Architecture architecture;
    private final Bubblewrap bubblewrap;
    private final boolean root;
    private final boolean tcp;
    private final Path program;
    private final Path home = home();
    private final Map<String, String> environment = new TreeMap<>();
    private final List<Path> read = new ArrayList<>();

    /** Holdgate reaches this through a process ID, so its name must be in no other process that gets the ID later. */
    private final String directory = "/holdgate-"
            + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());

    Plan(Settings settings, Consumer<String> log) throws IOException {
        this.settings = settings;
        tcp = settings.command().stream().anyMatch(argument -> argument.contains("{port}"));

        Architecture current = Architecture.current();
        if (current == null) {
            throw new IOException("the model server cannot be confined: that needs Linux on x86-64 or AArch64");
        }
        architecture = current;
        root = isRoot();
        String hostPath = requireNonNullElse(System.getenv("PATH"), Bubblewrap.SYSTEM_PATH);
        bubblewrap = Bubblewrap.find(hostPath);
        setEnvironment(hostPath);
        String searchPath = environment.getOrDefault("PATH", hostPath);
        String name = settings.command().getFirst();
        program = Program.find(name, searchPath)
                .orElseThrow(() -> new IOException("the model server's program " + name
                        + (name.contains("/") ? " is not an executable file" : " is not on the PATH")));
        read.addAll(settings.read());
        FileView given = view(_ -> true);
        List<Path> installation = new ArrayList<>();
        for (Path file : Program.files(program, searchPath)) {
            if (!given.shows(Route.of(file))) {
                read.add(file);
                if (Files.isDirectory(file)) {
                    installation.add(file);
                }
            }
        }
        if (!installation.isEmpty()) {
            log.accept("the model server can also read where its program is installed: " + installation);
        }
    }

    /** What counts is owning the kernel's files, which the root of a rootless container does not. */
    private static boolean isRoot() throws IOException {
        String user = "Uid:\t" + Files.getAttribute(Path.of("/proc/version"), "unix:uid") + "\t";
        return Files.readString(Path.of("/proc/self/status"), ISO_8859_1).contains(user);
    }

    /** An empty home at its usual path lets the server find a readable {@code ~/.cache/huggingface}. */
    private static Path home() {
        try {
            Path home = Path.of(requireNonNullElse(System.getenv("HOME"), "/")).toRealPath();
            return Files.isDirectory(home) && home.getParent() != null ? home : Path.of("/tmp");
        } catch (IOException e) {
            return Path.of("/tmp");
        }
    }

    private void setEnvironment(String hostPath) throws IOException {
        environment.putAll(Map.of("PATH", hostPath, "HOME", home.toString(), "LANG", "C.UTF-8"));
        String devices = System.getenv("CUDA_VISIBLE_DEVICES");
        if (settings.nvidia() && devices != null) {
            environment.put("CUDA_VISIBLE_DEVICES", devices);
        }
        for (Map.Entry<String, String> variable : settings.environment().entrySet()) {
            if (!variable.getKey().matches("[A-Za-z_]\\w*")
                    || variable.getValue().contains("\0")) {
                throw new IOException("the model server's environment variable " + variable.getKey()
                        + " needs a name of letters, digits and underscores, and a value without NUL");
            }
            environment.put(variable.getKey(), variable.getValue());
        }
    }

    private FileView view(Predicate<Path> canOverlay) throws IOException {
        List<Path> system = SystemFiles.readable();
        if (tcp) {
            system.addAll(SystemFiles.java());
        }
        List<Path> hidden = SystemFiles.secrets();
        hidden.addAll(settings.hidden());
        return new FileView(system, read, hidden, canOverlay);
    }

    /** Looks at the host's files afresh, as they may have changed since the last start. */
    List<String> options() throws IOException {
        List<String> options = new ArrayList<>(List.of("--unshare-all", "--unshare-user", "--disable-userns"));
        Collections.addAll(options, "--die-with-parent", "--new-session", "--cap-drop", "ALL");
        Collections.addAll(options, "--hostname", "localhost", "--clearenv");
        environment.forEach((name, value) -> Collections.addAll(options, "--setenv", name, value));
        options.addAll(KernelView.options(root, settings.nvidia()));
        Collections.addAll(options, "--tmpfs", "/tmp", "--tmpfs", home.toString());
        Collections.addAll(options, "--size", "1048576", "--tmpfs", directory);
        List<Path> overlays = new ArrayList<>();
        FileView view = view(overlays::add);
        if (!bubblewrap.canOverlay(overlays)) {
            view = view(path -> bubblewrap.canOverlay(List.of(path)));
        }
        options.addAll(view.options(Path.of("").toRealPath()));
        Collections.addAll(options, "--remount-ro", "/");
        return options;
    }

    List<String> command() {
        List<String> command = new ArrayList<>(List.of(program.toString()));
        settings.command().stream()
                .skip(1)
                .forEach(argument ->
                        command.add(argument.replace("{socket}", socket()).replace("{port}", PORT)));
        return command;
    }

    /** Returns the command that joins the socket to the port, or none if the server listens on the socket itself. */
    List<String> bridge() {
        if (!tcp) {
            return List.of();
        }
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(List.of(java, "-Xmx128m", "-Xms8m", "-XX:+UseSerialGC"));
        Collections.addAll(command, "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-XX:+ExitOnOutOfMemoryError");
        Collections.addAll(command, "-cp", directory, PortBridge.class.getName(), socket(), PORT);
        return command;
    }

    /** Says what a server that died early may have lacked: above all, files in its command that it cannot see. */
    String advice() throws IOException {
        FileView view = view(_ -> true);
        Set<String> advice = new TreeSet<>();
        for (String argument : settings.command().subList(1, settings.command().size())) {
            try {
                Path path = Path.of(argument.substring(argument.startsWith("-") ? argument.indexOf('=') + 1 : 0));
                if (!path.toString().isEmpty() && Files.exists(path)) {
                    Route route = Route.of(path);
                    if (view.hides(route.target())) {
                        advice.add("It must never see " + path + ": move what it needs elsewhere");
                    } else if (!view.shows(route)) {
                        advice.add("It cannot see " + path + ": add --read " + path);
                    } else if (Files.isDirectory(path)) {
                        adviseOnLinks(path, view, advice);
                    }
                }
            } catch (InvalidPathException e) {
                // Not every argument is a path.
            }
        }
        Path beside = program.toRealPath().getParent();
        if (advice.isEmpty() && beside != null && !view.shows(Route.of(beside))) {
            advice.add("If it needs the files beside its program, add --read " + beside);
        }
        return advice.isEmpty()
                ? "It has no network, and can read only the system's directories and each --read path"
                : String.join("; ", advice);
    }

    /** A model's folder in Hugging Face's cache holds only links, to files outside it. */
    private static void adviseOnLinks(Path folder, FileView view, Set<String> advice) throws IOException {
        for (Path entry : SystemFiles.matching(folder.toString(), "*")) {
            Route route = Route.of(entry);
            if (Files.isSymbolicLink(entry) && !view.shows(route) && !view.hides(route.target())) {
                advice.add("It cannot follow the links in " + folder + ": add --read "
                        + route.target().getParent());
            }
        }
    }

    /** The directory inside the sandbox that holds the socket. It is in memory, and the server cannot rename it. */
    String directory() {
        return directory;
    }

    String socket() {
        return directory + "/server.sock";
    }

    Path bubblewrap() {
        return bubblewrap.program();
    }

    Architecture architecture() {
        return architecture;
    }

    boolean root() {
        return root;
    }
}
