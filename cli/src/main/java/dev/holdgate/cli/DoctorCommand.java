package dev.holdgate.cli;

import dev.holdgate.Backend;
import dev.holdgate.cli.terminal.Text;
import dev.holdgate.cuda.CudaDriver;
import dev.holdgate.format.digest.Blake3;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.audit.Report;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.ped.internal.state.StateSummary;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.region.internal.host.HostMemory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Prints a line for each part of the installation. One that fails does not keep the others from being tried. */
@Command(name = "doctor", description = "Test this installation: the JDK, hashing, and each backend.")
final class DoctorCommand extends Action {
    private static final PoolLimits SMALL_POOL = PoolLimits.defaults().capacityBytes(4L << 20);

    @Option(names = "--policy", paramLabel = "P", description = "Check this policy too.")
    private @Nullable Path policy;

    @Option(names = "--state", paramLabel = "DIR", description = "Verify the evidence in this state directory too.")
    private @Nullable Path state;

    private ExitStatus status = ExitStatus.OK;

    @Override
    ExitStatus run() {
        ok("java", "%s, %s".formatted(Runtime.version(), System.getProperty("java.home")));
        startUp();
        hashing();
        selfTest("cpu", Backends.cpu(SMALL_POOL));
        memory();
        cuda();
        if (policy != null) {
            policy(policy);
        }
        if (state != null) {
            state(state);
        }
        return status;
    }

    /** The JVM drops an AOT cache without a word if a jar's time has changed, or an option does not suit it. */
    private void startUp() {
        if (!System.getProperty("java.vm.info", "").contains("sharing")) {
            note(
                    "start-up",
                    "slower: the cache of classes is not in use. Copy an install with 'cp -a', which keeps"
                            + " its files' times, and check HOLDGATE_JAVA_OPTS");
        }
    }

    private void hashing() {
        if (Blake3.usesVectors()) {
            ok("hashing", "the Vector API is in use");
        } else if (Blake3.hasVectorApi()) {
            note("hashing", "slower: the Vector API is present, but needs the optimising compiler and a CPU with SIMD");
        } else {
            note("hashing", "slower: the Vector API is absent; run java with --add-modules jdk.incubator.vector");
        }
    }

    private void memory() {
        long poolBytes = PoolLimits.defaults().capacityBytes();
        long lockedBytes;
        try (HostMemory pool = new HostMemory(poolBytes)) {
            lockedBytes = pool.lockedBytes();
        } catch (IllegalStateException e) {
            failed("memory", ExitStatus.FAULT, Failure.reason(e));
            return;
        }
        if (lockedBytes == poolBytes) {
            ok(
                    "memory",
                    "host regions stay out of core dumps, and all %d MiB of a default pool are locked"
                            .formatted(poolBytes >> 20));
        } else {
            note(
                    "memory",
                    "host regions stay out of core dumps, but only the first %d KiB of a default pool's %d MiB are locked, so the rest can be swapped out: raise 'ulimit -l'"
                            .formatted(lockedBytes >> 10, poolBytes >> 20));
        }
    }

    private void cuda() {
        CudaDriver driver;
        try {
            driver = CudaDriver.probe();
        } catch (IllegalStateException absent) {
            note("cuda", "unavailable: " + Failure.reason(absent));
            return;
        }
        List<String> names = driver.deviceNames();
        ok("cuda", "the driver supports CUDA %s; %s".formatted(driver.version(), String.join(", ", names)));
        for (int device = 0; device < names.size(); device++) {
            selfTest("cuda:" + device, Backends.cuda(device, SMALL_POOL));
        }
    }

    private void selfTest(String part, Backend backend) {
        try {
            SelfTest.run(backend);
            ok(part, "self test passed: one tensor denied, one released exact");
        } catch (IOException | RuntimeException e) {
            failed(part, ExitStatus.FAULT, "self test failed: " + Failure.reason(e));
        }
    }

    private void policy(Path file) {
        try {
            ok("policy", PolicyCommand.summary(Policy.load(file)));
        } catch (PolicyException invalid) {
            invalid.problems().forEach(problem -> failed("policy", ExitStatus.BAD_INPUT, problem.toString()));
        }
    }

    private void state(Path directory) {
        try {
            switch (Audit.of(directory).verify()) {
                case Report.Intact log -> {
                    var _ = StateSummary.read(directory);
                    ok("state", "intact: " + Text.count(log.records(), "record"));
                }
                case Report.Damaged damaged -> failed("state", ExitStatus.REFUSED, damaged.message());
                case Report.RolledBack(String message) -> failed("state", ExitStatus.REFUSED, message);
            }
        } catch (StateException e) {
            boolean unreadable = e.kind() == StateException.Kind.UNUSABLE;
            failed("state", unreadable ? ExitStatus.BAD_INPUT : ExitStatus.REFUSED, Failure.reason(e));
        }
    }

    private void ok(String part, String finding) {
        line("ok", part, finding);
    }

    private void note(String part, String finding) {
        line("note", part, finding);
    }

    private void failed(String part, ExitStatus exit, String finding) {
        status = status.or(exit);
        line("FAILED", part, finding);
    }

    private void line(String verdict, String part, String finding) {
        terminal.out().line("%-6s  %-7s  %s".formatted(verdict, part, finding));
    }
}
