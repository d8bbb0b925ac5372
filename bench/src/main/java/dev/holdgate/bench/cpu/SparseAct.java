package dev.holdgate.bench.cpu;

import com.nimbusds.jose.JOSEException;
import dev.holdgate.Destination;
import dev.holdgate.Intent;
import dev.holdgate.Tensor;
import dev.holdgate.bench.Gate;
import dev.holdgate.bench.Workload;
import dev.holdgate.region.Backends;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.text.ParseException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/**
 * One embedding every 2 ms, reduced by the policy and written to its client's socket, beside a JWT and the same write. Caches
 * and threads go cold in the pause, which is not timed. The warm-up has no pauses, or the compiler would never finish.
 */
@State(Scope.Thread)
public class SparseAct {
    private static final long PAUSE_NANOS = Duration.ofMillis(2).toNanos();

    private final Tensor tensor = Workload.tensor(Workload.SMALL_BYTES);
    private final ByteBuffer bytes = tensor.memory().asByteBuffer();
    private SocketChannel socket;
    private Intent intent;
    private Gate gate;
    private Floor floor;

    @Setup
    public void open() throws IOException {
        try (ServerSocketChannel listener =
                ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            SocketChannel client = SocketChannel.open(listener.getLocalAddress());
            socket = listener.accept().setOption(StandardSocketOptions.TCP_NODELAY, true);
            Thread.ofPlatform().daemon().start(() -> drain(client));
        }
        intent = Intent.to("socket")
                .purpose("search")
                .model("minilm")
                .tenant("acme")
                .into(Destination.channel(socket));
    }

    /** Each iteration has a new log, so that none is timed while the warm-up's million acts are being compressed. */
    @Setup(Level.Iteration)
    public void openGate() throws IOException {
        gate = new Gate(
                Backends.cpu(),
                Gate.tensorPolicy("process")
                        .replace("{type: buffer}", "{type: buffer}\n  socket: {type: caller}")
                        .replace("to: client", "to: socket")
                        .replace("mantissa_bits: 23", "mantissa_bits: 7, otherwise: reduce"),
                ByteBuffer.allocate(0));
        floor = new Floor(1, Floor.REDUCED_DESCRIPTOR_BYTES);
    }

    private static void drain(SocketChannel client) {
        try (client) {
            ByteBuffer received = ByteBuffer.allocateDirect(1 << 16);
            while (client.read(received) >= 0) {
                received.clear();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Setup(Level.Invocation)
    public void pause(IterationParams iteration) {
        if (iteration.getType() == IterationType.MEASUREMENT) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    @Benchmark
    public void governed() {
        var _ = gate.egress().hold(tensor, intent).release().join().orElseThrow();
    }

    @Benchmark
    public void jwtAndWrite(Jwt jwt) throws IOException, JOSEException, ParseException {
        var _ = jwt.mintAndVerify();
        socket.write(bytes.clear());
    }

    @Benchmark
    public void floor(Blackhole results) throws IOException {
        floor.release(results);
        socket.write(bytes.clear());
    }

    @TearDown(Level.Iteration)
    public void closeGate() throws IOException {
        try (Floor _ = floor) {
            gate.close();
        }
    }

    @TearDown
    public void close() throws IOException {
        socket.close();
    }
}
