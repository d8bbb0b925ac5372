package dev.holdgate.cli.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The stand-in tries each way out, under a parent of its own that has a secret in its environment and is then killed. */
class WaysOutTest {
    private static final String NO_OVERLAYS = "[ \"$1\" = --help ] && echo --disable-userns && exit";

    @TempDir
    Path site;

    private final List<String> printed = new ArrayList<>();
    private final List<Process> started = new ArrayList<>();

    @BeforeEach
    void requirePrograms() {
        Prerequisites.require();
    }

    @AfterEach
    void killWhatIsLeft() {
        started.forEach(Process::destroyForcibly);
    }

    @Test
    void unconfinedItGetsOutByEveryWay() throws Exception {
        try (Surroundings surroundings = new Surroundings(site)) {
            Path socket = site.resolve("server.sock");
            Path output = site.resolve("output");
            start(new ProcessBuilder(StandIn.PYTHON, "-IS", "read/stand_in.py", socket.toString())
                    .redirectOutput(output.toFile()));
            surroundings.change();

            String learned = StandIn.get(
                    connectOnceListening(socket),
                    surroundings.escapeRequest(ProcessHandle.current().pid()));

            assertThat(learned)
                    .isEqualTo("the key,the key by a link,the checkpoint,a private file,the weights,java,a password");
            assertThat(surroundings.reached()).hasSize(14).containsAll(surroundings.ways());
            assertThat(output).content().contains(StandIn.SECRET);
        }
    }

    @Test
    void confinedNothingGetsOut() throws Exception {
        assertNothingGetsOut(List.of());
    }

    /** If the tests do not run as root, the other tests show this already. */
    @Test
    void norUnderAnOrdinaryUser() throws Exception {
        boolean root = Files.getAttribute(site, "unix:uid").equals(0);
        assertNothingGetsOut(root ? List.of("setpriv", "--reuid=60123", "--regid=60123", "--clear-groups") : List.of());
    }

    @Test
    void norWithoutOverlays() throws Exception {
        wrapBubblewrap(NO_OVERLAYS);
        assertNothingGetsOut(List.of());
    }

    @Test
    void withoutOverlaysAFolderTooLargeToShowFileByFileIsRefused() throws Exception {
        wrapBubblewrap(NO_OVERLAYS);
        Path large = Files.createDirectories(site.resolve("read/large"));
        for (int i = 0; i < FileView.MAX_ENTRIES; i++) {
            Files.createFile(large.resolve("file" + i));
        }

        assertThat(refusal(path())).contains("cannot be confined: " + site + "/read", "bubblewrap 0.11");
    }

    @Test
    void aHostWithoutUserNamespacesIsRefusedWithTheCause() throws Exception {
        wrapBubblewrap("[ \"$1\" != --help ] && echo 'bwrap: setting up uid map: Permission denied' >&2 && exit 1");
        assertThat(refusal(path()))
                .contains("cannot be confined: bwrap: setting up uid map", "user namespaces", "AppArmor");
    }

    @Test
    void anOldBubblewrapIsRefused() throws Exception {
        wrapBubblewrap("echo --unshare-all && exit");
        assertThat(refusal(path())).contains("is too old", "Install bubblewrap 0.8 or later");
    }

    @Test
    void aMissingBubblewrapIsRefused() throws Exception {
        assertThat(refusal(site.toString())).contains("bwrap is not on the PATH", "Install bubblewrap");
    }

    private void assertNothingGetsOut(List<String> asUser) throws Exception {
        try (Surroundings surroundings = new Surroundings(site)) {
            List<String> command = new ArrayList<>(asUser);
            command.addAll(parentCommand());
            surroundings.openToAll();
            Process parent = start(new ProcessBuilder(command).redirectErrorStream(true));
            assertThat(answer(parent)).isEqualTo("ready");
            surroundings.change();

            assertThat(ask(parent, surroundings.escapeRequest(parent.pid()))).isEqualTo("the weights");

            assertThat(surroundings.reached()).isEmpty();
            assertThat(ask(parent, "/powers")).isEmpty();
            assertThat(ask(parent, "/itself")).isEqualTo("connected");
            assertThat(printed).contains("log model server: loading").noneMatch(line -> line.contains(StandIn.SECRET));

            assertThat(ask(parent, "/child")).isEqualTo("0");
            List<ProcessHandle> sandbox = parent.descendants().toList();
            assertThat(sandbox).hasSizeGreaterThanOrEqualTo(4);
            parent.destroyForcibly();
            for (ProcessHandle process : sandbox) {
                while (runs(process)) {
                    Thread.sleep(10);
                }
            }
        }
    }

    /** To Java, an orphan is alive until the machine's first process gets round to reaping it. */
    private static boolean runs(ProcessHandle process) {
        try {
            return !Files.readString(Path.of("/proc/" + process.pid() + "/status"))
                    .contains("State:\tZ");
        } catch (IOException e) {
            return process.isAlive();
        }
    }

    private String refusal(String path) throws IOException {
        Files.createDirectories(site.resolve("read"));
        ProcessBuilder builder = new ProcessBuilder(parentCommand()).directory(site.toFile());
        builder.environment().put("PATH", path);
        Process parent = builder.start();
        started.add(parent);
        return parent.errorReader().readAllAsString();
    }

    /** The classes are copied, since another user may not be able to read the checkout. */
    private List<String> parentCommand() throws IOException {
        Path classes = Files.createDirectories(site.resolve("classes/dev/holdgate/cli/sandbox"));
        for (Class<?> member : List.of(ConfinedServer.class, StandIn.class)) {
            String root =
                    member.getProtectionDomain().getCodeSource().getLocation().getPath();
            for (Path file : SystemFiles.matching(root + "dev/holdgate/cli/sandbox", "*.class")) {
                Files.copy(file, classes.resolve(file.getFileName()));
            }
        }
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return List.of(
                java,
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "--enable-native-access=ALL-UNNAMED",
                "--class-path=classes",
                StandIn.class.getName());
    }

    private void wrapBubblewrap(String first) throws IOException {
        Path wrapper = Files.createDirectories(site.resolve("bin")).resolve("bwrap");
        Files.writeString(wrapper, "#!/bin/sh\n" + first + "\nexec " + Prerequisites.program("bwrap") + " \"$@\"\n");
        assertThat(wrapper.toFile().setExecutable(true)).isTrue();
    }

    private String path() {
        return site + "/bin:/usr/bin:" + System.getenv("PATH");
    }

    private Process start(ProcessBuilder builder) throws IOException {
        builder.environment().put("PATH", path());
        builder.environment().put("HOLDGATE_TEST_SECRET", "a password");
        started.add(builder.directory(site.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start());
        return started.getLast();
    }

    private String ask(Process parent, String path) throws IOException {
        parent.outputWriter().append(path).append('\n').flush();
        return answer(parent);
    }

    private String answer(Process parent) throws IOException {
        while (true) {
            String line = parent.inputReader().readLine();
            assertThat(line).as("the parent ended after %s", printed).isNotNull();
            if (line.startsWith("answer ")) {
                return line.substring("answer ".length());
            }
            printed.add(line);
        }
    }

    private static SocketChannel connectOnceListening(Path socket) throws IOException, InterruptedException {
        while (true) {
            try {
                return SocketChannel.open(UnixDomainSocketAddress.of(socket));
            } catch (SocketException e) {
                Thread.sleep(10);
            }
        }
    }
}
