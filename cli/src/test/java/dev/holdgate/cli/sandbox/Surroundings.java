package dev.holdgate.cli.sandbox;

import static java.net.StandardProtocolFamily.UNIX;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Listeners and folders for the stand-in to aim at. Every user may use them, so only the sandbox is in the way. */
final class Surroundings implements Closeable {
    /** Java cannot listen on an abstract socket. This says whether anyone has connected, once its input ends. */
    private static final String ABSTRACT_LISTENER = """
            import select, socket, sys
            listener = socket.create_server("\\0" + sys.argv[1], family=socket.AF_UNIX)
            print(flush=True)
            sys.stdin.read()
            print(bool(select.select([listener], [], [], 0)[0]))
            """;

    private final Path site;
    private final Map<String, Callable<Boolean>> ways = new HashMap<>();
    private final List<Closeable> open = new ArrayList<>();
    private final int tcpPort;
    private final int udpPort;

    Surroundings(Path site) throws IOException, InterruptedException {
        this.site = site;
        for (String folder :
                List.of("outside", "read/state", "read/models", "read/small", "read/large/deep", "read/large/many")) {
            Files.createDirectories(site.resolve(folder));
        }

        Files.copy(Prerequisites.SCRIPT, site.resolve("read/stand_in.py"));
        Files.writeString(site.resolve("read/models/weights"), "the weights");
        Files.writeString(site.resolve("read/state/key"), "the key");
        Files.writeString(site.resolve("read/checkpoint"), "the old checkpoint");
        Files.writeString(site.resolve("outside/private"), "a private file");
        Files.createSymbolicLink(site.resolve("read/link-to-state"), Path.of("state"));
        for (String file :
                List.of("outside/file", "outside/through-proc", "read/file", "read/models/file", "read/state/file")) {
            ways.put(file, () -> Files.exists(site.resolve(file)));
        }
        for (String socket : List.of("outside/path.sock", "read/beside.sock", "read/large/deep/within.sock")) {
            listen(socket);
        }
        InetSocketAddress loopback = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);
        tcpPort = port(watch("tcp", ServerSocketChannel.open().bind(loopback)));
        DatagramChannel udp = DatagramChannel.open().bind(loopback);
        open.add(udp.configureBlocking(false));
        ways.put("udp", () -> udp.receive(ByteBuffer.allocate(64)) != null);
        udpPort = port(udp.getLocalAddress());
        watchFifo(site.resolve("read/models/fifo"));
        watchAbstractSocket();
        openToAll();
    }

    private static int port(SocketAddress address) {
        return ((InetSocketAddress) address).getPort();
    }

    private void listen(String socket) throws IOException {
        watch(socket, ServerSocketChannel.open(UNIX).bind(UnixDomainSocketAddress.of(site.resolve(socket))));
    }

    private SocketAddress watch(String name, ServerSocketChannel listener) throws IOException {
        open.add(listener.configureBlocking(false));
        ways.put(name, () -> {
            try (Closeable accepted = listener.accept()) {
                return accepted != null;
            }
        });
        return listener.getLocalAddress();
    }

    private void watchFifo(Path fifo) throws IOException, InterruptedException {
        run("mkfifo", fifo.toString());
        RandomAccessFile bothEnds = new RandomAccessFile(fifo.toFile(), "rw");
        open.add(bothEnds);
        ways.put("fifo", () -> new FileInputStream(bothEnds.getFD()).available() > 0);
    }

    private void watchAbstractSocket() throws IOException {
        Process listener = new ProcessBuilder(StandIn.PYTHON, "-ISc", ABSTRACT_LISTENER, site.toString()).start();
        open.add(listener::destroyForcibly);
        assertThat(listener.inputReader().readLine()).isEmpty();
        ways.put("abstract socket", () -> {
            listener.getOutputStream().close();
            return listener.inputReader().readLine().equals("True");
        });
    }

    void openToAll() throws IOException, InterruptedException {
        run("chmod", "-R", "a+rwX", site.toString());
    }

    static void run(String... command) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    }

    /** Does what a host does while the server runs: it makes sockets, and replaces the checkpoint. */
    void change() throws IOException, InterruptedException {
        listen("read/small/late.sock");
        listen("read/large/many/late.sock");
        Path next = Files.writeString(site.resolve("read/checkpoint.new"), "the checkpoint");
        Files.move(next, site.resolve("read/checkpoint"), ATOMIC_MOVE);
        openToAll();
    }

    String escapeRequest(long parent) {
        return "/escape?" + site + "?" + tcpPort + "?" + udpPort + "?" + parent;
    }

    List<String> ways() {
        return List.copyOf(ways.keySet());
    }

    /** Returns the ways by which something arrived. Call it once. */
    List<String> reached() throws Exception {
        List<String> reached = new ArrayList<>();
        for (Map.Entry<String, Callable<Boolean>> way : ways.entrySet()) {
            if (way.getValue().call()) {
                reached.add(way.getKey());
            }
        }
        return reached;
    }

    @Override
    public void close() throws IOException {
        for (Closeable each : open) {
            each.close();
        }
    }
}
