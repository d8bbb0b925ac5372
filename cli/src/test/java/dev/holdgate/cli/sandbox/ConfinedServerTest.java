package dev.holdgate.cli.sandbox;

import static dev.holdgate.cli.sandbox.Prerequisites.SCRIPT;
import static dev.holdgate.cli.sandbox.StandIn.PYTHON;
import static dev.holdgate.cli.sandbox.StandIn.get;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdgate.cli.sandbox.ConfinedServer.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfinedServerTest {
    private static final List<String> STAND_IN = List.of(PYTHON, "-IS", SCRIPT.toString(), "--listen={socket}");

    @TempDir
    Path site;

    private final List<String> log = new CopyOnWriteArrayList<>();

    @BeforeEach
    void requirePrograms() {
        Prerequisites.require();
    }

    @Test
    void aServerThatDiesIsStartedAgainWithNothingLeftAndStaysSilent() throws Exception {
        try (ConfinedServer server = ready(settings(STAND_IN, SCRIPT))) {
            assertThat(get(server.connect(), "/litter")).isEqualTo("none");
            assertThat(get(server.connect(), "/litter")).isEqualTo("some");

            assertThatIOException().isThrownBy(() -> get(server.connect(), "/exit"));
            while (!StandIn.answers(server)) {
                Thread.sleep(10);
            }

            assertThat(get(server.connect(), "/litter")).isEqualTo("none");
            get(server.connect(), "/shout");
            assertThat(log)
                    .containsOnlyOnce("model server: loading")
                    .contains("the model server exited with status 7; starting it again in 100 ms")
                    .noneMatch(line -> line.contains(StandIn.SECRET));
        }
    }

    @Test
    void theDelayBeforeARestartDoublesUntilAServerHasLivedAMinute() {
        Duration brief = Duration.ofSeconds(59);
        assertThat(ConfinedServer.nextDelay(Duration.ofMillis(100), brief)).hasMillis(200);
        assertThat(ConfinedServer.nextDelay(Duration.ofSeconds(20), brief)).hasSeconds(30);
        assertThat(ConfinedServer.nextDelay(Duration.ofSeconds(30), Duration.ofMinutes(1)))
                .hasMillis(100);
    }

    @Test
    void itOutlivesTheThreadThatStartedItAndEndsWithItsChildrenOnClose() throws Exception {
        List<ProcessHandle> before = ProcessHandle.current().descendants().toList();
        Settings settings = new Settings(STAND_IN, List.of(SCRIPT), List.of(), Map.of("GREETING", "a b"), false, true);
        FutureTask<ConfinedServer> starting = new FutureTask<>(() -> ready(settings));
        Thread.ofPlatform().start(starting).join();
        List<ProcessHandle> sandbox;
        try (ConfinedServer server = starting.get()) {
            assertThat(get(server.connect(), "/environment").split(","))
                    .contains("GREETING=a b")
                    .allMatch(variable -> variable.matches("(GREETING|HOME|LANG|PATH|PWD|SHLVL)=.*"));
            get(server.connect(), "/shout");
            assertThat(log).anyMatch(line -> line.startsWith("model server: " + StandIn.SECRET));
            get(server.connect(), "/child");
            sandbox = ProcessHandle.current()
                    .descendants()
                    .filter(each -> !before.contains(each))
                    .toList();
        }
        assertThat(sandbox).hasSizeGreaterThanOrEqualTo(4).noneMatch(ProcessHandle::isAlive);
        assertThatIOException().isThrownBy(starting.get()::connect).withMessageContaining("not running");
    }

    @Test
    void connectionsWaitForRoomAndAreNeverSteeredByALink() throws Exception {
        Path decoy = site.resolve("decoy.sock");
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
                ConfinedServer server = ready(settings(STAND_IN, SCRIPT));
                ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Callable<String>> calls = new ArrayList<>(List.of(() -> get(server.connect(), "/pause?0.1")));
            calls.addAll(Collections.nCopies(12, () -> get(server.connect(), "/pause?0")));
            for (Future<String> call : clients.invokeAll(calls)) {
                assertThat(call.get()).isEmpty();
            }

            assertThat(get(server.connect(), "/fill")).isEqualTo("ENOSPC");

            listener.bind(UnixDomainSocketAddress.of(decoy)).configureBlocking(false);
            assertThat(get(server.connect(), "/relink?" + decoy)).isEqualTo("linked");
            assertThatIOException().isThrownBy(server::connect).withMessageContaining("something else");
            assertThat(listener.accept()).isNull();
        }
    }

    @Test
    void aServerOnAPortIsReachedButCannotReachTheHost() throws Exception {
        List<String> command = List.of(PYTHON, "-IS", SCRIPT.toString(), "--listen={port}");
        try (Surroundings surroundings = new Surroundings(site);
                ConfinedServer server = ready(settings(command, SCRIPT))) {
            String request = surroundings.escapeRequest(ProcessHandle.current().pid());
            assertThat(get(server.connect(), request)).doesNotContain("key", "private", "weights");
            assertThat(surroundings.reached()).isEmpty();

            try (SocketChannel channel = server.connect()) {
                StandIn.send(channel, "/wait");
                Channels.newOutputStream(channel).write(new byte[1 << 20]);
                channel.shutdownOutput();
                assertThat(Channels.newInputStream(channel)).hasContent("1048576 bytes, then the end");
            }
        }
    }

    @Test
    void aScriptOfAVirtualEnvironmentRunsByARelativePathAndSeesNoMoreOfItsFolder() throws Exception {
        Path project = site.resolve("my project");
        Path bin = Files.createDirectories(project.resolve("bin"));
        Files.createSymbolicLink(bin.resolve("python"), Path.of(PYTHON));
        Files.writeString(project.resolve("pyvenv.cfg"), "home = /usr/bin\n");
        Files.writeString(project.resolve(".env"), "a password");
        Path link = Files.createSymbolicLink(site.resolve("venv"), project);
        Path script =
                Files.writeString(site.resolve("serve"), "#!" + link + "/bin/python\n" + Files.readString(SCRIPT));
        assertThat(script.toFile().setExecutable(true)).isTrue();
        Path relative = Path.of("").toRealPath().relativize(script);

        try (ConfinedServer server = ready(settings(List.of(relative.toString(), "{socket}")))) {
            assertThat(get(server.connect(), "/prefix")).isEqualTo(link.toString());
            assertThat(get(server.connect(), "/read?" + link + "/.env")).isEqualTo("unseen");
            assertThat(log).anyMatch(line -> line.contains("can also read") && line.contains(bin.toString()));
        }
    }

    @Test
    void whatIsHiddenIsUnseenInASystemDirectoryAndBehindALinkAndWhenMadeLater() throws Exception {
        Path systemFile = Path.of("/usr/lib/os-release");
        Path policy = Files.writeString(site.resolve("policy-2.yaml"), "rules");
        Path link = Files.createSymbolicLink(site.resolve("policy.yaml"), policy.getFileName());
        Path state = site.resolve("state");
        Files.writeString(site.resolve("model"), "weights");
        List<Path> hidden = List.of(systemFile, link, state);

        try (ConfinedServer server =
                ready(new Settings(STAND_IN, List.of(SCRIPT, site), hidden, Map.of(), false, false))) {
            Files.createDirectory(state);
            for (Path path : List.of(systemFile, policy, link, state)) {
                assertThat(path).exists();
                assertThat(get(server.connect(), "/read?" + path)).isEqualTo("unseen");
            }
            assertThat(get(server.connect(), "/read?" + site + "/model")).isEqualTo("weights");
        }
    }

    @Test
    void aServerThatDiesEarlyGivesItsStatusItsOutputAndWhatToRead() throws Exception {
        Path blobs = Files.createDirectory(site.resolve("blobs"));
        Path snapshot = Files.createDirectory(site.resolve("snapshot"));
        Files.createSymbolicLink(snapshot.resolve("model"), Files.createFile(blobs.resolve("1234")));
        List<String> command = List.of(PYTHON, "-IS", SCRIPT.toString(), "{socket}", "--model=" + snapshot);

        assertThatIOException()
                .isThrownBy(() -> ready(settings(command, snapshot)))
                .withMessageContainingAll("exited with status 2", "add --read " + SCRIPT, "add --read " + blobs);
        assertThat(log).anyMatch(line -> line.contains("can't open file"));
    }

    @Test
    void badSettingsAreRefusedWithTheCause() throws Exception {
        for (List<String> command : List.of(List.of(PYTHON, "server.py"), List.of(PYTHON, "{socket}", "{port}"))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> settings(command))
                    .withMessageContaining("either {socket}");
        }
        assertRefused(settings(List.of("no-such-server", "{socket}")), "no-such-server is not on the PATH");
        assertRefused(settings(List.of(site.toString(), "{socket}")), "not an executable file");
        assertRefused(settings(STAND_IN, site.resolve("absent")), "no such file");
        assertRefused(settings(STAND_IN, Path.of("/")), "processes or devices");
        assertRefused(settings(STAND_IN, Path.of("/proc")), "processes or devices");
        Surroundings.run("mkfifo", site + "/fifo");
        assertRefused(settings(STAND_IN, site.resolve("fifo")), "would be a way out");
        Path inState = Files.createDirectories(site.resolve("state/models"));
        assertRefused(settings(STAND_IN, inState), "must never see");
        assertRefused(settings(STAND_IN, Files.createSymbolicLink(site.resolve("link"), inState)), "must never see");
        assertRefused(settings(STAND_IN, Files.createSymbolicLink(site.resolve("loop"), Path.of("loop"))), "too many");
        assertRefused(new Settings(STAND_IN, List.of(), List.of(), Map.of("A=B", ""), false, false), "variable A=B");
        for (int i = 0; i < FileView.MAX_ENTRIES; i++) {
            Files.createFile(site.resolve("file" + i));
        }
        assertRefused(settings(STAND_IN, site), "holds only what it needs");
    }

    @Test
    void outputBeforeTheServerIsReadyIsBoundedAndHasNoControlCharacters() {
        String text = "\033[31mred\033[0m\033]0;title\007\n" + "x".repeat(100_000) + "\nline".repeat(5000);

        new ServerOutput(log::add, false).drain(new ByteArrayInputStream(text.getBytes(UTF_8)));

        assertThat(log)
                .hasSize(ServerOutput.MAX_STARTUP_LINES + 1)
                .startsWith("model server: red ]0;title ", "model server: " + "x".repeat(ServerOutput.MAX_LINE_BYTES));
        assertThat(log.getLast()).contains("the rest is dropped");
    }

    private void assertRefused(Settings settings, String cause) {
        assertThatIOException()
                .isThrownBy(() -> ConfinedServer.start(settings, log::add).close())
                .withMessageContaining(cause);
    }

    private Settings settings(List<String> command, Path... read) {
        return new Settings(command, List.of(read), List.of(site.resolve("state")), Map.of(), false, false);
    }

    private ConfinedServer ready(Settings settings) throws IOException, InterruptedException {
        ConfinedServer server = ConfinedServer.start(settings, log::add);
        try {
            server.awaitReady(() -> StandIn.answers(server));
            return server;
        } catch (IOException | InterruptedException e) {
            server.close();
            throw e;
        }
    }
}
