package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.ScriptedModelServer;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Many streams at once. {@code -Dholdgate.rounds=N} repeats them, and prints the heap in use during each. */
class ServeLoadTest {
    private static final int STREAMS = 2000;
    private static final int STALLED = 200;
    private static final int PIECES = 4;
    private static final Pattern CONTENT = Pattern.compile("\"content\":\"([^\"]*)\"");
    private static final String RULES = """
              - name: chat
                effect: allow
                class: DATA_EXPORT
                to: client
                labels: {reads: always}
                budget: {tokens: 1000000000, per: tenant, window: 1h}
                content: [{detect: [email, us_ssn], action: redact}]
              - {name: unscreened, effect: allow, class: DATA_EXPORT, to: client, labels: {reads: never}}
            """;

    @Test
    void eachClientGetsItsOwnAnswerBesideStalledOnesThroughReloadsAndRevocations(@TempDir Path directory)
            throws Exception {
        try (ScriptedModelServer model = new ScriptedModelServer();
                Served served =
                        Served.start(512, directory, RULES, "--upstream", model.url(), "--client-timeout", "10m")) {
            model.on("endless", call -> {
                while (true) {
                    call.say("stalled ".repeat(2000));
                }
            });
            for (int round = 0; round < Integer.getInteger("holdgate.rounds", 1); round++) {
                round(model, served, round);
                Site.await(() -> model.calls().stream().allMatch(ScriptedModelServer.Call::isOver));
                model.calls().clear();
            }
            assertThat(served.log()).doesNotContain("Exception", "OutOfMemory");
        }
    }

    private static void round(ScriptedModelServer model, Served served, int round) throws Exception {
        List<String> keys = keys(served, round, "reads=always");
        List<String> stalledKeys = keys(served, round, "reads=never");
        CountDownLatch begun = new CountDownLatch(STREAMS - STALLED);
        CompletableFuture<Boolean> changed = new CompletableFuture<>();
        model.on("echo", call -> {
            for (int i = 0; i < PIECES; i++) {
                call.say(call.prompt() + " 123-45-");
                if (i == 0) {
                    changed.join();
                }
                call.say("6789, ");
            }
            call.finish();
        });
        List<Socket> stalled = new ArrayList<>();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            try {
                for (int i = 0; i < STALLED; i++) {
                    stalled.add(send(served, stalledKeys.get(i % keys.size()), "endless"));
                }
                List<Future<String>> answers = IntStream.range(0, STREAMS - STALLED)
                        .mapToObj(i ->
                                threads.submit(() -> read(send(served, keys.get(i % keys.size()), "echo " + i), begun)))
                        .toList();
                begun.await();
                assertThat(answers.stream().filter(Future::isDone).limit(3).map(Future::resultNow))
                        .as(served.log())
                        .isEmpty();
                Site.await(() ->
                        model.calls().stream().filter(call -> !call.isOver()).count() == STREAMS);
                if (Integer.getInteger("holdgate.rounds") != null) {
                    printHeap(served, round);
                }
                reload(served, round, "before");
                served.holdgate("revoke", "--tenant", "tenant-" + round + "-0");
                changed.complete(true);
                reload(served, round, "during");

                for (int i = 0; i < answers.size(); i++) {
                    String all = answers.get(i).get();
                    String text = String.join(
                            "",
                            CONTENT.matcher(all)
                                    .results()
                                    .map(found -> found.group(1))
                                    .toList());
                    boolean revoked = i % keys.size() == 0;
                    assertThat(text)
                            .as(all)
                            .isEqualTo(revoked ? "echo " : ("echo " + i + " [REDACTED], ").repeat(PIECES));
                    assertThat(all).contains(revoked ? "\"error\"" : "[DONE]");
                }
            } finally {
                changed.complete(true);
                for (Socket socket : stalled) {
                    socket.close();
                }
            }
        }
    }

    private static List<String> keys(Served served, int round, String label) {
        return IntStream.range(0, 5)
                .mapToObj(
                        i -> served.holdgate("client", "add", "--tenant", "tenant-" + round + "-" + i, "--label", label)
                                .strip())
                .toList();
    }

    private static void reload(Served served, int round, String name) throws IOException {
        Served.write(served.directory(), RULES + "  - {name: " + name + ", effect: deny, tenant: other-" + round + "}");
        served.holdgate("policy", "reload");
    }

    /** With HTTP/1.0 the body has no chunks to take apart. */
    private static Socket send(Served served, String key, String prompt) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(4096);
        socket.connect(new InetSocketAddress(
                InetAddress.getLoopbackAddress(), URI.create(served.url()).getPort()));
        String body = Served.chatBody("m", prompt, ",'stream':true");
        socket.getOutputStream()
                .write(("POST /v1/chat/completions HTTP/1.0\r\nAuthorization: Bearer " + key + "\r\nContent-Length: "
                                + body.length() + "\r\n\r\n" + body)
                        .getBytes(UTF_8));
        return socket;
    }

    private static String read(Socket socket, CountDownLatch begun) throws IOException {
        try (socket) {
            var _ = socket.getInputStream().read();
            begun.countDown();
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private static void printHeap(Served served, int round) throws Exception {
        long pid = served.process().pid();
        String histogram = Run.of(new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/jcmd", Long.toString(pid), "GC.class_histogram"))
                .out();
        long liveBytes = Long.parseLong(histogram.strip().replaceFirst("(?s).*\\s", ""));
        List<String> status = Files.readAllLines(Path.of("/proc/" + pid + "/status")).stream()
                .filter(line -> line.matches("(VmRSS|Threads).*"))
                .toList();
        IO.println("round " + round + ": live heap " + (liveBytes >> 20) + " MiB, " + status);
    }
}
