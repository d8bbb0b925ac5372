package dev.holdgate.pack;

import dev.holdgate.pack.worker.JUnitWorker;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** The parts of the pack, in the order in which they run. */
final class Parts {
    private static final int SHARES = 3;
    private static final List<String> BACKEND = List.of("dev.holdgate.region", "dev.holdgate.cuda");
    private static final List<String> IPC = List.of("dev.holdgate.cudaipc");
    private static final List<String> SANITIZER_TOOLS = List.of("memcheck", "racecheck", "synccheck", "initcheck");

    private final Supplier<Host> host;
    private final List<String> junitOptions;
    private final Duration testLimit;
    private final Duration slowTestLimit;
    private final PrintStream out;

    /** The host is asked for only when a part runs. */
    Parts(Supplier<Host> host, List<String> junitOptions, Duration testLimit, PrintStream out) {
        this.host = host;
        this.junitOptions = junitOptions;
        this.testLimit = testLimit;
        this.slowTestLimit = testLimit.multipliedBy(2);
        this.out = out;
    }

    List<Part> all() {
        List<Part> parts = new ArrayList<>();
        int shares = hasOwnSelection() ? 1 : SHARES;
        for (int share = 0; share < shares; share++) {
            List<String> properties = List.of("-Dholdgate.pack.shares=" + shares, "-Dholdgate.pack.share=" + share);
            parts.add(new Part("tests-" + (share + 1), "tests", tests(() -> junit(properties, BACKEND, "cuda"))));
        }
        parts.add(new Part("ipc", "ipc", tests(() -> junit(List.of(), IPC, "cuda & !pytorch"))));
        Path module = Host.root().resolve("integrations/python");
        parts.add(new Part("pytorch-module", "pytorch", withPython("pytest", python -> pytest(python, module))));
        parts.add(new Part("pytorch-model", "pytorch", withPython("transformers", this::pyTorchTests)));
        for (String tool : SANITIZER_TOOLS) {
            parts.add(new Part(tool, "sanitizer", (log, deadline) -> sanitize(tool, log, deadline)));
        }
        for (String row : dev.holdgate.bench.Main.gpuRows()) {
            parts.add(new Part(row, "benchmarks", (log, deadline) -> benchmark(row, log, deadline)));
        }
        return parts;
    }

    private boolean hasOwnSelection() {
        return junitOptions.stream().anyMatch(option -> option.startsWith("--select"));
    }

    private Part.Work tests(Supplier<ProcessBuilder> worker) {
        return (log, deadline) -> new TestRun(worker.get(), testLimit, out).run(log, deadline);
    }

    private ProcessBuilder junit(List<String> properties, List<String> packages, String tags) {
        List<String> options = new ArrayList<>(host.get().testProperties());
        options.addAll(properties);
        options.add("-Djunit.jupiter.extensions.autodetection.enabled=true");
        List<String> command = new ArrayList<>(Host.java(options, JUnitWorker.class));
        command.add("execute");
        if (junitOptions.stream().noneMatch(option -> option.startsWith("--details"))) {
            command.add("--details=none");
        }
        if (!hasOwnSelection()) {
            packages.forEach(name -> command.add("--select-package=" + name));
            command.add("--include-tag=" + tags);
        }
        command.addAll(junitOptions);
        return new ProcessBuilder(command);
    }

    private ProcessBuilder pyTorchTests(Path python) {
        ProcessBuilder worker = junit(List.of(), IPC, "cuda & pytorch");
        worker.environment().put("HOLDGATE_PYTHON", python.toString());
        return worker;
    }

    static ProcessBuilder pytest(Path python, Path tests) {
        ProcessBuilder worker = new ProcessBuilder(python.toString(), "-BPu", "-m", "pytest", "-qs", "--tb=short");
        worker.command().addAll(List.of("-p", "pack_pytest", "-p", "no:cacheprovider", tests.toString()));
        // The tests then fail instead of skipping if they find no driver.
        worker.environment().put("CI", "true");
        worker.environment().put("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
        String plugin = Host.root().resolve("native/pack/src/main/python").toString();
        worker.environment().merge("PYTHONPATH", plugin, (inherited, ours) -> ours + ":" + inherited);
        return worker;
    }

    /** Runs tests with the first Python that has a package, and a PyTorch that suits the driver. */
    private Part.Work withPython(String needed, Function<Path, ProcessBuilder> worker) {
        return (log, deadline) -> {
            String check = "import torch, " + needed
                    + (host.get().hasDouble() ? "" : "; assert torch.cuda.is_available(), 'PyTorch sees no GPU'");
            List<String> refusals = new ArrayList<>();
            for (Path python : host.get().pythons()) {
                Child.Output checked = Child.run(new ProcessBuilder(python.toString(), "-c", check), log, deadline);
                if (checked.succeeded()) {
                    return new TestRun(worker.apply(python), slowTestLimit, out).run(log, deadline);
                }
                refusals.add(python + ": " + checked.conclusion());
            }
            return Result.notRun("set HOLDGATE_PYTHON to a Python with PyTorch and " + needed + " " + refusals);
        };
    }

    private Result sanitize(String tool, Path log, Deadline deadline) throws IOException, InterruptedException {
        if (host.get().hasDouble()) {
            return Result.notRun("compute-sanitizer needs a real GPU, and this is the driver double");
        }
        Path sanitizer = host.get().program("compute-sanitizer").orElse(null);
        if (sanitizer == null) {
            return Result.notRun("compute-sanitizer is not on the path, nor in CUDA_HOME/bin");
        }
        ProcessBuilder worker = junit(List.of(), BACKEND, "sanitizer");
        // Tests provoke errors of the driver's API on purpose, and the host's frames would be the JVM's. A JVM
        // may be slow to make its first call, and has the pack's deadline already.
        worker.command()
                .addAll(
                        0,
                        List.of(
                                sanitizer.toString(),
                                "--tool=" + tool,
                                "--error-exitcode=86",
                                "--launch-timeout=0",
                                "--report-api-errors=no",
                                "--show-backtrace=device",
                                "--print-limit=20"));
        return new TestRun(worker, slowTestLimit, out).run(log, deadline);
    }

    private Result benchmark(String row, Path log, Deadline deadline) throws IOException, InterruptedException {
        if (host.get().hasDouble()) {
            return Result.notRun("the driver double is never timed");
        }
        ProcessBuilder bench = new ProcessBuilder(Host.java(List.of(), dev.holdgate.bench.Main.class));
        bench.command().addAll(List.of("--gpu", "--quick", "--only", row));
        Child.Output output = Child.run(bench, log, deadline);
        String prefix = row + ": ";
        String said = output.lines().stream()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .findFirst()
                .orElse(output.conclusion());
        if (output.succeeded()) {
            return new Result(Result.Status.PASSED, said);
        }
        Progress progress = new Progress(out);
        output.lines().forEach(progress::output);
        progress.fail(row);
        return Result.failed(said);
    }
}
