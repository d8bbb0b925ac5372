package dev.holdgate.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testing.Outside;
import dev.holdgate.testkit.DocExamples;
import dev.holdgate.testkit.ScriptedModelServer;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the arguments of the manifest in {@code docs/deploy.md} as a pod would, and does to its volumes what the kubelet does.
 * {@code -Dholdgate.archive=DIR} runs an unpacked release with no JDK in sight, and restarts it once more.
 */
class PodTest {
    private static final String ARCHIVE = System.getProperty("holdgate.archive");
    private static final int FS_GROUP = 2000;

    /** Some platforms pick another user when they make a pod again. */
    private static final List<Integer> LATER_USERS = ARCHIVE == null ? List.of(1001) : List.of(1000, 1001);

    @TempDir
    private Path node;

    private final HttpClient client = HttpClient.newHttpClient();
    private final List<String> logged = new ArrayList<>();
    private Process pod;
    private String url;

    @AfterEach
    void cleanUp() throws InterruptedException {
        client.close();
        if (pod != null) {
            pod.descendants().forEach(ProcessHandle::destroyForcibly);
            pod.destroyForcibly().waitFor();
        }
    }

    @Test
    void aPodStartsTakesUpItsConfigMapAndRestarts() throws Exception {
        if (!"root".equals(System.getProperty("user.name"))) {
            Outside.missing("root, to become other users");
        }
        Path state = node.resolve("state");
        Files.createDirectories(state);
        Files.createDirectories(node.resolve("checkpoint/lost+found"));
        swapPolicy("acme, globex");
        try (ScriptedModelServer model =
                new ScriptedModelServer().on("hello", call -> call.say("Hi").finish())) {
            start(1000, model);
            String acme = addClient("acme");
            String globex = addClient("globex");
            assertThat(List.of(chat(acme), chat(globex))).containsOnly(200);

            swapPolicy("acme");
            while (chat(globex) == 200) {
                Thread.sleep(100);
            }
            assertThat(List.of(chat(acme), chat(globex))).containsExactly(200, 403);
            stop();

            Files.createDirectory(state.resolve("lost+found"));
            for (int user : LATER_USERS) {
                start(user, model);
                assertThat(logged).anyMatch(line -> line.contains("have been made private again"));
                assertThat(List.of(chat(acme), chat(globex))).containsExactly(200, 403);
                assertThat(holdgate("status")).contains("ready     yes", "epoch 2", "checkpoint /checkpoint/latest");
                assertThat(holdgate("policy", "reload")).contains("epoch 2");
                stop();
                try (Stream<Path> keys = Files.list(state.resolve("keys"))) {
                    assertThat(keys.filter(file -> file.toString().endsWith(".key")))
                            .singleElement()
                            .satisfies(key -> assertThat(Files.getPosixFilePermissions(key))
                                    .isEqualTo(PosixFilePermissions.fromString("rw-------")));
                }
            }
        }
        holdgate("audit", "verify");
    }

    private String holdgate(String... words) {
        Run run = Run.holdgate(Stream.concat(Stream.of(words), Stream.of("--state=" + node.resolve("state")))
                .toArray());
        run.assertExited(0);
        return run.out().strip();
    }

    private String addClient(String tenant) {
        return holdgate("client", "add", "--tenant", tenant);
    }

