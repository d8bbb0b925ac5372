package dev.holdgate.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Tensor;
import dev.holdgate.cli.tensorfile.TensorFile;
import dev.holdgate.region.PoolLimits;
import dev.holdgate.spi.ped.Declaration;
import dev.holdgate.spi.ped.PolicyDomain;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Releases the tensors of a file. All input is checked before the first act begins. */
@Command(name = "release", description = "Release the tensors of a file, each as one act, as far as the policy allows.")
final class ReleaseCommand extends Action {
    /** A huge tensor, a slow disk or a pager may take any time, and whoever started the command can stop it. */
    private static final Duration PATIENCE = Duration.ofDays(1);

    private static final Duration MAX_WAIT = Duration.ofDays(30);
    private static final int MAX_NAMES_SUGGESTED = 8;

    /** Less than this is hashed sooner than the Vector API is loaded. */
    private static final long VECTORS_FROM_BYTES = 1 << 20;

    @Parameters(paramLabel = "FILE", description = "A .safetensors or .npy file, or a shard index.")
    private Path file;

    @Mixin
    private PedOptions pedOptions;

    @Mixin
    private IntentOptions intentOptions;

    @Mixin
    private TurnOption turn;

    @Option(names = "--tensor", paramLabel = "NAME", description = "Release only this tensor. Can be repeated.")
    private List<String> wanted = new ArrayList<>();

    @Option(names = "--backend", paramLabel = "cpu|cuda", description = "Where tensors are held. Default: cpu.")
    private BackendChoice backend = BackendChoice.CPU;

    @Option(
            names = "--wait",
            paramLabel = "DURATION",
            converter = Typed.Time.class,
            description = "Keep an act that needs review for this long, such as 15m. Without it, none is kept.")
    private @Nullable Duration wait;

    @Option(names = "--json", description = "Print a JSON object for each act, with its digest and digest key.")
    private boolean json;

    @Override
    ExitStatus run() {
        Intent intent = intentOptions.intent();
        if (wait != null && (wait.isZero() || wait.compareTo(MAX_WAIT) > 0)) {
            throw new Failure(ExitStatus.BAD_INPUT, "--wait is from 1s to " + MAX_WAIT.toDays() + "d");
        }
        try (TensorFile input = open()) {
            List<Tensor> tensors = select(input.tensors());
            input.dropped().forEach(part -> terminal.error(file + ": dropped " + part));
            return release(tensors, intent);
        }
    }

    private ExitStatus release(List<Tensor> tensors, Intent intent) {
        PoolLimits limits = Window.limitsFor(tensors).maxWait(PATIENCE).parkedBytes(Long.MAX_VALUE);
        if (limits.capacityBytes() >= VECTORS_FROM_BYTES) {
            VectorModule.load();
        }
        Egress.Builder builder = Egress.builder()
                .backend(backend.with(Window.withRoomForResults(limits)))
                .holdTimeout(PATIENCE)
                .reviewTimeout(requireNonNullElse(wait, PATIENCE))
                .deliveryTimeout(PATIENCE);
        PolicyDomain ped = turn.open(pedOptions, terminal, json);
        Declaration destination = ped.destinations().get(intent.destination());
        boolean toStdout = destination != null && destination.type().equals(Declaration.STDOUT);
        try (StopSignal stop = new StopSignal();
                Egress egress = builder.ped(ped).build()) {
            ActReport report = new ActReport(toStdout ? terminal.err() : terminal.out(), json);
            // Acts can overtake each other, and a reader of one stream has only their order to tell them apart.
            Window window = new Window(toStdout ? limits.maxRegions(1) : limits);
            new Releases(
                            window,
                            new InReview(wait != null, toStdout, terminal.err()),
                            report,
                            pedOptions.receipts(),
                            new Meter(terminal.progress(), tensors),
                            stop)
                    .run(egress, tensors, intent);
            if (!json && tensors.size() != 1) {
                terminal.err().line(report.summary());
            }
            egress.fault().ifPresent(fault -> {
                throw new Failure(ExitStatus.FAULT, "fault: " + Failure.reason(fault), fault);
            });
            return report.status();
        }
    }

    private TensorFile open() {
        try {
            return TensorFile.open(file);
        } catch (IOException e) {
            throw Failure.unreadable(file, e);
        }
    }

    private List<Tensor> select(List<Tensor> all) {
        if (wanted.isEmpty()) {
            return all;
        }
        Set<String> chosen = new LinkedHashSet<>(wanted);
        List<Tensor> found =
                all.stream().filter(tensor -> chosen.contains(tensor.name())).toList();
        Set<String> present = found.stream().map(Tensor::name).collect(toSet());
        for (String name : chosen) {
            if (!present.contains(name)) {
                throw new Failure(
                        ExitStatus.BAD_INPUT, file + ": has no tensor named '" + name + "'; it has " + someNames(all));
            }
        }
        return found;
    }

    private static String someNames(List<Tensor> all) {
        String names = all.stream()
                .limit(MAX_NAMES_SUGGESTED)
                .map(tensor -> "'" + tensor.name() + "'")
                .collect(joining(", "));
        int more = all.size() - MAX_NAMES_SUGGESTED;
        return all.isEmpty() ? "none" : names + (more > 0 ? " and " + more + " more" : "");
    }
}
