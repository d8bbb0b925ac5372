package dev.holdgate.cli;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Released;
import dev.holdgate.StreamCutException;
import dev.holdgate.TextStream;
import dev.holdgate.data.StreamLimits;
import dev.holdgate.region.Backends;
import dev.holdgate.region.PoolLimits;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Releases a command's output, or standard input, as one text stream. It prints nothing of its own on standard output. */
@Command(
        name = "stream",
        description =
                "Release a command's output, or else standard input, as it comes and as far as the policy's content rules allow.")
final class StreamCommand extends Action {
    private static final Duration LIFETIME = Duration.ofDays(1);

    /** Text needs no region. */
    private static final PoolLimits NO_POOL =
            PoolLimits.defaults().capacityBytes(256).maxRegions(1);

    @Mixin
    private PedOptions pedOptions;

    @Mixin
    private IntentOptions intentOptions;

    @Mixin
    private TurnOption turn;

    @Option(names = "--max-bytes", paramLabel = "N", description = "The most that may be released. Default: 1 GiB.")
    private long maxBytes = StreamLimits.DEFAULT.maxBytes();

    @Option(names = "--json", description = "Give the outcome as a JSON object, with the digest and its key.")
    private boolean json;

    @Parameters(
            paramLabel = "COMMAND",
            description = "After --, what writes the text. Only its success is a clean end.")
    private List<String> command = new ArrayList<>();

    @Spec
    private CommandSpec spec;

    @Override
    ExitStatus run() {
        Intent intent = intentOptions.intent();
        if (maxBytes <= 0) {
            throw new Failure(ExitStatus.BAD_INPUT, "--max-bytes is at least 1, not " + maxBytes);
        }
        requireDashes();
        Egress.Builder builder = Egress.builder().backend(Backends.cpu(NO_POOL)).streamLimits(maxBytes, LIFETIME);
        try (StopSignal stop = new StopSignal();
                Egress egress =
                        builder.ped(turn.open(pedOptions, terminal, json)).build();
                TextStream stream = egress.stream(intent)) {
            stop.whenRaised(stream::close);
            Optional<Failure> input = feed(stream).map(this::explain);
            ExitStatus status = report(stream, input, new StreamReport(terminal.err(), stream.id(), json));
            egress.fault().ifPresent(fault -> {
                throw new Failure(ExitStatus.FAULT, "fault: " + Failure.reason(fault), fault);
            });
            return status;
        }
    }

    /** A stray word must not be run, nor an unset variable leave the command reading standard input. */
    private void requireDashes() {
        List<String> words = spec.commandLine().getParseResult().originalArgs();
        int dashes = words.indexOf("--");
        if (dashes < 0 ? !command.isEmpty() : command.isEmpty() || dashes + 1 + command.size() != words.size()) {
            throw new Failure(
                    ExitStatus.BAD_INPUT,
                    command.isEmpty()
                            ? "no command follows --"
                            : "unexpected '" + command.getFirst() + "': a command goes after --");
        }
    }

    /** Returns once the stream has ended and any command has gone, with the input's failure if that was the cause. */
    private Optional<IOException> feed(TextStream stream) {
        try (CommandOutput output = command.isEmpty() ? null : new CommandOutput(command)) {
            Feed feed = Feed.start(output == null ? terminal.in() : output, stream);
            var _ = stream.outcome().handle((_, _) -> true).join();
            return feed.failure();
        }
    }

    private Failure explain(IOException cause) {
        return command.isEmpty()
                ? new Failure(ExitStatus.BAD_INPUT, "standard input cannot be read: " + Failure.reason(cause), cause)
                : new Failure(ExitStatus.FAULT, "the command failed: " + Failure.reason(cause), cause);
    }

    private ExitStatus report(TextStream stream, Optional<Failure> input, StreamReport report) {
        Released released;
        try {
            released = stream.outcome().join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof StreamCutException cut) {
                return input.isPresent() ? report.cut(cut, input.get()) : report.cut(cut);
            }
            throw e;
        }
        Path receipt = null;
        ExitStatus status;
        try {
            receipt = pedOptions.receipts().save(stream.id(), released);
        } catch (IOException e) {
            throw new Failure(
                    ExitStatus.FAULT,
                    "act " + stream.id() + " was released, but has no receipt: " + Failure.reason(e),
                    e);
        } finally {
            status = report.released(released, receipt);
        }
        return status;
    }
}