    private int chat(String key) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + "/v1/chat/completions"))
                .header("Authorization", "Bearer " + key)
                .POST(HttpRequest.BodyPublishers.ofString("""
                        {"model": "m", "messages": [{"role": "user", "content": "hello"}]}"""))
                .build();
        return client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
    }

    /** Writes a new directory, renames a link to it over {@code ..data}, and removes the old one. */
    private void swapPolicy(String tenants) throws IOException {
        Path volume = Files.createDirectories(node.resolve("policy"));
        Path data = volume.resolve("..data");
        Path old = Files.exists(data) ? data.toRealPath() : null;
        Path next = Files.createDirectory(volume.resolve(".." + tenants.length()));
        Files.writeString(next.resolve("policy.yaml"), """
            version: 1
            destinations: {client: {type: caller}}
            rules: {name: chat, effect: allow, class: DATA_EXPORT, to: client, tenant: [%s]}
            """.formatted(tenants));
        Files.move(Files.createSymbolicLink(volume.resolve("..data_tmp"), next.getFileName()), data, ATOMIC_MOVE);
        if (old == null) {
            Files.createSymbolicLink(volume.resolve("policy.yaml"), Path.of("..data/policy.yaml"));
        } else {
            Files.delete(old.resolve("policy.yaml"));
            Files.delete(old);
        }
    }

    private static void applyFsGroup(Path volume) throws IOException {
        try (Stream<Path> paths = Files.walk(volume)) {
            for (Path path : paths.toList()) {
                int mode = (int) Files.getAttribute(path, "unix:mode") & 07777;
                Files.setAttribute(path, "unix:gid", FS_GROUP);
                Files.setAttribute(path, "unix:mode", mode | (Files.isDirectory(path) ? 02770 : 0660));
            }
        }
    }

    private void start(int user, ScriptedModelServer model) throws IOException {
        List<String> command = new ArrayList<>(List.of(Outside.program("bwrap").toString(), "--die-with-parent"));
        for (String system : List.of("/usr", "/bin", "/lib", "/lib64", "/etc")) {
            Collections.addAll(command, "--ro-bind-try", system, system);
        }
        Collections.addAll(command, "--dev", "/dev", "--unshare-pid", "--proc", "/proc", "--chdir", "/");
        Collections.addAll(command, "--ro-bind", node.resolve("policy").toString(), "/policy");
        for (String volume : List.of("state", "checkpoint")) {
            applyFsGroup(node.resolve(volume));
            Collections.addAll(command, "--bind", node.resolve(volume).toString(), "/" + volume);
        }
        List<String> program = ARCHIVE == null ? mountClasses(command) : mountArchive(command);
        Collections.addAll(command, "--remount-ro", "/", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID");
        Collections.addAll(command, Outside.program("setpriv").toString(), "--reuid=" + user, "--regid=" + user);
        Collections.addAll(command, "--groups=" + FS_GROUP, "--inh-caps=-all", "--ambient-caps=-all");
        command.addAll(program);
        command.addAll(arguments(model));
        pod = new ProcessBuilder(command).redirectErrorStream(true).start();

        logged.clear();
        do {
            logged.add(pod.inputReader().readLine());
            assertThat(logged).doesNotContainNull();
        } while (!logged.getLast().contains("serving m at "));
        url = logged.getLast().replaceAll(".* at (http://[^/]*).*", "$1");
    }

    private static List<String> mountArchive(List<String> options) {
        Collections.addAll(options, "--ro-bind", ARCHIVE, "/holdgate", "--tmpfs", "/usr/lib/jvm");
        Collections.addAll(options, "--setenv", "HOLDGATE_JAVA_OPTS", "-XX:AOTMode=on");
        return List.of("/holdgate/bin/holdgate");
    }

    /** The class path may lie in a home that other users cannot enter. */
    private static List<String> mountClasses(List<String> options) {
        List<String> mounted = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.isEmpty()) {
                mounted.add("/" + mounted.size() + (entry.endsWith(".jar") ? ".jar" : ""));
                Collections.addAll(options, "--ro-bind-try", entry, mounted.getLast());
            }
        }
        Collections.addAll(options, "--ro-bind", System.getProperty("java.home"), "/jdk");
        List<String> java = new ArrayList<>(Run.child().command());
        java.set(0, "/jdk/bin/java");
        java.set(java.indexOf("-cp") + 1, String.join(File.pathSeparator, mounted));
        return java;
    }

    private static List<String> arguments(ScriptedModelServer model) throws IOException {
        String manifest = DocExamples.blocks("docs/deploy.md", "yaml").getFirst();
        return List.of(manifest.replaceAll("(?s).*args: \\[(.*?)].*", "$1")
                .replace("\"", "")
                .replace("0.0.0.0:8080", "127.0.0.1:0")
                .replace("http://127.0.0.1:8000", model.url())
                .split(",\\s+", -1));
    }

    private void stop() throws InterruptedException {
        pod.descendants()
                .filter(process -> process.info().command().orElse("").endsWith("/java"))
                .forEach(ProcessHandle::destroy);
        assertThat(pod.waitFor()).isEqualTo(143);
    }
}
