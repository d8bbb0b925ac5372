package dev.holdgate.cli;

import dev.holdgate.cli.terminal.Progress;
import dev.holdgate.ped.StateException;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.control.Owners;
import dev.holdgate.ped.internal.keys.DamagedKeysException;
import dev.holdgate.ped.internal.keys.KeyDirectory;
import dev.holdgate.ped.internal.log.LogFiles;
import dev.holdgate.ped.internal.state.StateOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** A state directory that is already there. A mistyped path must not take a revocation, or pass an audit. */
final class ExistingState {
    @Option(names = "--state", paramLabel = "DIR", required = true, description = "The state directory.")
    private Path directory;

    static ExistingState at(Path directory) {
        ExistingState state = new ExistingState();
        state.directory = directory;
        return state;
    }

    /** Any one of its parts will do, so that the loss of the others shows as damage. */
    Path directory() {
        if (!Files.isDirectory(directory)) {
            throw new Failure(ExitStatus.BAD_INPUT, directory + ": no such directory");
        }
        if (Stream.of(KeyDirectory.NAME, LogFiles.LOG, LogFiles.HEAD)
                .map(directory::resolve)
                .allMatch(Files::notExists)) {
            throw new Failure(ExitStatus.BAD_INPUT, directory + ": it is not a state directory");
        }
        return directory;
    }

    <T> T ask(Owners.Request<T> request) {
        return ask(StateOptions.defaults(), request);
    }

    <T> T ask(StateOptions options, Owners.Request<T> request) {
        try {
            return Owners.ask(directory(), options, request);
        } catch (IOException | UncheckedIOException e) {
            throw new Failure(ExitStatus.FAULT, Failure.reason(e), e);
        }
    }

    /** Reads the whole log, and shows how far it has got. */
    <T> T scan(Progress progress, Function<Audit, T> reading) {
        try {
            return read(audit -> reading.apply(audit.withProgress((done, total) ->
                    progress.show("checked %,d of %,d records".formatted(done, Math.max(done, total))))));
        } finally {
            progress.clear();
        }
    }

    <T> T read(Function<Audit, T> reading) {
        return inspect(state -> reading.apply(Audit.of(state)));
    }

    /** To a reader, damage is a failed verification and an unreadable file is bad input. Neither is a fault. */
    <T> T inspect(Function<Path, T> reading) {
        try {
            return reading.apply(directory());
        } catch (StateException e) {
            boolean damaged = e.kind() != StateException.Kind.UNUSABLE || e.getCause() instanceof DamagedKeysException;
            throw new Failure(damaged ? ExitStatus.REFUSED : ExitStatus.BAD_INPUT, Failure.reason(e), e);
        }
    }
}
