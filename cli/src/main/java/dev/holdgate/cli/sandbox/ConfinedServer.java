package dev.holdgate.cli.sandbox;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A model server whose only way out is to answer the connections that Holdgate makes. Once it has been ready, it is started
 * again whenever it dies. It ends with this process, however that ends. Any thread may call any method.
 */
public final class ConfinedServer implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(25);
    private static final Duration FIRST_DELAY = Duration.ofMillis(100);
    private static final Duration LONGEST_DELAY = Duration.ofSeconds(30);
    private static final Duration HEALTHY_LIFE = Duration.ofMinutes(1);

    /**
     * What to run, and what it may see. Relative paths start at the working directory, which the server shares.
     *
     * @param command the program and its arguments, in which {@code {socket}} stands for the Unix socket to listen on, or
     *     {@code {port}} for a TCP port of 127.0.0.1 inside the sandbox
     * @param read files and directories that it can read, besides the system's and its own installation
     * @param hidden files and directories that it never sees, wherever they lie; they need not exist yet
     * @param environment variables to set, besides {@code PATH}, {@code HOME} and {@code LANG}
     * @param nvidia whether it gets the NVIDIA devices
     * @param keepOutput whether its output is still logged once it is ready, which gives it a way out
     */
    public record Settings(
            List<String> command,
            List<Path> read,
            List<Path> hidden,
            Map<String, String> environment,
            boolean nvidia,
            boolean keepOutput) {
        public Settings {
            String line = String.join(" ", command);
            if (line.contains("{socket}") == line.contains("{port}")) {
                throw new IllegalArgumentException(
                        "the model server's command must say where to listen, with either {socket} for a Unix"
                                + " socket or {port} for a TCP port, as in: llama-server --host {socket}");
            }
            command = List.copyOf(command);
            read = List.copyOf(read);
            hidden = List.copyOf(hidden);
            environment = Map.copyOf(environment);
        }

        /** The arguments and the environment may hold secrets. */
        @Override
        public String toString() {
            return "Settings[read=" + read + ", hidden=" + hidden + "]";
        }
    }

    private final Plan plan;
    private final Consumer<String> log;
    private final ServerOutput output;
    private final Thread supervisor;
    private final CompletableFuture<Sandbox> first = new CompletableFuture<>();
    private final CountDownLatch closed = new CountDownLatch(1);

    /** True once the server has answered, or false if it ended before that. */
    private final CompletableFuture<Boolean> ready = new CompletableFuture<>();

    private volatile @Nullable Sandbox running;

    private ConfinedServer(Plan plan, boolean keepOutput, Consumer<String> log) {
        this.plan = plan;
        this.log = log;
        this.output = new ServerOutput(log, keepOutput);
        // The kernel kills a sandbox when the thread that started it ends, so one thread starts and outlives them all.
        this.supervisor =
                Thread.ofPlatform().name("holdgate-model-server").daemon().unstarted(this::supervise);
    }

    /**
     * Starts the server, and returns once its sandbox stands.
     *
     * @param log takes whole lines without control characters, from several threads
     * @throws IOException if it cannot be confined; the message says why, and what to do
     */
    public static ConfinedServer start(Settings settings, Consumer<String> log) throws IOException {
        ConfinedServer server = new ConfinedServer(new Plan(settings, log), settings.keepOutput(), log);
        server.supervisor.start();
        try {
            server.first.join();
            return server;
        } catch (CompletionException e) {
            if (e.getCause() instanceof IOException cause) {
                throw cause;
            }
            throw e;
        }
    }

    /**
     * Returns a new blocking connection to the server. If its queue of connections is full, this waits up to ten seconds.
     *
     * @throws IOException if the server is down, or does not listen yet
     */
    public SocketChannel connect() throws IOException {
        Sandbox sandbox = running;
        if (sandbox == null) {
            throw new IOException("the model server is not running");
        }
        return sandbox.connect();
    }

    /**
     * Polls until the server answers, for as long as it lives. Its output is dropped from then on, unless it is to be kept.
     * Call this before the server is sent anything of a client's.
     *
     * @throws IOException if it ends first, with its exit status
     */
    public void awaitReady(BooleanSupplier answers) throws IOException, InterruptedException {
        while (!ready.isDone()) {
            if (answers.getAsBoolean()) {
                output.serverIsReady();
                ready.complete(true);
            } else {
                Thread.sleep(POLL);
            }
        }
        if (!ready.join()) {
            throw new IOException(
                    closed.getCount() == 0
                            ? "the model server was stopped before it was ready"
                            : "the model server exited with status "
                                    + first.join().awaitExit() + " before it was ready. " + plan.advice());
        }
    }

    private void supervise() {
        try {
            Sandbox sandbox = Sandbox.start(plan, output);
            running = sandbox;
            first.complete(sandbox);
            int status = watch(sandbox);
            ready.complete(false);
            if (ready.join()) {
                keepRestarting("exited with status " + status);
            }
        } catch (IOException | RuntimeException | Error e) {
            if (!first.completeExceptionally(e)) {
                log.accept("the model server will not be started again: " + e);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void keepRestarting(String firstCause) throws InterruptedException {
        String cause = firstCause;
        Duration delay = FIRST_DELAY;
        while (closed.getCount() > 0) {
            log.accept("the model server " + cause + "; starting it again in " + delay.toMillis() + " ms");
            if (closed.await(delay.toMillis(), TimeUnit.MILLISECONDS)) {
                return;
            }
            long started = System.nanoTime();
            try {
                cause = "exited with status " + watch(Sandbox.start(plan, output));
            } catch (IOException | RuntimeException | OutOfMemoryError e) {
                cause = "did not start (" + e.getMessage() + ")";
            }
            delay = nextDelay(delay, Duration.ofNanos(System.nanoTime() - started));
        }
    }

    static Duration nextDelay(Duration delay, Duration life) {
        if (life.compareTo(HEALTHY_LIFE) >= 0) {
            return FIRST_DELAY;
        }
        Duration doubled = delay.multipliedBy(2);
        return doubled.compareTo(LONGEST_DELAY) < 0 ? doubled : LONGEST_DELAY;
    }

    /** This publishes the sandbox and then looks for a close, and {@link #close} does the reverse, so one of them kills it. */
    private int watch(Sandbox sandbox) {
        running = sandbox;
        if (closed.getCount() == 0) {
            sandbox.kill();
        }
        int status = sandbox.awaitExit();
        running = null;
        return status;
    }

    /** Kills the server and its children, and waits for that. They have nothing to save. */
    @Override
    public void close() {
        closed.countDown();
        Sandbox sandbox = running;
        if (sandbox != null) {
            sandbox.kill();
        }
        try {
            supervisor.join(Duration.ofSeconds(30));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
