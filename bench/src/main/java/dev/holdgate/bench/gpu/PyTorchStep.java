package dev.holdgate.bench.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdgate.bench.Requests;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.ValueLayout;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * PyTorch's own sampling of the logits that {@link DecodeStep} has, and its copy of the tokens to the host. It runs in the
 * Python that {@code HOLDGATE_PYTHON} names, or else in {@code python3}.
 */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // The set-up calls open.
public class PyTorchStep {
    /** Enough that asking the other process for them is a negligible part of the time. */
    private static final int STEPS = 50;

    @Param("256")
    public int rows;

    private Process python;

    @Setup
    public void setUp() throws IOException {
        var _ = RealGpu.require();
        open(System.getenv().getOrDefault("HOLDGATE_PYTHON", "python3"), "cuda:0");
    }

    /** Returns once a step has run. */
    void open(String program, String device) throws IOException {
        String script;
        try (InputStream resource = requireNonNull(PyTorchStep.class.getResourceAsStream("sample.py"))) {
            script = new String(resource.readAllBytes(), UTF_8);
        }
        python = new ProcessBuilder(Stream.of(
                                program,
                                "-c",
                                script,
                                device,
                                rows,
                                Requests.VOCABULARY,
                                Requests.TEMPERATURE,
                                Requests.TOP_P,
                                Requests.LOGPROBS)
                        .map(String::valueOf)
                        .toList())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        var _ = reply();
        python.getOutputStream()
                .write(Requests.logits(rows, Requests.VOCABULARY).memory().toArray(ValueLayout.JAVA_BYTE));
        var _ = run(1);
    }

    @Benchmark
    @OperationsPerInvocation(STEPS)
    public String sample() throws IOException {
        return run(STEPS);
    }

    /** Returns the first row's last token. */
    String run(int steps) throws IOException {
        python.getOutputStream().write((steps + "\n").getBytes(UTF_8));
        python.getOutputStream().flush();
        return reply();
    }

    private String reply() throws IOException {
        String line = python.inputReader(UTF_8).readLine();
        if (line == null) {
            throw new IOException("Python has ended: set HOLDGATE_PYTHON to one with PyTorch's GPU build");
        }
        return line;
    }

    @TearDown
    public void close() {
        python.destroy();
    }
}
