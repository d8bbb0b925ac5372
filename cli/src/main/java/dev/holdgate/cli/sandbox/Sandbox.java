package dev.holdgate.cli.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One life of the model server: a bubblewrap process and everything in it. The thread that starts it must outlive it. */
final class Sandbox {
    /**
     * Runs on the host, and hands bubblewrap the descriptors that Java cannot. A core limit of one byte is how Linux is told
     * not to pipe a crashed server's memory to the host's crash handler. A new session keeps Ctrl-C from cutting open answers.
     */
    private static final String OUTSIDE = """
            exec 3<"$1/options" 4<"$1/filter" 5<"$1/bridge"
            shift
            prlimit --pid $$ --core=1:1 2>/dev/null || ulimit -c 0
            exec setsid "$@"
            """;

    /** Root owns the host's {@code /dev/null}, and could change its mode and times. Devices work on a read-only mount. */
    private static final String READ_ONLY_DEVICES = "mount -o remount,bind,ro /dev && exec \"$@\"";

    /**
     * Runs in the sandbox. It prints a NUL and waits for Holdgate's word, so the server never starts if Holdgate died before
     * bubblewrap began to watch for that.
     */
    private static final String HANDSHAKE = "printf '\\000'; read -r _ || exit; exec </dev/null\n";

    private static final int MAX_ERROR_BYTES = 4096;

    private final Process process;
    private final ProcessHandle init;
    private final Path socket;
    private final Thread reader;

    private Sandbox(Process process, Plan plan, ServerOutput output) throws IOException {
        this.process = process;
        init = process.children()
                .findFirst()
                .orElseThrow(() -> Bubblewrap.failure("its first process is not in /proc"));
        socket = Path.of("/proc/" + init.pid() + "/root" + plan.socket());
        if (!Files.isDirectory(requireNonNull(socket.getParent()))) {
            throw Bubblewrap.failure("this user may not look into /proc/" + init.pid() + "/root");
        }
        reader = Thread.ofPlatform()
                .name("holdgate-model-server-output")
                .daemon()
                .start(() -> output.drain(process.getInputStream()));
    }

    static Sandbox start(Plan plan, ServerOutput output) throws IOException {
        List<String> options = plan.options();
        String bridge = PortBridge.class.getName().replace('.', '/') + ".class";
        Collections.addAll(options, "--seccomp", "4", "--file", "5", plan.directory() + "/" + bridge);
        Path files = Files.createTempDirectory("holdgate-sandbox");
        Process process = null;
        try (InputStream bridgeClass = requireNonNull(PortBridge.class.getResourceAsStream("/" + bridge))) {
            // The options hold the server's environment, which a command line would show to every user.
            Files.writeString(files.resolve("options"), String.join("\0", options) + "\0");
            Files.write(files.resolve("filter"), SeccompFilter.compile(plan.architecture()));
            Files.copy(bridgeClass, files.resolve("bridge"));
            ProcessBuilder builder = new ProcessBuilder(command(plan, files)).redirectErrorStream(true);
            builder.environment().clear();
            builder.environment()
                    .put("PATH", Bubblewrap.SYSTEM_PATH + ":" + requireNonNullElse(System.getenv("PATH"), "/bin"));
            process = builder.start();
            awaitHandshake(process.getInputStream());
            Sandbox sandbox = new Sandbox(process, plan, output);
            try (OutputStream word = process.getOutputStream()) {
                word.write('\n');
            }
            return sandbox;
        } catch (IOException | RuntimeException | Error e) {
            if (process != null) {
                process.destroyForcibly();
            }
            throw e;
        } finally {
            for (String name : List.of("options", "filter", "bridge", "")) {
                Files.deleteIfExists(files.resolve(name));
            }
        }
    }

    private static List<String> command(Plan plan, Path files) {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", OUTSIDE, "sh", files.toString()));
        if (plan.root()) {
            Collections.addAll(command, "unshare", "--map-root-user", "--mount", "sh", "-c", READ_ONLY_DEVICES, "sh");
        }
        // A server without its bridge is of no use, so it is killed and started again.
        String bridge = plan.bridge().isEmpty()
                ? ""
                : plan.bridge().stream().map(Sandbox::quoted).collect(joining(" ", "( (", "; kill -9 $$) & )\n"));
        Collections.addAll(command, plan.bubblewrap().toString(), "--args", "3");
        Collections.addAll(command, "/bin/sh", "-c", HANDSHAKE + bridge + "exec \"$@\"", "sh");
        command.addAll(plan.command());
        return command;
    }

    private static String quoted(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }

    /** The server has not run yet, so whatever comes before the NUL is bubblewrap's own. */
    private static void awaitHandshake(InputStream in) throws IOException {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        for (int next = in.read(); next != 0; next = in.read()) {
            if (next < 0 || printed.size() == MAX_ERROR_BYTES) {
                throw Bubblewrap.failure(printed.toString(UTF_8));
            }
            printed.write(next);
        }
    }

    SocketChannel connect() throws IOException {
        return ServerSocketFile.connect(socket);
    }

    /** When the first process of a PID namespace dies, the kernel kills the rest. Bubblewrap exits once they are gone. */
    void kill() {
        init.destroyForcibly();
    }

    /** Returns the server's exit status, once its last words are logged. */
    int awaitExit() {
        int status = process.onExit().join().exitValue();
        kill();
        try {
            reader.join(Duration.ofSeconds(5));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return status;
    }
}
